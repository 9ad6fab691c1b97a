import { spanOfDays } from '../../forecast/runs.js';
import { RESIZED } from '../../kinds/resized.js';
import { unique } from '../../model/collections.js';
import { toMillis } from '../../model/instant.js';
import { count } from '../../model/text.js';
import type { Instant } from '../../model/values.js';
import {
  MARKS,
  type ActionTimeline,
  type Mark,
  type Side,
  type TargetTimeline,
  type Timeline,
} from '../../timeline/types.js';
import { notesOf, originText, sideText, targetFacts, unwantedText } from '../timeline/wording.js';
import { drawChart, drawLegend, SIGN_SHAPES } from './chart/draw.js';
import { chartOf } from './chart/from-timeline.js';
import { changeTimes, differencesOf, glance, isZero, readout } from './chart/readout.js';
import type { Chart, ChartSeries } from './chart/types.js';
import { anchorOf, filteredList } from './list.js';
import { jsonScript, markup, type Content, type Markup } from './markup.js';
import { timeTag, withTimes } from './times.js';

const PAGE = 20;
const WEEK = 7;
/** The width for which the first page is drawn in the file, for a reader whose viewer runs no script. */
const ASSUMED_WIDTH = 800;

interface ScheduleRow {
  readonly target: TargetTimeline;
  readonly chart: Chart;
}

/** What the owner of a fleet looks for, the most alarming first. */
const CONCERNS: Record<string, (row: ScheduleRow) => boolean> = {
  'Changed by the plan': ({ chart }) => chart.afterPlan !== undefined,
  'Not as intended': ({ target }) => hasMark(target, ...MARKS.filter((mark) => mark !== 'daylight-saving')),
  'Reaches zero': ({ chart }) => reachesZero(chart.series[0]) || reachesZero(chart.afterPlan),
  'Has unmanaged actions': ({ target }) => unmanaged(target) > 0,
  Suspended: ({ target }) => target.suspended,
  'Not compared with AWS': ({ target }) => uncompared(target) > 0,
};

/** What a plan changes comes first, and then the worst. */
export function scheduleRows(timeline: Timeline): ScheduleRow[] {
  const first = (test: (chart: Chart) => boolean, a: ScheduleRow, b: ScheduleRow): number =>
    Number(test(b.chart)) - Number(test(a.chart));
  return timeline.targets
    .map((target) => ({ target, chart: chartOf(timeline, target), rank: rankOf(target) }))
    .sort(
      (a, b) =>
        first(({ afterPlan }) => afterPlan !== undefined, a, b) ||
        a.rank - b.rank ||
        first((chart) => zeroText(chart) !== null, a, b),
    );
}

/**
 * Makes `text` a link that zooms a resource's chart to a period, if the chart has that period's
 * start. A period with no end shows its first week.
 */
export type ChartLink = (
  resource: { source: string; address: string },
  stretch: { from: Instant; until: Instant | null },
  text: Content,
) => Content | null;

export function chartLinks(rows: readonly ScheduleRow[], { from, until }: Timeline): ChartLink {
  const keyOf = ({ source, address }: Pick<ActionTimeline, 'source' | 'address'>): string =>
    JSON.stringify([source, address]);
  const anchors = new Map(
    rows.flatMap(({ target }, index) =>
      target.actions.map((action) => [keyOf(action), anchorOf('target', index)]),
    ),
  );
  return (resource, { from: at, until: end }, text) => {
    const anchor = anchors.get(keyOf(resource));
    return anchor && at >= from && at <= until
      ? markup`<a href="#${anchor}" data-at="${at}" data-until="${end ?? spanOfDays(at, WEEK).until}">${text}</a>`
      : null;
  };
}

