import { SIZE_WORDS } from '../../forecast/bounds.js';
import type { BoundsEffect, Effect } from '../../model/effect.js';
import { earliest } from '../../model/instant.js';
import { compareText, count } from '../../model/text.js';
import type { DiffLine } from '../../steps/step.js';
import { effectText, NO_EFFECTS } from '../effects.js';
import { clockText } from '../timeline/clock.js';
import { diffBlock, foldedList } from './blocks.js';
import { markup, type Content, type Markup } from './markup.js';
import type { ChartLink } from './schedule.js';
import { timeTag } from './times.js';

/** An action that runs every minute has 20,000 runs in two weeks. */
const MOST_RUNS = 200;

/** What the other sections need from the Schedule section: its zone, and links to its charts. */
export interface Charts {
  readonly zone: string;
  readonly link: ChartLink;
}

/** For a scan of a Terraform plan. A plan of schedfix shows its effects among its other parts. */
export function effectsSection(effects: readonly Effect[], title: string, charts: Charts): Markup {
  return markup`<section id="effects" aria-labelledby="effects-title">
    <h2 id="effects-title">${title} <span class="quiet">if the plan is applied</span></h2>
    ${effectsCard(effects, charts)}
  </section>`;
}

export function effectsCard(effects: readonly Effect[], charts: Charts): Markup {
  const items = effects.map(
    (effect) =>
      markup`<li><code class="address">${effect.address}</code> <span class="quiet">in ${effect.source}</span>
      <p>${effectText(effect)} ${firstChange(effect, charts)}</p>${stretches(effect, charts)}${changedRuns(effect)}</li>`,
  );
  return markup`<div class="card padded effects">${items.length === 0 ? NO_EFFECTS : foldedList(items)}</div>`;
}

function firstChange(effect: Effect, { link }: Charts): Content {
  const { bounds, added, removed, laterAt, lastRunAt, pausesAhead, isForGood } = effect;
  const from = bounds?.[0]?.from ?? earliest([added[0] ?? null, removed[0] ?? null]) ?? laterAt;
  if (from === null) return null;
  const pause = pausesAhead.find(({ firstRun, lastRun }) => firstRun <= from && from <= lastRun);
  // The link shows all of a change that ends. Of a change that repeats it shows the first stretch, which may be only minutes.
  const isWhole = !isForGood && pausesAhead.length === 0;
  const until = pause?.resumesAt ?? lastRunAt ?? bounds?.at(isWhole ? -1 : 0)?.until ?? null;
  return link(effect, { from, until }, 'Show on the chart');
}

/** The sentence names the first few stretches, and only counts the rest. */
function stretches(effect: Effect, { zone, link }: Charts): Content {
  const row = ({ field, from, until, before, after, uncertain }: BoundsEffect): Markup =>
    markup`<tr><td>${link(effect, { from, until }, timeTag(from, zone)) ?? timeTag(from, zone)}</td><td>${SIZE_WORDS[field]} ${before} → <b>${after}</b>${uncertain && ', uncertain'}</td><td>${until === null ? 'beyond these days' : timeTag(until, zone)}</td></tr>`;
  const rows = (effect.bounds ?? []).map(row);
  return (
    rows.length > 0 &&
    markup`<details class="fold stretches"><summary>Every stretch in these days (${rows.length.toLocaleString('en-US')})</summary>
    <div class="scroll" tabindex="0"><table><thead><tr>${['From', 'The plan changes', 'Until'].map((head) => markup`<th scope="col">${head}</th>`)}</tr></thead><tbody>${rows}</tbody></table></div>
    ${effect.laterAt !== null && link(effect, { from: effect.laterAt, until: effect.lastRunAt }, 'The later ones are listed under the chart')}</details>`
  );
}

function changedRuns({ added, removed, timeZone }: Effect): Content {
  const runs = [
    ...removed.map((at) => ({ at, mark: '-' as const })),
    ...added.map((at) => ({ at, mark: '+' as const })),
  ].sort((a, b) => compareText(a.at, b.at));
  const lines = runs
    .slice(0, MOST_RUNS)
    .map(({ at, mark }): DiffLine => ({ mark, text: clockText(at, timeZone) }));
  const rest = runs.length - lines.length;
  return (
    runs.length > 0 &&
    markup`<details class="fold"><summary>The runs that change (${runs.length.toLocaleString('en-US')})</summary>
    ${diffBlock({ title: timeZone ?? 'UTC', lines })}
    ${rest > 0 && markup`<p class="quiet"><code>--format json</code> lists ${count(rest, 'more run')}.</p>`}</details>`
  );
}
