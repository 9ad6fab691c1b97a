// A chart in words: the sizes at one time, and the lists of changes and runs.
import { firstIndex } from '../../../model/collections.js';
import type { SizeField } from '../../../model/values.js';
import { switchText } from '../../timeline/switch.js';
import { markup, type Content, type Markup } from '../markup.js';
import { timeText, utcOffsetText } from './time.js';
import type { Chart, ChartLevel, ChartPeriod, ChartSeries } from './types.js';

const SIZE_NAMES: Record<SizeField, { long: string; short: string }> = {
  minSize: { long: 'Minimum', short: 'min' },
  desiredCapacity: { long: 'Desired', short: 'desired' },
  maxSize: { long: 'Maximum', short: 'max' },
};

export function sizeName({ isSwitch }: Chart, field: SizeField): { long: string; short: string } {
  return isSwitch ? { long: 'State', short: '' } : SIZE_NAMES[field];
}

export function sizeText({ isSwitch }: Chart, size: number | null): string {
  if (size === null) return 'unknown';
  return isSwitch ? switchText(size) : String(size);
}

export function levelAt({ levels }: ChartSeries, time: number): ChartLevel {
  return (
    levels[firstIndex(levels.length, (index) => (levels[index]?.at ?? Infinity) > time) - 1] ?? levels[0]
  );
}

/** A minimum of zero only allows an empty group, so it does not count. */
export function isZero({ maxSize, desiredCapacity }: ChartLevel): boolean {
  return maxSize === 0 || desiredCapacity === 0;
}

/** Every series with its CSS class. A reviewer asks first what the plan leads to. */
export function linesOf({ series, afterPlan }: Chart): (ChartSeries & { readonly style: string })[] {
  const standing = series.map((one, index) => ({ ...one, style: `series-${index}` }));
  return afterPlan ? [{ ...afterPlan, style: 'series-2' }, ...standing] : standing;
}

/** The times at which any series changes, in order. */
export function changeTimes(chart: Chart): number[] {
  const times = linesOf(chart).flatMap(({ levels }) => levels.slice(1).map(({ at }) => at));
  return [...new Set(times)].sort((a, b) => a - b);
}

export function sizesOf(chart: Chart, level: ChartLevel): Markup {
  const sizes = chart.fields.map(
    (field) =>
      markup`<span>${sizeName(chart, field).short} <b>${sizeText(chart, level[field])}${level.uncertain.includes(field) && '?'}</b></span> `,
  );
  return markup`<span class="sizes${isZero(level) && ' zero'}">${sizes}${level.uncertain.length > 0 && markup`<em>uncertain</em> `}</span>`;
}

function areSame({ fields }: Chart, one: ChartLevel, other: ChartLevel): boolean {
  return fields.every((field) => one[field] === other[field]);
}

/** The sizes on a closed row. */
export function glance(chart: Chart, time: number): Content {
  const [level, after] = [levelAt(chart.series[0], time), chart.afterPlan && levelAt(chart.afterPlan, time)];
  return [
    sizesOf(chart, level),
    after &&
      !areSame(chart, level, after) &&
      markup`<span class="planned-sizes">after the plan ${sizesOf(chart, after)}</span>`,
  ];
}

export function readout(chart: Chart, time: number, zone: string): Markup {
  const lines =
    chart.fields.length > 0 &&
    linesOf(chart).map((series) => {
      const level = levelAt(series, time);
      return markup`<p class="reading"><span class="${series.style}">${series.name}</span> ${sizesOf(chart, level)}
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
  const [[main], lines] = [chart.series, linesOf(chart)];
  const row = (time: number): Markup => {
    const standing = levelAt(main, time);
    const sizes = lines.map((series) => {
      const level = levelAt(series, time);
      const differs = !areSame(chart, level, standing);
      if (series.style === 'series-1' && !differs) return markup`<span class="quiet">the same</span>`;
      return series.style === 'series-2' && differs
        ? markup`<mark>${sizesOf(chart, level)}</mark>`
        : sizesOf(chart, level);
    });
    const setter = (level: ChartLevel | undefined): string | null =>
      level?.at === time ? level.setBy : null;
    const [now, after] = [setter(standing), setter(chart.afterPlan && levelAt(chart.afterPlan, time))];
    const by = (name: string | null, when: string | false): Content =>
      name !== null && markup`<code>${name}</code> ${when && markup`<span class="quiet">${when}</span> `}`;
    const isApart = chart.afterPlan !== undefined && now !== after;
    const causes = [isApart && by(after, 'after the plan'), by(now, isApart && 'without the plan')];
    return cells(timeText(time, zone), ...sizes, time === chart.from ? 'At the start' : causes);
  };
  return {
    heads: [zone, ...lines.map(({ name }) => name), 'Set by'],
    rows: [chart.from, ...changeTimes(chart)].map((time) => () => row(time)),
  };
}

/** A time in which the plan makes one size differ. */
export interface DifferingPeriod extends ChartPeriod {
  readonly field: SizeField;
  readonly before: number | null;
  readonly after: number | null;
}

/** The periods in which the plan changes a size, in order. A period that outlasts the chart has an infinite `until`. */
export function differencesOf(chart: Chart): DifferingPeriod[] {
  const { afterPlan, fields, series } = chart;
  if (!afterPlan) return [];
  const times = [chart.from, ...changeTimes(chart)];
  const ofField = (field: SizeField): DifferingPeriod[] =>
    times
      .map((from) => ({
        field,
        from,
        before: levelAt(series[0], from)[field],
        after: levelAt(afterPlan, from)[field],
      }))
      .filter(
        ({ before, after }, index, all) =>
          before !== all[index - 1]?.before || after !== all[index - 1]?.after,
      )
      .map((one, index, all) => ({ ...one, until: all[index + 1]?.from ?? Infinity }))
      .filter(({ before, after }) => before !== after);
  return fields.flatMap(ofField).sort((a, b) => a.from - b.from);
}

export function differenceListing(chart: Chart, zone: string): Listing {
  const row = ({ field, from, until, before, after }: DifferingPeriod): Markup =>
    cells(
      timeText(from, zone),
      markup`${sizeName(chart, field).short} ${sizeText(chart, before)} → <b>${sizeText(chart, after)}</b>`,
      until === Infinity ? 'beyond this chart' : timeText(until, zone),
    );
  return {
    heads: [zone, 'The plan changes', 'Until'],
    rows: differencesOf(chart).map((one) => () => row(one)),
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
