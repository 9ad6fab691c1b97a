// Draws a chart as markup. It runs when the report is written, and again in the browser for each zone and zoom.
import { groupBy, unique } from '../../../model/collections.js';
import { DAY } from '../../../model/instant.js';
import type { SizeField } from '../../../model/values.js';
import { markup, type Content, type Markup } from '../markup.js';
import { crowdsOfRuns, type RunCrowd } from './crowds.js';
import { band, percent, ROOM, shareOf } from './layout.js';
import { sizeName } from './readout.js';
import { drawSize, stretchesOf } from './sizes.js';
import { clockMarks, stepOf, ticks, tickText, type ClockMark } from './time.js';
import type { Chart, Lane, ChartPeriod, RunSet, Sign, View } from './types.js';

const HEIGHTS = { axis: 36, lane: 24 };

const circle = (radius: number): string =>
  `M${-radius} 0a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

/** Each differs in shape as well as in colour, for print and for colour-blind readers. */
const SIGNS: Record<Sign, { meaning: string; path: string }> = {
  ring: { meaning: 'Intended run', path: circle(5.5) },
  dot: { meaning: 'Live run', path: circle(2.75) },
  cross: { meaning: 'Should not happen', path: 'M-4 -4l8 8m0 -8l-8 8' },
  diamond: { meaning: 'Shifted, or other sizes', path: 'M0 -4.5l4.5 4.5l-4.5 4.5l-4.5 -4.5z' },
  triangle: { meaning: 'Will fail, or suspended', path: 'M0 -5l5 9h-10z' },
  planned: { meaning: 'Run after the plan', path: 'M-3.5 -3.5h7v7h-7z' },
  square: { meaning: 'In a skipped or repeated hour', path: 'M-8 -8h16v16h-16z' },
};

/** The shapes that every chart of a page refers to. */
export const SIGN_SHAPES = markup`<svg class="shapes" aria-hidden="true"><defs>${Object.entries(SIGNS).map(
  ([name, { path }]) => markup`<path id="sign-${name}" d="${path}"/>`,
)}</defs></svg>`;

const isIn = (time: number, { from, until }: ChartPeriod): boolean => time >= from && time <= until;

function clockMarksOf(chart: Chart, period: ChartPeriod, zone: string): ClockMark[] {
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
    const { height, drawing } = drawSize(chart, field, view);
    return row('size', height, sizeName(chart, field).long, drawing);
  };
  const laneRow = (lane: Lane): Markup => {
    const { height, drawing } = drawLane(lane, view);
    return row(lane.isAfterPlan ? 'lane after-plan' : 'lane', height, laneName(lane), drawing);
  };

  return markup`${row('axis', HEIGHTS.axis, view.zone, axisLabels(labelled, view))}
    ${chart.fields.map(sizeRow)}
    ${chart.lanes.map(laneRow)}`;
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

function laneName({ name, isUnmanaged, isAfterPlan }: Lane): Markup {
  if (isAfterPlan) return markup`After the plan`;
  return markup`<code>${name}</code>${isUnmanaged && markup` <span class="quiet">unmanaged</span>`}`;
}

/** Each set of runs that has a crowd gets a line of its own, where no other covers its count. */
function drawLane(
  { window, runs, remark, isSampled }: Lane,
  view: View,
): { height: number; drawing: Content } {
  let lines = 0;
  const sets = runs.map((set) => {
    const shares = set.times.filter((time) => isIn(time, view)).map((time) => shareOf(time, view));
    const crowds = crowdsOfRuns(shares, view.width);
    const line = crowds.some(({ amount }) => amount > 1) ? lines++ : 0;
    return runsDrawing(set, crowds, { y: (line + 0.5) * HEIGHTS.lane, width: view.width, isSampled });
  });
  const drawing = [
    window && band('window', shareOf(window.from, view), shareOf(window.until, view)),
    sets,
    remark && markup`<text x="4" y="${HEIGHTS.lane / 2 + 4}">${remark}</text>`,
  ];
  return { height: Math.max(1, lines) * HEIGHTS.lane, drawing };
}

/** A crowd is its first and its last run, joined by a line that says how many there are. */
function runsDrawing(
  { signs }: RunSet,
  crowds: readonly RunCrowd[],
  { y, width, isSampled }: { y: number; width: number; isSampled: boolean },
): Content {
  const joins = crowds.map(({ left, right, amount }) => {
    const text = isSampled ? 'many runs' : `${amount} runs`;
    const fits = (right - left) * width >= (text.length + 3) * ROOM.digit;
    return (
      amount > 1 && [
        markup`<line class="crowd" x1="${percent(left)}" x2="${percent(right)}" y1="${y}" y2="${y}"/>`,
        fits && markup`<text class="amount" x="${percent((left + right) / 2)}" y="${y + 4}">${text}</text>`,
      ]
    );
  });
  // Runs that would cover each other are drawn once.
  const ends = crowds.flatMap(({ left, right }) => [left, right]);
  const apart = groupBy(ends, (share) => Math.round((share * width) / 3)).values();
  const marks = Array.from(apart, ([share]) =>
    signs.map((name) => markup`<use href="#sign-${name}" class="${name}" x="${percent(share)}" y="${y}"/>`),
  );
  return [joins, marks];
}

/** The key to the marks that this chart uses. The readout is the key to its lines. */
export function drawLegend(chart: Chart, view: View): Markup {
  const hasRange = chart.fields.some((field) =>
    stretchesOf(chart.series[0], field, view).some(({ low }) => low !== undefined),
  );
  const used = new Set<string>(chart.lanes.flatMap(({ runs }) => runs.flatMap(({ signs }) => signs)));
  const key = (drawing: Markup, meaning: string): Markup =>
    markup`<li><svg viewBox="-10 -10 20 20" aria-hidden="true">${drawing}</svg>${meaning}</li>`;
  return markup`${Object.entries(SIGNS).map(([name, { meaning }]) => used.has(name) && key(markup`<use href="#sign-${name}" class="${name}"/>`, meaning))}
    ${chart.lanes.some(({ window }) => window) && key(markup`<path class="window" d="M-9 -7h18v14h-18z"/>`, 'Intended window')}
    ${chart.afterPlan && key(markup`<path class="differs" d="M-9 -7h18v14h-18z"/>`, 'The plan changes the size')}
    ${hasRange && key(markup`<path class="range" d="M-9 -7h18v14h-18z"/><path class="line" d="M-9 -7h18m0 14h-18"/>`, 'Goes up and down in this range: zoom in')}
    ${clockMarksOf(chart, chart, view.zone).map(({ text }) => key(markup`<path class="clock-change" d="M0 -9v18"/>`, text))}`;
}
