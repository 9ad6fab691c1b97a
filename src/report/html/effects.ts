import type { Effect } from '../../model/effect.js';
import { compareText, count } from '../../model/text.js';
import type { DiffLine } from '../../steps/step.js';
import { effectText, NO_EFFECTS } from '../effects.js';
import { clockText } from '../timeline/clock.js';
import { diffBlock, foldedList } from './blocks.js';
import { markup, type Content, type Markup } from './markup.js';

/** An action that runs every minute has 20,000 runs in two weeks. */
const MOST_RUNS = 200;

/** For a scan of a Terraform plan. A plan of schedfix shows its effects among its other parts. */
export function effectsSection(effects: readonly Effect[], title: string): Markup {
  return markup`<section id="effects" aria-labelledby="effects-title">
    <h2 id="effects-title">${title} <span class="quiet">if the plan is applied</span></h2>
    ${effectsCard(effects)}
  </section>`;
}

export function effectsCard(effects: readonly Effect[]): Markup {
  const items = effects.map(
    (effect) =>
      markup`<li><code class="address">${effect.address}</code> <span class="quiet">in ${effect.source}</span>
      <p>${effectText(effect)}</p>${changedRuns(effect)}</li>`,
  );
  return markup`<div class="card padded effects">${items.length === 0 ? NO_EFFECTS : foldedList(items)}</div>`;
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