/** `hasPlan` says that the report also shows a plan of schedfix. */
export function scheduleSection(rows: readonly ScheduleRow[], timeline: Timeline, hasPlan: boolean): Content {
  if (rows.length === 0) return null;
  const { zone, days, from, until, lastPlannedDate } = timeline;
  const isPlanned = rows.some(({ chart }) => chart.afterPlan);
  const zones = unique([zone, 'UTC', ...rows.flatMap(({ chart }) => chart.zones)]);
  const list = filteredList<ScheduleRow>({
    name: 'target',
    nouns: ['group or target', 'groups and targets'],
    items: rows,
    page: PAGE,
    open: rows.length <= 3 ? rows.length : 1,
    hint: 'Group, target or action',
    facets: {
      concern: {
        label: 'Status',
        order: Object.keys(CONCERNS),
        valuesOf: (row) => Object.keys(CONCERNS).filter((concern) => CONCERNS[concern]?.(row)),
      },
      account: { label: 'Account', valuesOf: ({ target }) => [target.account ?? 'unknown'] },
      region: { label: 'Region', valuesOf: ({ target }) => [target.region ?? 'unknown'] },
    },
    summary,
    body: (row, index) => body(row, zone, index < PAGE),
  });
  return markup`<section id="schedule" aria-labelledby="schedule-title">
    <h2 id="schedule-title">Schedule <span class="quiet">${count(days, 'day')} from ${timeTag(from, zone)}${isPlanned ? ', with and without the plan' : hasPlan && ', as things stand'}</span></h2>
    ${lastPlannedDate !== undefined && lastPlannedDate > until && markup`<p class="warning beyond">The plan reaches to ${timeTag(lastPlannedDate, zone)}, beyond these charts.</p>`}
    <form id="clock" class="controls card scripted" aria-label="Time" autocomplete="off">
      <div><label for="at">Sizes at</label><input id="at" type="datetime-local"></div>
      <div><label for="zone">Time zone</label><select id="zone">${zones.map((name) => markup`<option>${name}</option>`)}</select></div>
      <div id="clock-note" class="wide quiet" role="status"></div>
    </form>
    ${SIGN_SHAPES}${list}
    <p id="chart-help" class="quiet scripted"><span class="touch">Tap a chart, or slide along it, to read the sizes at that time.</span>
      <span class="mouse">Point at a chart to read it, click to keep that time, and drag to zoom. By keyboard,
      <kbd>←</kbd> <kbd>→</kbd> move an hour, or a day with <kbd>Shift</kbd>, <kbd>↑</kbd> <kbd>↓</kbd> go from change to change, and
      <kbd>+</kbd> <kbd>-</kbd> <kbd>0</kbd> zoom.</span></p>
  </section>`;
}

/** Lower is worse. */
function rankOf({ actions }: TargetTimeline): number {
  const rank = ({ totals: [worst] }: ActionTimeline): number =>
    worst ? MARKS.indexOf(worst.mark) : MARKS.length;
  return actions.reduce<number>((least, action) => Math.min(least, rank(action)), MARKS.length);
}

function reachesZero(series: ChartSeries | undefined): boolean {
  return series?.levels.some(isZero) ?? false;
}

function unmanaged({ actions }: TargetTimeline): number {
  return actions.filter(({ source }) => source === null).length;
}

function hasMark({ actions }: TargetTimeline, ...marks: Mark[]): boolean {
  return actions.some(({ totals }) => totals.some(({ mark }) => marks.includes(mark)));
}

function uncompared({ actions }: TargetTimeline): number {
  return actions.filter(({ comparison }) => comparison === 'not-compared').length;
}

function zeroText({ series: [main], afterPlan = main, isSwitch }: Chart): string | null {
  const text = isSwitch ? 'Stops' : 'Reaches zero';
  const [now, after] = [reachesZero(main), reachesZero(afterPlan)];
  if (now === after) return now ? text : null;
  return `${text} ${after ? 'after' : 'without'} the plan`;
}

