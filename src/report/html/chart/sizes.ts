// Draws one size of a group or target over time.
import { groupBy, unique } from '../../../model/collections.js';
import type { SizeField } from '../../../model/values.js';
import { markup, type Content } from '../markup.js';
import { withRanges, type ChartStretch } from './crowds.js';
import { band, percent, ROOM, shareOf } from './layout.js';
import { differencesOf, linesOf, sizeText } from './readout.js';
import type { Chart, ChartSeries, View } from './types.js';

const HEIGHTS = { changing: 72, steady: 36 };
/** Lines are drawn on this many columns, which are stretched to the chart's width. */
const COLUMNS = 2000;

const column = (share: number): number => Math.round(share * COLUMNS);

type Scale = (size: number) => number;

interface DrawnLine {
  readonly style: string;
  readonly stretches: readonly ChartStretch[];
}

export function stretchesOf({ levels }: ChartSeries, field: SizeField, view: View): ChartStretch[] {
  const stretches = levels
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
  return withRanges(stretches, view.width);
}

/** The scale starts at zero and stays the same at every zoom. */
export function drawSize(chart: Chart, field: SizeField, view: View): { height: number; drawing: Content } {
  const all = linesOf(chart);
  const sizes = unique(all.flatMap(({ levels }) => levels.flatMap((level) => level[field] ?? [])));
  const [highest, height] = [Math.max(1, ...sizes), sizes.length > 1 ? HEIGHTS.changing : HEIGHTS.steady];
  const floor = height - 8;
  const yOf: Scale = (size) => Math.round(floor - (size / highest) * (floor - ROOM.line - 2));

  const lines = all.map((series) => ({ style: series.style, stretches: stretchesOf(series, field, view) }));
  const main = lines.find(({ style }) => style === 'series-0')?.stretches ?? [];
  const areas = stepLines(lowEdge(main), yOf).map(({ path, left }) => `${path}V${floor}H${left}z`);
  // The main line, `series-0`, is drawn last, so that the intended and after-plan lines cannot hide it where they agree.
  const stacked = lines.toSorted((a, b) => b.style.localeCompare(a.style));

  const drawing = markup`${main.filter(({ size }) => size === null).map(({ left, right }) => band('unknown', left, right))}
    <svg viewBox="0 0 ${COLUMNS} ${height}" preserveAspectRatio="none">
      ${chart.afterPlan && markup`<path class="differs" d="${shading(chart, field, view, height)}"/>`}
      <path class="area" d="${areas}"/>
      <path class="range" d="${main.map(({ left, right, low, size }) => low !== undefined && `M${column(left)} ${yOf(low)}H${column(right)}V${yOf(size ?? low)}H${column(left)}z`)}"/>
      ${stacked.map(({ style, stretches }) => markup`<path class="line ${style}" d="${outline(stretches, yOf)}"/>`)}
    </svg>
    ${scaleLabels(
      chart,
      lines.flatMap(({ stretches }) => stretches),
      yOf,
    )}
    ${levelLabels(chart, lines, main, { yOf, height, width: view.width })}`;
  return { height, drawing };
}

function lowEdge(stretches: readonly ChartStretch[]): ChartStretch[] {
  return stretches.map((stretch) => ({ ...stretch, size: stretch.low ?? stretch.size }));
}

/** A range has a line along its top and one along its bottom. */
function outline(stretches: readonly ChartStretch[], yOf: Scale): string[] {
  const edges = stretches.some(({ low }) => low !== undefined)
    ? [stretches, lowEdge(stretches)]
    : [stretches];
  return edges.flatMap((edge) => stepLines(edge, yOf).map(({ path }) => path));
}

/** A shade over each time in which the plan makes the size differ. Those that are a pixel or two apart join up. */
function shading(chart: Chart, field: SizeField, view: View, height: number): string[] {
  const least = (3 * COLUMNS) / view.width;
  const shades: { left: number; right: number }[] = [];
  for (const { from, until } of differencesOf({ ...chart, fields: [field] })) {
    if (until <= view.from || from >= view.until) continue;
    const [left, right, last] = [column(shareOf(from, view)), column(shareOf(until, view)), shades.at(-1)];
    if (last && left - last.right < least) last.right = right;
    else shades.push({ left, right });
  }
  return shades.map(
    ({ left, right }) => `M${left} 0H${Math.max(right, Math.round(left + least / 2))}V${height}H${left}z`,
  );
}

/** One line for each time in which the size is known. Steps within one column are drawn as their range. */
function stepLines(stretches: readonly ChartStretch[], yOf: Scale): { path: string; left: number }[] {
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
function scaleLabels(chart: Chart, stretches: readonly ChartStretch[], yOf: Scale): Content {
  const sizes = unique(stretches.flatMap(({ size, low }) => [size ?? [], low ?? []].flat())).sort(
    (a, b) => b - a,
  );
  const shown: number[] = [];
  for (const size of [...sizes.slice(0, 1), ...sizes.toReversed()])
    if (shown.every((other) => Math.abs(yOf(other) - yOf(size)) >= ROOM.line - 4)) shown.push(size);
  return shown.map(
    (size) => markup`<text class="scale" x="-6" y="${yOf(size) + 4}">${sizeText(chart, size)}</text>`,
  );
}

/** Writes each line's size above it. Other lines get a label only where they leave `main`, and a label that would cover an earlier label is dropped. */
function levelLabels(
  chart: Chart,
  lines: readonly DrawnLine[],
  main: readonly ChartStretch[],
  { yOf, height, width }: { yOf: Scale; height: number; width: number },
): Content {
  const followsMain = ({ left, right, size, low }: ChartStretch): boolean =>
    main.every((one) => one.right <= left || one.left >= right || (one.size === size && one.low === low));
  const placed: { x: number; y: number; half: number }[] = [];
  return lines.map(({ style, stretches }) =>
    stretches.map((stretch) => {
      const { left, right, size, low = size, uncertain } = stretch;
      const text =
        size === null
          ? 'not known'
          : `${low === size ? '' : `${sizeText(chart, low)} to `}${sizeText(chart, size)}${uncertain ? '?' : ''}`;
      const half = ((text.length + 1.5) * ROOM.digit) / 2;
      if ((right - left) * width < 2 * half || (stretches !== main && followsMain(stretch))) return null;
      const [middle, y] = [(left + right) / 2, size === null ? height / 2 + 4 : yOf(size) - 5];
      const x = middle * width;
      if (
        placed.some(
          (one) => Math.abs(one.y - y) < ROOM.line - 2 && Math.abs(one.x - x) < one.half + half - ROOM.digit,
        )
      )
        return null;
      placed.push({ x, y, half });
      return markup`<text class="level ${size === null ? 'unknown' : style}" x="${percent(middle)}" y="${y}">${text}</text>`;
    }),
  );
}
