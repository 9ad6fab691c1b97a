// A chart in words: the sizes at one time, and the lists of changes and runs.
import { firstIndex } from '../../../model/collections.js';
import type { SizeField } from '../../../model/values.js';
import { markup, type Content, type Markup } from '../markup.js';
import { timeText, utcOffsetText } from './time.js';
import type { Chart, Level, Series } from './types.js';

export const SIZE_NAMES: Record<SizeField, { long: string; short: string }> = {
  minSize: { long: 'Minimum', short: 'min' },
  desiredCapacity: { long: 'Desired', short: 'desired' },
  maxSize: { long: 'Maximum', short: 'max' },
};

export function levelAt({ levels }: Series, time: number): Level {
  return (
    levels[firstIndex(levels.length, (index) => (levels[index]?.at ?? Infinity) > time) - 1] ?? levels[0]
  );
}

/** A minimum of zero only allows an empty group, so it does not count. */
export function isZero({ maxSize, desiredCapacity }: Level): boolean {
  return maxSize === 0 || desiredCapacity === 0;
}

/** The times at which any series changes, in order. */
export function changeTimes({ series }: Chart): number[] {
  const times = series.flatMap(({ levels }) => levels.slice(1).map(({ at }) => at));
  return [...new Set(times)].sort((a, b) => a - b);
}

export function sizesOf({ fields }: Chart, level: Level): Markup {
  const sizes = fields.map(
    (field) =>
      markup`<span>${SIZE_NAMES[field].short} <b>${level[field] ?? 'unknown'}${level.uncertain.includes(field) && '?'}</b></span> `,
  );
  return markup`<span class="sizes${isZero(level) && ' zero'}">${sizes}${level.uncertain.length > 0 && markup`<em>uncertain</em> `}</span>`;
}

export function readout(chart: Chart, time: number, zone: string): Markup {
  const lines = chart.series.map((series, index) => {
    const level = levelAt(series, time);
    return markup`<p class="reading"><span class="series-${index}">${series.name}</span> ${sizesOf(chart, level)}
      <span class="quiet">${level.setBy !== null && markup`set by <code>${level.setBy}</code>`}</span></p> `;
  });
  return markup`<p><strong>${timeText(time, zone)}</strong> <span class="quiet">${utcOffsetText(time, zone)}</span></p> ${lines}`;
}

/** The rows are made on demand, since there can be a hundred thousand. */
export interface Listing {
  readonly heads: readonly string[];
  readonly rows: readonly (() => Markup)[];
}

const cells = (...contents: Content[]): Markup =>
  markup`<tr>${contents.map((content) => markup`<td>${content}</td>`)}</tr>`;

export function changeListing(chart: Chart, zone: string): Listing {
  const [main, intended] = chart.series;
  const row = (time: number): Markup => {
    const level = levelAt(main, time);
    const cause =
      time === chart.from ? 'At the start' : level.at === time && markup`<code>${level.setBy}</code>`;
    const meant = intended ? [levelAt(intended, time)] : [];
    const compared = meant.map((other) =>
      chart.fields.every((field) => other[field] === level[field])
        ? markup`<span class="quiet">the same</span>`
        : sizesOf(chart, other),
    );
    return cells(timeText(time, zone), sizesOf(chart, level), ...compared, cause);
  };
  return {
    heads: [zone, ...chart.series.map(({ name }) => name), 'Set by'],
    rows: [chart.from, ...changeTimes(chart)].map((time) => () => row(time)),
  };
}

export function runListing({ lanes }: Chart, zone: string): Listing {
  const rows = lanes
    .flatMap(({ name, runs }) => runs.flatMap(({ text, times }) => times.map((at) => ({ at, name, text }))))
    .sort((a, b) => a.at - b.at)
    .map(
      ({ at, name, text }) =>
        () =>
          cells(timeText(at, zone), markup`<code>${name}</code>`, text),
    );
  return { heads: [zone, 'Action', 'Run'], rows };
}
