// A pause is a start that holds runs back.
import { startIsNextRun } from '../kinds/index.js';
import { DAY, MINUTE, SECOND, toInstant, toMillis } from '../model/instant.js';
import type { ActionKind } from '../model/resource.js';
import type { ActionValues, Instant } from '../model/values.js';
import { countOccurrences, isOccurrence, nextOccurrence } from './occurrences.js';

export function firstRunFrom(kind: ActionKind, values: ActionValues, at: Instant): Instant | null {
  return nextOccurrence(kind, values, toInstant(toMillis(at) - SECOND));
}

/**
 * The start that holds every run back until `run`. Where AWS does not say whether a start is itself a run, one
 * that is a minute early is right either way.
 */
export function startFor(kind: ActionKind, run: Instant): Instant {
  return startIsNextRun(kind) ? run : toInstant(toMillis(run) - MINUTE);
}

/** The time that an action is paused until, if it is. */
export function pausedUntil(kind: ActionKind, values: ActionValues, now: Instant): Instant | null {
  const { startTime } = values;
  if (startTime === null || startTime <= (nextOccurrence(kind, values, now) ?? startTime)) return null;
  const run = startIsNextRun(kind) ? startTime : toInstant(toMillis(startTime) + MINUTE);
  if (isOccurrence(kind, values, run)) return run;
  // A start that is off the cron may be the author's own window, or a leftover from an earlier expression.
  // A leftover is late by one run or by under a day, so only a start that is further off counts as a pause.
  const isFarOff = toMillis(run) - toMillis(now) > DAY && (countOccurrences(kind, values, now, run) ?? 0) > 1;
  return startIsNextRun(kind) && isFarOff ? run : null;
}
