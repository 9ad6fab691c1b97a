// Draws a chart as markup. It runs when the report is written, and again in the browser for each zone and zoom.
import { groupBy, unique } from '../../../model/collections.js';
import { DAY } from '../../../model/instant.js';
import type { SizeField } from '../../../model/values.js';
import { markup, type Content, type Markup } from '../markup.js';
import { levelAt, SIZE_NAMES } from './readout.js';
import { clockMarks, stepOf, ticks, tickText, type ClockMark } from './time.js';
import type { Chart, Lane, Period, Series, Sign, View } from './types.js';

const HEIGHTS = { axis: 36, size: 72, steadySize: 36, lane: 24 };
/** The room, in pixels, for a label of the axis, for a line of text, and for one digit. */
const ROOM = { tick: 46, line: 16, digit: 7 };
/** Lines are drawn on this many columns, which are stretched to the chart's width. */
const COLUMNS = 2000;

const circle = (radius: number): string =>
  `M${-radius} 0a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

/** Each differs in shape as well as in colour, for print and for colour-blind readers. */
const SIGNS: Record<Sign, { meaning: string; path: string }> = {
  ring: { meaning: 'Intended run', path: circle(5.5) },
  dot: { meaning: 'Live run', path: circle(2.75) },
  cross: { meaning: 'Should not happen', path: 'M-4 -4l8 8m0 -8l-8 8' },
  diamond: { meaning: 'Shifted, or other sizes', path: 'M0 -4.5l4.5 4.5l-4.5 4.5l-4.5 -4.5z' },
  triangle: { meaning: 'Will fail, or suspended', path: 'M0 -5l5 9h-10z' },
  square: { meaning: 'In a skipped or repeated hour', path: 'M-8 -8h16v16h-16z' },
};

/** The shapes that every chart of a page refers to. */
export const SIGN_SHAPES = markup`<svg class="shapes" aria-hidden="true"><defs>${Object.entries(SIGNS).map(
  ([name, { path }]) => markup`<path id="sign-${name}" d="${path}"/>`,
)}</defs></svg>`;

/** How far across the view a time is, from 0 to 1. */
export function shareOf(time: number, { from, until }: Period): number {
  return Math.min(1, Math.max(0, (time - from) / (until - from)));
}

const percent = (share: number): string => `${Number((share * 100).toFixed(2))}%`;
const isIn = (time: number, { from, until }: Period): boolean => time >= from && time <= until;

function clockMarksOf(chart: Chart, period: Period, zone: string): ClockMark[] {
  return unique([zone, ...chart.zones]).flatMap((each) => clockMarks(period, each));
}

export function drawChart(chart: Chart, view: View): Markup {
  const step = stepOf(view, ROOM.tick);
  const labelled = ticks(view, step);
  const days = step > DAY && stepOf(view, 8) <= DAY ? ticks(view, DAY) : [];
  const rule = (style: string, time: number): Markup => {
    const x = percent(shareOf(time, view));
    return markup`<line class="${style}" x1="${x}" x2="${x}" y2="100%"/>`;
  };
  const grid = [
    days.map((time) => rule('grid faint', time)),
    labelled.map((time) => rule(tickText(time, view.zone).isMidnight ? 'grid' : 'grid faint', time)),
  ];
  const changes = clockMarksOf(chart, view, view.zone).map(({ at }) => rule('clock-change', at));
  const row = (sort: string, height: number, name: Content, drawing: Content): Markup =>
    markup`<div class="row ${sort}"><span class="name">${name}</span><div class="plot"><svg width="100%" height="${height}">${grid}${sort !== 'axis' && changes}${drawing}</svg></div></div>`;
  const sizeRow = (field: SizeField): Markup => {
    const sizes = unique(chart.series.flatMap(({ levels }) => levels.flatMap((level) => level[field] ?? [])));
    const scale = {
      highest: Math.max(1, ...sizes),
      height: sizes.length > 1 ? HEIGHTS.size : HEIGHTS.steadySize,
    };
    return row('size', scale.height, SIZE_NAMES[field].long, sizeDrawing(chart, field, view, scale));
  };

  return markup`${row('axis', HEIGHTS.axis, view.zone, axisLabels(labelled, view))}
    ${chart.fields.map(sizeRow)}
    ${chart.lanes.map((lane) => row('lane', HEIGHTS.lane, laneName(lane), laneDrawing(lane, view)))}`;
}

function axisLabels(times: readonly number[], view: View): Content {
  return times
    .filter((time) => (1 - shareOf(time, view)) * view.width >= ROOM.tick - 4)
    .map((time, index) => {
      const x = percent(shareOf(time, view));
      const { weekday, detail, isMidnight } = tickText(time, view.zone);
      const above = (isMidnight || index === 0) && weekday;
      return markup`<text class="day" x="${x}" dx="4" y="14">${above}</text><text x="${x}" dx="4" y="29">${detail}</text>`;
    });
}

/** A time in which one size stays the same. Its ends are shares of the view. */
interface Stretch {
  readonly left: number;
  readonly right: number;
  readonly size: number | null;
  readonly uncertain: boolean;
}

function stretchesOf({ levels }: Series, field: SizeField, view: View): Stretch[] {
  return levels
    .map(({ at, uncertain, [field]: size }) => ({ at, size, uncertain: uncertain.includes(field) }))
    .filter(
      ({ size, uncertain }, index, all) =>
        size !== all[index - 1]?.size || uncertain !== all[index - 1]?.uncertain,
    )
    .map(({ at, ...rest }, index, all) => ({
      ...rest,
      left: shareOf(at, view),
      right: shareOf(all[index + 1]?.at ?? Infinity, view),
    }))
    .filter(({ left, right }) => right > left);
}

/** The scale starts at zero and stays the same at every zoom. */
function sizeDrawing(
  chart: Chart,
  field: SizeField,
  view: View,
  { highest, height }: { highest: number; height: number },
): Content {
  const [main, intended] = chart.series;
  const floor = height - 8;
  const yOf = (size: number): number => Math.round(floor - (size / highest) * (floor - ROOM.line - 2));

  const stretches = stretchesOf(main, field, view);
  const meant = intended ? stretchesOf(intended, field, view) : [];
  const lines = stepLines(stretches, yOf);
  const areas = lines.map(({ path, left }) => `${path}V${floor}H${left}z`);
  const pathOf = (parts: { path: string }[]): string => parts.map(({ path }) => path).join('');

  const label = (style: string, { left, right, size, uncertain }: Stretch): Content => {
    const text = size === null ? 'not known' : `${size}${uncertain ? '?' : ''}`;
    const y = size === null ? height / 2 + 4 : yOf(size) - 5;
    const fits = (right - left) * view.width >= (text.length + 1.5) * ROOM.digit;
    return (
      fits && markup`<text class="level ${style}" x="${percent((left + right) / 2)}" y="${y}">${text}</text>`
    );
  };
  const standsApart = ({ left, right, size }: Stretch): boolean => {
    const actual = levelAt(main, view.from + ((left + right) / 2) * (view.until - view.from))[field];
    return size !== null && actual !== null && Math.abs(yOf(size) - yOf(actual)) >= ROOM.line;
  };

  return markup`${stretches.filter(({ size }) => size === null).map(({ left, right }) => band('unknown', left, right))}
    <svg viewBox="0 0 ${COLUMNS} ${height}" preserveAspectRatio="none">
      <path class="area" d="${areas}"/>
      <path class="line series-1" d="${pathOf(stepLines(meant, yOf))}"/>
      <path class="line series-0" d="${pathOf(lines)}"/>
    </svg>
    ${scaleLabels([...stretches, ...meant], yOf)}
    ${stretches.map((stretch) => label(stretch.size === null ? 'unknown' : '', stretch))}
    ${meant.filter(standsApart).map((stretch) => label('series-1', stretch))}`;
}

/** One line for each time in which the size is known. Steps within one column are drawn as their range. */
function stepLines(
  stretches: readonly Stretch[],
  yOf: (size: number) => number,
): { path: string; left: number }[] {
  const column = (share: number): number => Math.round(share * COLUMNS);
  let gaps = 0;
  const known = stretches.flatMap(({ left, right, size }) => {
    if (size === null) gaps += 1;
    return size === null ? [] : { gaps, left: column(left), right: column(right), y: yOf(size) };
  });
  return Array.from(groupBy(known, (step) => step.gaps).values(), (steps) => {
    const moves = Array.from(groupBy(steps, ({ left }) => left).values(), (crowd) => {
      const { y, right } = crowd.at(-1) ?? crowd[0];
      const passed = unique(crowd.map((step) => step.y)).filter((other) => other !== y);
      return `${[...passed, y].map((each) => `V${each}`).join('')}H${right}`;
    });
    const [{ left, y }] = steps;
    return { left, path: `M${left} ${y}${moves.join('')}` };
  });
}

/** The highest and lowest sizes in view, left of the plot, and those between them that fit. */
function scaleLabels(stretches: readonly Stretch[], yOf: (size: number) => number): Content {
  const sizes = unique(stretches.flatMap(({ size }) => size ?? [])).sort((a, b) => b - a);
  const shown: number[] = [];
  for (const size of [...sizes.slice(0, 1), ...sizes.toReversed()])
    if (shown.every((other) => Math.abs(yOf(other) - yOf(size)) >= ROOM.line - 4)) shown.push(size);
  return shown.map((size) => markup`<text class="scale" x="-6" y="${yOf(size) + 4}">${size}</text>`);
}

function band(style: string, left: number, right: number): Content {
  return (
    right > left &&
    markup`<rect class="${style}" x="${percent(left)}" width="${percent(right - left)}" y="2" height="90%"/>`
  );
}

function laneName({ name, isUnmanaged }: Lane): Markup {
  return markup`<code>${name}</code>${isUnmanaged && markup` <span class="quiet">unmanaged</span>`}`;
}

function laneDrawing({ window, runs, remark }: Lane, view: View): Content {
  const middle = HEIGHTS.lane / 2;
  const signs = runs.map(({ signs: names, times }) => {
    const shares = times.filter((time) => isIn(time, view)).map((time) => shareOf(time, view));
    // Runs that would cover each other are drawn once.
    const apart = groupBy(shares, (share) => Math.round((share * view.width) / 3)).values();
    return Array.from(apart, ([share]) =>
      names.map(
        (name) => markup`<use href="#sign-${name}" class="${name}" x="${percent(share)}" y="${middle}"/>`,
      ),
    );
  });
  return [
    window && band('window', shareOf(window.from, view), shareOf(window.until, view)),
    signs,
    remark && markup`<text x="4" y="${middle + 4}">${remark}</text>`,
  ];
}

/** The key to the marks that this chart uses. The readout is the key to its lines. */
export function drawLegend(chart: Chart, zone: string): Markup {
  const used = new Set<string>(chart.lanes.flatMap(({ runs }) => runs.flatMap(({ signs }) => signs)));
  const key = (drawing: Markup, meaning: string): Markup =>
    markup`<li><svg viewBox="-10 -10 20 20" aria-hidden="true">${drawing}</svg>${meaning}</li>`;
  return markup`${Object.entries(SIGNS).map(([name, { meaning }]) => used.has(name) && key(markup`<use href="#sign-${name}" class="${name}"/>`, meaning))}
    ${chart.lanes.some(({ window }) => window) && key(markup`<path class="window" d="M-9 -7h18v14h-18z"/>`, 'Intended window')}
    ${clockMarksOf(chart, chart, zone).map(({ text }) => key(markup`<path class="clock-change" d="M0 -9v18"/>`, text))}`;
}
