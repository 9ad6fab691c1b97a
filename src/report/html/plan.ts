import { groupBy, unique } from '../../model/collections.js';
import type { Plan, Entry, HeldBack, Step } from '../../model/plan.js';
import type { Tool } from '../../model/resource.js';
import type { PlanResult, ScanResult } from '../../model/results.js';
import { count } from '../../model/text.js';
import { noticesOf } from '../caveats.js';
import { effectsTitle } from '../effects.js';
import { heldBackItems, heldBackText, idleClauses, qualified } from '../left-out.js';
import { recordSummary, waitingLines } from '../migration.js';
import {
  describePendingEdit,
  heldBackDiff,
  pendingEditsTitle,
  reviewedEntries,
  stepCounts,
  stepDiff,
  stepRemarks,
} from '../steps.js';
import { diffBlock, foldedList } from './blocks.js';
import { effectsCard, type Charts } from './effects.js';
import { EXPAND_ALL } from './list.js';
import { markup, type Content, type Markup } from './markup.js';
import { noticeItem } from './summary.js';
import { withTimes } from './times.js';

/** In a plan with more entries or held-back repairs than this, they start out closed. */
const OPEN_AT_FIRST = 10;

/** Nothing is cut: a reviewer approves what this shows. */
export function planSection(
  plan: Plan,
  result: ScanResult & Pick<PlanResult, 'waiting'>,
  charts: Charts,
): Markup {
  const { effects } = result;
  const { zone } = charts;
  const notices = noticesOf({ notices: result.notices }).map((notice) => noticeItem(notice, zone));
  const { heldBack, record, pendingEdits = [] } = plan;
  const [headline, ...waiting] = waitingLines({ ...result, plan }).map((line) => withTimes(line, zone));
  const entries = reviewedEntries(plan);
  const changes = entries.map((entry, index) =>
    entryBlock(entry, index, entries.length <= OPEN_AT_FIRST || risksOf(entry).length > 0, zone),
  );
  const held = heldBackItems(heldBack).map((parts, _, all) =>
    heldBlock(parts, all.length <= OPEN_AT_FIRST, zone),
  );
  return markup`<section id="plan" aria-labelledby="plan-title">
    <h2 id="plan-title">Plan <span class="quiet">${entries.length === 0 ? qualified('The plan changes nothing', idleClauses(plan, result)) : 'A preview: nothing has been changed.'}</span></h2>
    ${headline && markup`<div id="plan-waiting" class="card padded notice"><p><strong>${headline}</strong></p>${foldedList(waiting.map((line) => markup`<li>${line}</li>`))}</div>`}
    ${notices.length > 0 && markup`<div id="plan-notices" class="card padded notice"><ul>${notices}</ul></div>`}
    ${entries.length > 0 && overview(entries, heldBack, zone)}
    ${effects && (entries.length > 0 || effects.length > 0) && markup`<div class="list-head"><h3>${effectsTitle(result)}</h3></div>${effectsCard(effects, charts)}`}
    ${rowList('Changes', changes)}
    ${record && markup`<p><code class="address">${record.file}</code> ${recordSummary(record)}</p>`}
    ${pendingEdits.length > 0 && markup`<div class="list-head"><h3>${pendingEditsTitle(plan)}</h3></div><ul>${pendingEdits.map((edit) => markup`<li><code>${describePendingEdit(edit)}</code></li>`)}</ul>`}
    <div id="held-back">${rowList('Held back', held)}</div>
  </section>`;
}

function rowList(title: string, rows: readonly Markup[]): Content {
  return (
    rows.length > 0 &&
    markup`<div class="expandable"><div class="list-head"><h3>${title}</h3>${rows.length > 1 && EXPAND_ALL}</div><div class="card list">${rows}</div></div>`
  );
}

function risksOf({ steps }: Entry): string[] {
  return steps.flatMap((step) => stepRemarks(step).risks);
}

const anchorOf = (entry: number, step: number): string => `step-${entry + 1}-${step + 1}`;

