import { countRuns, runsOf, secondBefore } from '../forecast/runs.js';
import { erasedByPut, windowOf } from '../kinds/index.js';
import type { ActionKind } from '../model/resource.js';
import { compareText } from '../model/text.js';
import { SIZE_FIELDS, type Instant } from '../model/values.js';
import { isOccurrence, type Occurrence } from '../schedule/occurrences.js';
import { sameValue } from '../schedule/same-value.js';
import { sameZone } from '../schedule/zone.js';
import { slotEnds } from './slots.js';
import { MARKS, type ActionRuns, type Mark, type Run, type Side, type Span } from './types.js';

/** All that decides an action's runs and their marks. */
export interface RunSides {
  readonly kind: ActionKind;
  readonly intended: Side;
  readonly live: Side | 'missing' | 'unknown';
  /** A scanned state manages the action. If none does, another state may, so its runs are not marked as unwanted. */
  readonly isManaged: boolean;
  readonly suspended: boolean;
  /** The minutes in which its run fails, as `minuteOf` gives them. */
  readonly failing: readonly string[];
}

export function minuteOf(at: Instant): string {
  return at.slice(0, 16);
}

/** Compares the intended runs with the live ones. If either side has more than `limit` runs, both are sampled. */
export function compareRuns(comparison: RunSides, span: Span, limit: number): ActionRuns {
  const { kind, intended, live } = comparison;
  const sides = typeof live === 'string' ? [intended] : [intended, live];
  const sampled = sides.some(({ runCount }) => (runCount ?? 0) > limit);
  const pieces = sampled ? samplingPieces(span, sides) : [];

  const list = (side: Side): Map<Instant, Occurrence> | null => {
    if (side.runCount === null) return null;
    const runs = sampled
      ? pieces.flatMap((piece) => firstOf(runsOf(kind, side, piece)))
      : runsOf(kind, side, span);
    return new Map(Array.from(runs, (run) => [run.at, run]));
  };
  const intendedRuns = list(intended);
  const unlisted = live === 'missing' ? new Map<Instant, Occurrence>() : null;
  const liveRuns = typeof live === 'string' ? unlisted : list(live);

  const has = (side: Side | string, listed: Map<Instant, Occurrence> | null, at: Instant): boolean | null => {
    if (!listed) return null;
    if (listed.has(at)) return true;
    return (
      sampled && typeof side !== 'string' && countRuns(kind, side, { from: secondBefore(at), until: at }) > 0
    );
  };
  const failing = new Set(comparison.failing);
  const runs = [...new Map([...(intendedRuns ?? []), ...(liveRuns ?? [])]).values()]
    .sort((a, b) => compareText(a.at, b.at))
    .map(({ at, uncertain }): Run => {
      const run = { at, intended: has(intended, intendedRuns, at), live: has(live, liveRuns, at) };
      return { ...run, marks: marksOf(comparison, run, { uncertain, fails: failing.has(minuteOf(at)) }) };
    });

  const totals = MARKS.flatMap((mark) => {
    const listed = runs.filter(({ marks }) => marks.includes(mark)).length;
    // The forecast finds failures that a sample misses.
    const isFound = listed > 0 || (mark === 'will-fail' && failing.size > 0);
    return !isFound ? [] : [{ mark, count: sampled ? exactCount(comparison, mark, span) : listed }];
  });
  return { runs, sampled, totals };
}

/** The slots, also cut at the edges of each window, so that a sample shows where a fault begins. */
function samplingPieces(span: Span, sides: readonly Side[]): Span[] {
  const edges = sides
    .flatMap(({ startTime, endTime }) => [startTime && secondBefore(startTime), endTime])
    .filter((edge): edge is Instant => edge !== null && edge > span.from && edge < span.until);
  const ends = [...new Set([...slotEnds(span), ...edges])].sort(compareText);
  return ends.map((until, index) => ({ from: ends[index - 1] ?? span.from, until }));
}

function firstOf<T>([first]: Iterable<T>): T[] {
  return first === undefined ? [] : [first];
}

function marksOf(
  comparison: RunSides,
  run: Omit<Run, 'marks'>,
  { uncertain, fails }: { uncertain: boolean; fails: boolean },
): Mark[] {
  const { intended, live, isManaged, suspended } = comparison;
  const marks: Mark[] = [];
  if (run.live === false) marks.push('missed');
  else {
    const compared = isManaged && run.live && typeof live !== 'string';
    if (compared && run.intended === false) marks.push(whyUnwanted(comparison, live, run.at));
    if (fails) marks.push('will-fail');
    if (suspended) marks.push('suspended');
    if (compared && run.intended && SIZE_FIELDS.some((field) => intended[field] !== live[field])) {
      marks.push('other-sizes');
    }
  }
  return uncertain && !marks.includes('daylight-saving') ? [...marks, 'daylight-saving'] : marks;
}

function whyUnwanted({ kind, intended }: RunSides, live: Side, at: Instant): Mark {
  if (live.endTime === null && intended.endTime !== null && at > intended.endTime) return 'past-lost-end';
  const hasLostStart = erasedByPut(kind).includes('startTime') && live.startTime === null;
  if (hasLostStart && intended.startTime !== null && at < intended.startTime) return 'before-lost-start';
  if (at === windowOf(kind).runAtStart(live) && live.schedule !== null) {
    const onCron = isOccurrence(kind, live, at);
    // Near a clock change, this may be just where AWS puts the intended run.
    if (!onCron) return onCron === null ? 'daylight-saving' : 'off-cron';
  }
  const lostZone = sameZone(live.timeZone, null) && !sameZone(intended.timeZone, null);
  return lostZone && live.schedule !== null && sameValue('schedule', live.schedule, intended.schedule)
    ? 'shifted'
    : 'not-intended';
}

/** How many runs carry a mark, where that can be counted without listing them. */
function exactCount({ kind, intended, live, failing }: RunSides, mark: Mark, span: Span): number | null {
  const running = typeof live === 'string' ? intended : live;
  const { startTime, endTime } = intended;
  if (mark === 'will-fail') return failing.length;
  if (mark === 'suspended') return running.runCount;
  if (mark === 'off-cron') return 1;
  if (mark === 'missed' && live === 'missing') return intended.runCount;
  if (mark === 'past-lost-end' && endTime !== null) {
    return countRuns(kind, running, { ...span, from: endTime > span.from ? endTime : span.from });
  }
  if (mark === 'before-lost-start' && startTime !== null) {
    return countRuns(kind, running, {
      ...span,
      until: startTime > span.until ? span.until : secondBefore(startTime),
    });
  }
  return null;
}
