import wrapAnsi from 'wrap-ansi';
import type { ScanResult } from '../../model/results.js';
import { count, printable } from '../../model/text.js';
import { sameZone } from '../../schedule/zone.js';
import { slotOf } from '../../timeline/slots.js';
import {
  MARKS,
  SLOTS,
  type ActionTimeline,
  type Mark,
  type Run,
  type Span,
  type TargetTimeline,
  type Timeline,
} from '../../timeline/types.js';
import { noActionsText } from '../left-out.js';
import { clockText, dayText, midnights } from '../timeline/clock.js';
import {
  cutText,
  displayZone,
  MARK_LABELS,
  notesOf,
  originText,
  sideText,
  spanText,
  targetFacts,
  targetTitle,
  tellingRuns,
  unwantedText,
} from '../timeline/wording.js';
import type { TextStyle } from './style.js';

const WIDTH = 80;
const INDENT = ' '.repeat(4);
/** The indent and a side's name. */
const LABEL_WIDTH = 14;
const CLOCK_WIDTH = 21;
const LISTED_RUNS = 7;
const SIGNS_PER_LINE = 4;

/** The timeline as a chart that fits 80 columns and needs no colour. */
export function renderTimeline(
  timeline: Timeline,
  { colors }: { colors: Colors },
  result: Partial<ScanResult> = {},
): string {
  const actions = timeline.targets.flatMap((target) => target.actions);
  if (actions.length === 0) return `${wrap(noActionsText(result), WIDTH).join('\n')}\n`;

  const signs = legend(new Set(actions.flatMap(({ totals }) => totals.map(({ mark }) => mark))));
  const legendLines = [signs.slice(0, SIGNS_PER_LINE), signs.slice(SIGNS_PER_LINE)].filter(
    (row) => row.length > 0,
  );
  const lines = [
    ...wrap(`Runs in the ${spanText(timeline)}`, WIDTH).map((line) => colors.bold(line)),
    ...legendLines.map((row) => row.join('   ')),
    ...timeline.targets.flatMap((target) => targetLines(timeline, target, colors)),
    '',
    ...wrap(closing(actions), WIDTH).map((line) => colors.bold(line)),
  ];
  return `${lines.join('\n')}\n`;
}

function closing(actions: readonly ActionTimeline[]): string {
  const amountOf = (test: (action: ActionTimeline) => boolean, what: string): string | null => {
    const amount = actions.filter(test).length;
    return amount === 0 ? null : `${count(amount, 'action')} ${what}`;
  };
  const parts = [
    count(actions.length, 'action'),
    unwantedText(actions),
    amountOf(({ totals }) => totals.some(({ mark }) => mark === 'shifted'), 'shifted'),
    amountOf(({ totals }) => totals.some(({ mark }) => mark === 'will-fail'), 'will fail'),
    amountOf(({ intended, live }) => intended.runCount === null || live?.runCount === null, 'not evaluated'),
    amountOf(({ source }) => source === null, 'unmanaged'),
    amountOf(({ comparison }) => comparison === 'not-compared', 'not compared with AWS'),
  ];
  return `${parts.filter(Boolean).join('. ')}.`;
}

function targetLines(timeline: Timeline, target: TargetTimeline, colors: Colors): string[] {
  return [
    '',
    ...wrap(targetTitle(target), WIDTH).map((line) => colors.bold(colors.underline(line))),
    ...wrap(targetFacts(target).join(', '), WIDTH).map((line) => colors.dim(line)),
    ...(target.suspended ? [colors.yellow('Scheduled scaling is suspended here.')] : []),
    ...target.actions.flatMap((action) => actionLines(timeline, target, action, colors)),
  ];
}

function actionLines(
  timeline: Timeline,
  { kind }: TargetTimeline,
  action: ActionTimeline,
  colors: Colors,
): string[] {
  const { name, source, intended, live } = action;
  const { zone } = timeline;
  const sides =
    live && sideText(kind, live) !== sideText(kind, intended) && source !== null
      ? [
          ...hanging(label('intended'), LABEL_WIDTH, sideText(kind, intended, zone)),
          ...hanging(label('live'), LABEL_WIDTH, sideText(kind, live, zone)),
        ]
      : hanging(INDENT, INDENT.length, sideText(kind, live ?? intended, zone));
  return [
    '',
    ...hanging('  ', 2, name).map((line) => colors.bold(line)),
    ...hanging(INDENT, INDENT.length, originText(action)).map((line) => colors.dim(line)),
    ...sides,
    ...(action.runs.length > 0 ? chartLines(timeline, action, colors) : []),
    ...notesOf(action).flatMap(({ mark, text }) =>
      hanging(INDENT, INDENT.length, text).map((line) => (mark === null ? line : colors.bold(line))),
    ),
    ...(action.runs.length > 0 ? runLines(action, zone, colors) : []),
  ];
}

