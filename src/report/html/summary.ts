import { hasBlindSpots } from '../../model/coverage.js';
import { isMigration, type Plan } from '../../model/plan.js';
import type { ScanResult } from '../../model/results.js';
import { count } from '../../model/text.js';
import type { Timeline } from '../../timeline/types.js';
import {
  firstFew,
  gapsOf,
  gapText,
  noticesOf,
  placeOf,
  uncheckedText,
  type SourcedNotice,
} from '../caveats.js';
import { coverageLines, coverageText, sourcesText } from '../coverage.js';
import { severityTally } from '../findings.js';
import { heldBackText, hiddenClauses } from '../left-out.js';
import { unwantedRuns } from '../timeline/wording.js';
import { foldedList } from './blocks.js';
import { markup, type Content, type Markup } from './markup.js';
import { withTimes } from './times.js';

export function summaryTiles(
  { findings, states, coverage }: ScanResult,
  timeline: Timeline,
  plan?: Plan,
): Markup {
  const severities = isMigration(plan ?? null)
    ? tile('? findings: not looked for', '')
    : severityTally(findings).map(({ severity, amount, text }) => tile(text, amount > 0 ? severity : ''));
  const unwanted = unwantedRuns(timeline.targets.flatMap(({ actions }) => actions));
  const runs = `${count(unwanted.amount, 'unwanted run')}${unwanted.exact ? '' : ' or more'}`;
  const compared = timeline.targets.some(({ actions }) =>
    actions.some(({ comparison }) => comparison !== 'not-compared'),
  );
  const whole = states.filter(({ status }) => status === 'ok').length;
  const steps = plan?.entries.reduce((sum, entry) => sum + entry.steps.length, 0);
  return markup`<ul class="tiles" aria-label="Summary">
    ${severities}
    ${compared && tile(runs, unwanted.amount > 0 ? 'error' : '')}
    ${plan && tile(`${count(steps ?? 0, 'step')} planned`, '')}
    ${plan && plan.heldBack.length > 0 && tile(heldBackText(plan.heldBack), 'warning')}
    ${tile(`${whole} of ${sourcesText(states)} checked${hasBlindSpots(coverage) ? '' : ' in full'}`, whole < states.length ? 'error' : '')}
    ${tile(coverageText(coverage), hasBlindSpots(coverage) ? 'warning' : '')}
  </ul>`;
}

/** Sets a phrase's leading number large. */
function tile(phrase: string, tone: string): Markup {
  const [figure, ...words] = phrase.split(' ');
  return markup`<li class="card"><b class="${tone}">${figure}</b> ${words.join(' ')}</li>`;
}

export function gapsAlert({ states }: ScanResult): Content {
  const items = gapsOf(states).map(
    (gap) => markup`<li><code class="address">${firstFew(gap.sources)}</code>
    ${gap.isUnread ? 'could not be read.' : `${gap.sources.length > 1 ? 'are' : 'is'} incomplete.`}
    <p>${gapText(gap)} <span class="quiet">${gap.code}</span></p></li>`,
  );
  if (items.length === 0) return null;
  return markup`<section id="gaps" class="card alert" aria-labelledby="gaps-title">
    <h2 id="gaps-title">${uncheckedText(states)}</h2>
    ${foldedList(items)}
  </section>`;
}

export function coverageCard({ coverage }: ScanResult): Content {
  const items = coverageLines(coverage).map(
    ({ label, text, command }) =>
      markup`<li><b>${label}</b> ${text} ${command !== undefined && markup`<code>${command}</code>`}</li>`,
  );
  return (
    items.length > 0 &&
    markup`<section id="coverage" aria-labelledby="coverage-title">
    <h2 id="coverage-title">Not seen</h2>
    <div class="card padded">${foldedList(items)}</div>
  </section>`
  );
}

export function noticeItem(notice: SourcedNotice, zone: string): Markup {
  const place = placeOf(notice);
  return markup`<li>${place !== undefined && markup`<code>${place}</code> `}${withTimes(notice.message, zone)}</li>`;
}

export function noticesSection(result: ScanResult, zone: string): Content {
  const { ignored, baselined } = result.suppressed;
  const items = [
    ...(ignored > 0 ? [`${count(ignored, 'finding')} left out by ignores.`] : []),
    ...(baselined > 0 ? [`${count(baselined, 'finding')} left out by the baseline.`] : []),
    ...hiddenClauses(result).map((clause) => `${clause}.`),
  ].map((text) => markup`<li>${text}</li>`);
  items.push(...noticesOf(result).map((notice) => noticeItem(notice, zone)));
  return (
    items.length > 0 &&
    markup`<section id="notices" aria-labelledby="notices-title">
    <h2 id="notices-title">Notices</h2>
    <div class="card padded">${foldedList(items)}</div>
  </section>`
  );
}
