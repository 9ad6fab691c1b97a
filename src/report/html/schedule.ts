import { count } from '../../model/text.js';
import {
  MARKS,
  type ActionTimeline,
  type Run,
  type Span,
  type TargetTimeline,
  type Timeline,
} from '../../timeline/types.js';
import { clockText } from '../timeline/clock.js';
import {
  cutText,
  displayZone,
  MARK_LABELS,
  notesOf,
  sideText,
  sizesText,
  spanText,
  targetFacts,
  targetTitle,
  tellingRuns,
  unwantedText,
} from '../timeline/wording.js';
import { laneRow, legend } from './lanes.js';
import { markup, type Content, type Markup } from './markup.js';
import { axisRow } from './plot.js';
import { stepRows } from './step-chart.js';

const TARGETS_AT_FIRST = 2;
const MOST_TARGETS = 100;
const MOST_ACTIONS = 20;
const LISTED_RUNS = 10;
const ELSEWHERE = markup`Narrow the report with <code>--address</code>, or use <code>schedfix timeline --format json</code>.`;

export function scheduleSection(timeline: Timeline): Content {
  if (timeline.targets.length === 0) return null;
  const targets = worstFirst(timeline.targets, ({ actions }) =>
    actions.reduce((worst, action) => Math.min(worst, rank(action)), Infinity),
  );
  const charts = targets.slice(0, MOST_TARGETS).map((target) => targetCard(timeline, target));
  const folded = charts.slice(TARGETS_AT_FIRST);
  const omitted = targets.length - charts.length;
  return markup`<section id="schedule" aria-labelledby="schedule-title">
    <h2 id="schedule-title">Schedule <span class="quiet">${spanText(timeline)}</span></h2>
    ${charts.slice(0, TARGETS_AT_FIRST)}
    ${folded.length > 0 && markup`<details class="fold"><summary>${count(folded.length, 'more group or target', 'more groups and targets')}</summary>${folded}</details>`}
    ${omitted > 0 && markup`<p class="quiet">Not drawn: ${count(omitted, 'group or target', 'groups and targets')}. ${ELSEWHERE}</p>`}
  </section>`;
}

/** Lower is worse. */
function rank({ totals: [worst] }: ActionTimeline): number {
  return worst ? MARKS.indexOf(worst.mark) : MARKS.length;
}

function worstFirst<T>(items: readonly T[], rankOf: (item: T) => number): T[] {
  return items.toSorted((a, b) => rankOf(a) - rankOf(b));
}

function targetCard(span: Span, target: TargetTimeline): Markup {
  const actions = worstFirst(target.actions, rank).slice(0, MOST_ACTIONS);
  const omitted = target.actions.length - actions.length;
  const unwanted = unwantedText(target.actions);
  const uncompared = target.actions.filter(({ comparison }) => comparison === 'not-compared').length;
  return markup`<article class="card target">
    <header>
      <div><h3>${targetTitle(target)}</h3><p class="quiet">${targetFacts(target).join(' · ')}</p></div>
      ${unwanted && markup`<span class="badge error">${unwanted}</span>`}
      ${target.suspended && markup`<span class="badge warning">Scheduled scaling is suspended</span>`}
      ${uncompared > 0 && markup`<span class="badge">${count(uncompared, 'action')} not compared with AWS</span>`}
    </header>
    <div class="chart">
      ${axisRow(span)}${stepRows(span, target)}${actions.map((action) => laneRow(span, action))}
      ${legend(actions)}
      ${target.actions.some(({ sampled }) => sampled) && markup`<p class="quiet">Some actions run too often to draw: the chart shows a sample of their runs.</p>`}
      ${omitted > 0 && markup`<p class="quiet">Not drawn: ${count(omitted, 'action')}. ${ELSEWHERE}</p>`}
    </div>
    <details class="fold"><summary>Times and sizes of each action</summary>${actions.map(actionBlock)}</details>
  </article>`;
}

function actionBlock(action: ActionTimeline): Markup {
  const { name, address, source, intended, live } = action;
  return markup`<div class="action">
    <h4>${name} <span class="quiet">${address} in ${source}</span></h4>
    <dl><dt>Intended</dt><dd>${sideText(intended)}</dd>${live && markup`<dt>Live</dt><dd>${sideText(live)}</dd>`}</dl>
    ${notesOf(action).map(({ mark, text }) => markup`<p class="${mark === null ? 'quiet' : 'note'}">${text}</p>`)}
    ${action.runs.length > 0 && runTable(action)}
  </div>`;
}

function runTable(action: ActionTimeline): Markup {
  const zone = displayZone(action);
  const shown = tellingRuns(action, LISTED_RUNS);
  const sizes = (run: Run, side: 'intended' | 'live'): string => {
    const values = action[side];
    if (run[side] === null) return 'not known';
    return run[side] && values ? sizesText(values) : 'no run';
  };
  const rows = shown.map((run) => {
    const cells = [
      ...(zone === null ? [] : [clockText(run.at, zone)]),
      clockText(run.at),
      sizes(run, 'intended'),
      sizes(run, 'live'),
      run.marks.map((mark) => MARK_LABELS[mark]).join(', '),
    ];
    return markup`<tr>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>`;
  });
  const heads = [zone, 'UTC', 'Intended', 'Live', 'Note'].map(
    (head) => head !== null && markup`<th scope="col">${head}</th>`,
  );
  const cut = cutText(action, shown.length);
  return markup`<table><thead><tr>${heads}</tr></thead><tbody>${rows}</tbody></table>${cut && markup`<p class="quiet">${cut}</p>`}`;
}