function chartLines(
  timeline: Timeline,
  { runs, intended, source }: ActionTimeline,
  colors: Colors,
): string[] {
  const compared = runs.some((run) => run.live !== null);
  // When there is a live row, the faults are drawn there, and the intended row has no marks.
  const intendedRuns = runs
    .filter((run) => run.intended)
    .map((run) => (compared ? { ...run, marks: [] } : run));
  return [
    colors.dim(label(sameZone(timeline.zone, null) ? 'UTC' : 'local') + axis(timeline, timeline.zone)),
    ...(intended.runCount === null || source === null
      ? []
      : [label('intended') + lane(timeline, intendedRuns, colors)]),
    ...(compared ? [label('live') + lane(timeline, runs, colors)] : []),
  ];
}

function runLines(action: ActionTimeline, chosenZone: string, colors: Colors): string[] {
  const zone = displayZone(action, chosenZone);
  const shown = tellingRuns(action, LISTED_RUNS);
  const columns = (own: string, chosen: string): string =>
    (zone === null ? '' : own.padEnd(CLOCK_WIDTH)) + chosen.padEnd(CLOCK_WIDTH);
  const row = ({ at, marks }: Run): string[] => {
    const clocks = columns(clockText(at, zone), clockText(at, chosenZone));
    const verdict = marks.map((mark) => MARK_LABELS[mark]).join(', ');
    const prefix = `${INDENT}${signOf(marks[0] ?? null, colors)} ${clocks}`;
    return hanging(prefix, INDENT.length + 2 + clocks.length, verdict).map((line) => line.trimEnd());
  };
  const [zoneName = '', ...overflow] = wrap(zone ?? '', CLOCK_WIDTH - 1);
  const cut = cutText(action, shown.length);
  return [
    colors.dim(`${INDENT}  ${columns(overflow.length > 0 ? 'Local time' : zoneName, chosenZone)}`.trimEnd()),
    ...shown.flatMap(row),
    ...(cut === null ? [] : [colors.dim(`${INDENT}  ${cut}`)]),
  ];
}

function label(text: string): string {
  return (INDENT + text).padEnd(LABEL_WIDTH);
}

/** Untrusted text as lines of at most `width` columns. */
function wrap(text: string, width: number): string[] {
  return wrapAnsi(printable(text), width, { hard: true }).split('\n');
}

/** Wraps text after a prefix that takes up `indent` columns. */
function hanging(prefix: string, indent: number, text: string): string[] {
  return wrap(text, WIDTH - indent).map((line, index) => (index === 0 ? prefix : ' '.repeat(indent)) + line);
}

export type Colors = TextStyle['colors'];

interface Glyph {
  readonly sign: string;
  readonly color: 'red' | 'yellow' | 'green';
  readonly meaning: string;
}

const RUN: Glyph = { sign: 'o', color: 'green', meaning: 'runs' };
const UNWANTED: Glyph = { sign: 'X', color: 'red', meaning: 'should not run' };
const GLYPHS: Record<Mark, Glyph> = {
  'past-lost-end': UNWANTED,
  'before-lost-start': UNWANTED,
  'off-cron': UNWANTED,
  'not-intended': UNWANTED,
  shifted: { sign: '~', color: 'red', meaning: 'shifted' },
  'will-fail': { sign: '!', color: 'red', meaning: 'will fail' },
  suspended: { sign: 's', color: 'yellow', meaning: 'suspended' },
  'other-sizes': { sign: '#', color: 'yellow', meaning: 'other sizes' },
  missed: { sign: '_', color: 'yellow', meaning: 'will not run' },
  'daylight-saving': { sign: '?', color: 'yellow', meaning: 'clock change' },
};

function signOf(mark: Mark | null, colors: Colors): string {
  const { sign, color } = mark === null ? RUN : GLYPHS[mark];
  return colors[color](sign);
}

/** The signs in use, each with its meaning. */
function legend(marks: ReadonlySet<Mark>): string[] {
  const glyphs = new Set([RUN, ...MARKS.filter((mark) => marks.has(mark)).map((mark) => GLYPHS[mark])]);
  return [...glyphs].map(({ sign, meaning }) => `${sign} ${meaning}`);
}

/** Day labels, each starting in the slot of its midnight. */
function axis(span: Span, zone: string): string {
  let line = '';
  for (const midnight of midnights(span, 7, zone)) {
    const slot = slotOf(span, midnight);
    if (slot >= line.length) line = `${line.padEnd(slot)}|${dayText(midnight, zone).slice(4)}`;
  }
  return line;
}

/** One character a slot, showing its most alarming run. */
function lane(span: Span, runs: readonly Pick<Run, 'at' | 'marks'>[], colors: Colors): string {
  const ranks = new Array<number>(SLOTS).fill(Infinity);
  for (const { at, marks } of runs) {
    const slot = slotOf(span, at);
    ranks[slot] = Math.min(
      ranks[slot] ?? Infinity,
      MARKS.length,
      ...marks.map((mark) => MARKS.indexOf(mark)),
    );
  }
  const cells = ranks.map((rank) => (rank === Infinity ? '.' : signOf(MARKS[rank] ?? null, colors)));
  return cells.join('').replace(/\.+/g, (dots) => colors.dim(dots));
}