/** What a reviewer must see without opening a row. Steps that share a warning or a note share its line. */
function overview(entries: readonly Entry[], heldBack: readonly HeldBack[], zone: string): Markup {
  const steps = entries.flatMap(({ source, steps: own }, entry) =>
    own.map((step: Step, index) => ({
      step,
      link: markup`<a href="#${anchorOf(entry, index)}">${subjectOf(step)} in ${source}</a>`,
      ...stepRemarks(step),
    })),
  );
  const remarks = (sort: 'risks' | 'notes', lead: Content): Markup[] => {
    const uses = steps.flatMap(({ link, [sort]: texts }) => texts.map((text) => ({ text, link })));
    return Array.from(
      groupBy(uses, ({ text }) => text),
      ([text, same]) =>
        markup`<li>${lead}${withTimes(text, zone)} <span class="quiet">${same[0].link}${same.length > 1 && ` and ${count(same.length - 1, 'more step')}`}</span></li>`,
    );
  };
  const risks = remarks('risks', markup`<strong class="error">May be irreversible.</strong> `);
  const notes = remarks('notes', null);
  return markup`<div id="plan-overview" class="card padded">
    <p><strong>${stepCounts(steps.map(({ step }) => step))}.</strong>
    ${heldBack.length > 0 && markup`<a href="#held-back">${heldBackText(heldBack)}.</a>`}</p>
    ${risks.length > 0 && markup`<ul class="risks">${risks}</ul>`}
    ${notes.length > 0 && foldedList(notes)}
  </div>`;
}

function entryBlock(entry: Entry, place: number, open: boolean, zone: string): Markup {
  const tool = entry.type === 'state' ? entry.tool : 'terraform';
  const output = entry.type === 'state' && entry.output !== undefined && `, written to ${entry.output}`;
  return markup`<details${open && ' open'}>
    <summary><span class="headline"><code class="address">${entry.source}</code>
    <span class="quiet">${stepCounts(entry.steps)}${output}</span></span>
    ${risksOf(entry).length > 0 && markup`<span class="badges"><span class="badge error">May be irreversible</span></span>`}</summary>
    ${entry.steps.map((step, index) => stepBlock(step, tool, anchorOf(place, index), zone))}
  </details>`;
}

function subjectOf(step: Step): Content {
  return step.type === 'pulumi-update'
    ? `Refresh and patch the stack${step.refreshOnly ? '' : ', then update it'}`
    : markup`<code class="address">${step.address}</code>`;
}

function stepBlock(step: Step, tool: Tool, anchor: string, zone: string): Markup {
  const { rules, risks, notes } = stepRemarks(step);
  return markup`<div class="step" id="${anchor}">
    <p>${subjectOf(step)} ${rules.length > 0 && markup`<span class="quiet">cures ${rules.join(', ')}</span>`}</p>
    ${risks.map((risk) => markup`<p><strong class="error">May be irreversible.</strong> ${withTimes(risk, zone)}</p>`)}
    ${notes.map((note) => markup`<p>${withTimes(note, zone)}</p>`)}
    ${stepDiff(step, tool, 'tool').map(diffBlock)}
  </div>`;
}

function heldBlock(parts: readonly [HeldBack, ...HeldBack[]], open: boolean, zone: string): Markup {
  const [{ rule, source, address, summary }] = parts;
  const texts = unique([...parts.map(({ reason }) => reason), ...parts.flatMap(({ notes }) => notes)]);
  const flags = unique(parts.flatMap(({ flag }) => flag ?? []));
  const files = unique(
    parts.flatMap(({ edit, valueEdits = [] }) => [edit ?? [], valueEdits].flat().map(({ file }) => file)),
  );
  return markup`<details${open && ' open'}>
    <summary><span class="headline"><code class="address">${address}</code>
    <span>${withTimes(summary, zone)}</span>
    <span class="quiet">${unique([rule, source, ...files]).join(' · ')}</span></span></summary>
    <div class="step">
      ${texts.map((text) => markup`<p>${withTimes(text, zone)}</p>`)}
      ${flags.map((flag) => markup`<p>To include it, add <code>${flag}</code>.</p>`)}
      ${parts.flatMap(heldBackDiff).map(diffBlock)}
    </div>
  </details>`;
}