function summary({ target, chart }: ScheduleRow): Markup {
  const badge = (tone: string, text: string | false | null): Content =>
    text && markup`<span class="badge ${tone}">${text}</span> `;
  const searched = unique(target.actions.flatMap(({ name, address, source }) => [name, address, source]));
  return markup`<span class="headline"><strong class="title">${chart.title}</strong>
    <span class="quiet">${targetFacts(target).join(' · ')}</span>
    <span hidden>${searched.join(' ')}</span></span>
    <span class="badges">
      ${badge('added', chart.afterPlan !== undefined && 'Changed by the plan')}
      ${badge('error', unwantedText(target.actions))}
      ${badge('error', hasMark(target, 'will-fail') && 'Runs will fail')}
      ${badge('warning', hasMark(target, 'shifted', 'other-sizes', 'missed') && 'Runs differ from the intended')}
      ${badge('warning', target.suspended && 'Scheduled scaling is suspended')}
      ${badge('warning', zeroText(chart))}
      ${badge('', unmanaged(target) > 0 && count(unmanaged(target), 'unmanaged action'))}
      ${badge('', uncompared(target) > 0 && `${count(uncompared(target), 'action')} not compared with AWS`)}
      <span class="glance">${glance(chart, chart.from)}</span>
    </span>`;
}

/** Unless `isDrawn`, the drawing is left to the browser. */
function body({ target, chart }: ScheduleRow, zone: string, isDrawn: boolean): Markup {
  const { from, until } = chart;
  const view = { from, until, zone, width: ASSUMED_WIDTH };
  const runs = chart.lanes.flatMap((lane) => lane.runs).reduce((sum, { times }) => sum + times.length, 0);
  const isSampled = chart.lanes.some((lane) => lane.isSampled);
  const isCut = toMillis(target.sizes.until) < until;
  const listing = (name: string, title: string, amount: number): Content =>
    amount > 0 &&
    markup`<details class="fold listing scripted" data-listing="${name}"><summary>${title} (${amount.toLocaleString('en-US')})</summary><div class="scroll" tabindex="0"></div></details>`;
  return markup`<div class="panel">${jsonScript(chart)}
    <div class="chart-head"><div class="readout">${isDrawn && readout(chart, from, zone)}</div><div class="zoom scripted"></div></div>
    <div class="chart">${isDrawn ? drawChart(chart, view) : markup`<noscript>This chart needs JavaScript.</noscript>`}</div>
    <ul class="legend">${isDrawn && drawLegend(chart, view)}</ul>
    ${isCut && markup`<p class="warning">The sizes change too often to show beyond ${timeTag(target.sizes.until, zone)}. Use fewer <code>--days</code>, or <code>schedfix capacity --at</code>.</p>`}
    ${isSampled && markup`<p class="quiet">Some actions run too often to mark each run, so their rows show a sample.</p>`}
    ${RESIZED[target.kind].sizing === 'bounds' && chart.fields.includes('desiredCapacity') && markup`<p class="quiet">The desired capacity is the last one that a schedule set. Scaling policies can move it.</p>`}
    ${listing('differences', `${isCut ? 'The first stretches' : 'Every stretch'} that the plan changes`, differencesOf(chart).length)}
    ${listing('changes', isCut ? 'The first changes of size' : 'Every change of size', changeTimes(chart).length)}
    ${listing('runs', isSampled ? 'A sample of the runs' : 'Every run', runs)}
    <details class="fold"><summary>What each action does (${target.actions.length})</summary>${target.actions.map((action) => actionBlock(target, action, zone))}</details>
  </div>`;
}

function actionBlock({ kind }: TargetTimeline, action: ActionTimeline, zone: string): Markup {
  const { name, intended, live, afterPlan } = action;
  const describe = (side: Side): Content =>
    withTimes(
      sideText(kind, side, zone, (at) => at),
      zone,
    );
  const skips = afterPlan?.skips.map(
    ({ from, until }) =>
      markup`<p>Skips its runs from ${timeTag(from, zone)} until ${timeTag(until, zone)}</p>`,
  );
  return markup`<div class="action">
    <h3>${name} <span class="quiet">${originText(action)}</span></h3>
    <dl><dt>Intended</dt><dd>${describe(intended)}</dd>${live && markup`<dt>Live</dt><dd>${describe(live)}</dd>`}
    ${afterPlan && markup`<dt>After the plan</dt><dd>${afterPlan.side ? describe(afterPlan.side) : 'Removed'}${skips}</dd>`}</dl>
    ${notesOf(action).map(({ mark, text }) => markup`<p class="${mark === null ? 'quiet' : 'note'}">${withTimes(text, zone)}</p>`)}
  </div>`;
}
