// When an action runs: its expression, within its window.
import { windowOf } from '../kinds/index.js';
import { cached, memo } from '../model/collections.js';
import { DAY, MINUTE, SECOND, toInstant, toMillis } from '../model/instant.js';
import type { PauseWindow } from '../model/migration.js';
import type { ActionKind } from '../model/resource.js';
import type { Instant, Timing } from '../model/values.js';
import { ignoresWindow } from '../schedule/expression.js';
import {
  countOccurrences,
  nextOccurrence,
  occurrences,
  seriesOf,
  whyNotEvaluated,
  type Occurrence,
} from '../schedule/occurrences.js';
import type { Doubt } from './bounds.js';

export interface Span {
  /** Exclusive. */
  readonly from: Instant;
  /** Inclusive. */
  readonly until: Instant;
}

/** No action in AWS has `skips`: they are the pauses that later runs of a migration are to make. */
export type RunTiming = Timing & { readonly skips?: readonly PauseWindow[] };

/** A simulation goes through time in blocks of this length, counted from the epoch so that a fleet shares them. */
export const BLOCK = 28 * DAY;

const blocksByRecurrence = memo<Map<number, Int32Array>>(5000);

export function spanOfDays(from: Instant, days: number): Span {
  return { from, until: toInstant(toMillis(from) + days * DAY) };
}

export function secondBefore(at: Instant): Instant {
  return toInstant(toMillis(at) - SECOND);
}

/** Whether the action's start is its only run. */
export function runsOnlyAtStart(kind: ActionKind, timing: Timing): boolean {
  return timing.schedule === null && windowOf(kind).runAtStart(timing) !== null;
}

/** Why an action's runs cannot be listed, as a sentence; `null` if they can. */
export function whyRunsUnknown(kind: ActionKind, timing: Timing): string | null {
  return runsOnlyAtStart(kind, timing) ? null : whyNotEvaluated(kind, timing);
}

/** The part of a span in which the expression counts, and the start where that is itself a run. */
function narrow(kind: ActionKind, timing: Timing, span: Span): Span & { start: Instant | null } {
  const { startTime, endTime } = timing;
  if (ignoresWindow(kind, timing)) return { ...span, start: null };
  const until = endTime !== null && endTime < span.until ? endTime : span.until;
  if (startTime === null || startTime <= span.from) return { start: null, from: span.from, until };
  const run = windowOf(kind).runAtStart(timing);
  return { start: run !== null && run <= until ? run : null, from: run ?? secondBefore(startTime), until };
}

function skipping({ skips }: RunTiming, at: Instant): PauseWindow | undefined {
  return skips?.find(({ from, until }) => from <= at && at < until);
}

export function* runsOf(kind: ActionKind, timing: RunTiming, span: Span): Generator<Occurrence> {
  const { start, from, until } = narrow(kind, timing, span);
  if (start !== null && !skipping(timing, start)) yield { at: start, uncertain: false };
  if (from >= until) return;
  for (const run of occurrences(kind, timing, from, until) ?? []) if (!skipping(timing, run.at)) yield run;
}

export function countRuns(kind: ActionKind, timing: RunTiming, span: Span): number {
  if (timing.skips) return [...runsOf(kind, timing, span)].length;
  const { start, from, until } = narrow(kind, timing, span);
  return Number(start !== null) + (from < until ? (countOccurrences(kind, timing, from, until) ?? 0) : 0);
}

/** The first run after `now`, however far off. */
export function nextRun(kind: ActionKind, timing: RunTiming, now: Instant): Instant | null {
  const { start, from, until } = narrow(kind, timing, { from: now, until: '9999-12-31T23:59:59Z' });
  const next = start ?? nextOccurrence(kind, timing, from);
  if (next === null || next > until) return null;
  const skip = skipping(timing, next);
  return skip ? nextRun(kind, timing, secondBefore(skip.until)) : next;
}

/**
 * The first occurrence in each minute of a block, as seconds into the block. One in a clock change is stored as its
 * complement (`~seconds`), which is negative.
 */
function occurrencesIn(block: number, kind: ActionKind, timing: Timing): Int32Array {
  const found: number[] = [];
  let lastMinute = NaN;
  for (const { length, at, uncertain } of seriesOf(kind, timing, block - 1, block + BLOCK - 1)?.() ?? []) {
    for (let index = 0; index < length; index++) {
      const offset = at(index) - block;
      const minute = Math.floor(offset / MINUTE);
      if (minute !== lastMinute) found.push(uncertain ? ~(offset / SECOND) : offset / SECOND);
      lastMinute = minute;
    }
  }
  return Int32Array.from(found);
}

/** Calls `visit` for each run in the block that begins at `block`. Times are in milliseconds. */
export type RunReader = (block: number, visit: (time: number, doubt: Doubt | null) => void) => void;

/** A faster `runsOf` for simulations: it makes no string and no object for a run. It also gives a start time that may be a run. */
export function runReader(kind: ActionKind, timing: RunTiming, span: Span): RunReader {
  const { schedule, timeZone, startTime } = timing;
  const window = narrow(kind, timing, span);
  const [from, until] = [toMillis(window.from), toMillis(window.until)];
  const mayBeRun = window.start !== null || windowOf(kind).mayRunAtStart;
  const start = mayBeRun && startTime !== null && startTime > span.from ? toMillis(startTime) : Infinity;
  const anchor = schedule?.includes('rate') ? startTime : null;
  const blocks = blocksByRecurrence(JSON.stringify([kind, schedule, timeZone, anchor]), () => new Map());
  const read: RunReader = (block, visit) => {
    if (start >= block && start < block + BLOCK && start <= until)
      visit(start, window.start === null ? 'start' : null);
    if (until < block || from >= block + BLOCK) return;
    for (const seconds of cached(blocks, block, () => occurrencesIn(block, kind, timing))) {
      const time = block + (seconds < 0 ? ~seconds : seconds) * SECOND;
      if (time > from && time <= until) visit(time, seconds < 0 ? 'clock-change' : null);
    }
  };
  const skips = timing.skips?.map((skip) => [toMillis(skip.from), toMillis(skip.until)] as const);
  if (!skips) return read;
  return (block, visit) => {
    read(block, (time, doubt) => {
      if (skips.every(([first, end]) => time < first || time >= end)) visit(time, doubt);
    });
  };
}
