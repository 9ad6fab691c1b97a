// An action's start time: how AWS treats it in a write, and how it is used to pause the action.
import { windowOf } from '../kinds/index.js';
import { DAY, MINUTE, SECOND, toInstant, toMillis } from '../model/instant.js';
import type { ActionKind } from '../model/resource.js';
import {
  ACTION_FIELDS,
  withChanges,
  type ActionField,
  type ActionValues,
  type FieldChange,
  type Instant,
} from '../model/values.js';
import { isRate } from './expression.js';
import { isOccurrence, nextOccurrence } from './occurrences.js';
import { sameValue } from './same-value.js';
import { sameZone } from './zone.js';

/** Whether a recurring action's start time is not worth sending back: it is the next run, which AWS computes, or it has passed. */
export function isComputedStart(kind: ActionKind, values: ActionValues, now: Instant): boolean {
  const run = windowOf(kind).runAtStart(values);
  if (values.schedule === null || run === null) return false;
  return run <= now || run === nextOccurrence(kind, values, now);
}

/** What a write of `changes` to a live action sends. A start that AWS computed is left out, so AWS computes it afresh. */
export function afterPut(
  kind: ActionKind,
  live: ActionValues,
  changes: readonly FieldChange[],
  now: Instant,
): ActionValues {
  return withChanges(isComputedStart(kind, live, now) ? { ...live, startTime: null } : live, changes);
}

/**
 * Drops a start time that has passed, where AWS may refuse it. A `rate()` starts at its
 * next run instead, and so keeps its rhythm.
 */
export function sendable(kind: ActionKind, values: ActionValues, now: Instant): ActionValues {
  if (!windowOf(kind).refusesPassedStart || values.startTime === null || values.startTime > now)
    return values;
  return { ...values, startTime: isRate(kind, values) ? nextOccurrence(kind, values, now) : null };
}

/** The values that AWS will hold after a Put of `sent`: a group schedule that is sent no start gets its next run. */
export function landed(kind: ActionKind, sent: ActionValues, now: Instant): ActionValues {
  const startTime = sent.startTime ?? windowOf(kind).defaultStart(() => nextOccurrence(kind, sent, now));
  return { ...sent, startTime };
}

/** The changes that a write needs to give a live action these values. */
export function changesTo(
  kind: ActionKind,
  live: ActionValues,
  values: ActionValues,
  now: Instant,
): FieldChange[] {
  const unchanged = afterPut(kind, live, [], now);
  const isSame = (field: ActionField): boolean =>
    sameValue(field, unchanged[field], values[field]) ||
    (values[field] !== null && values[field] === live[field]);
  return ACTION_FIELDS.filter((field) => !isSame(field)).map((field) => ({
    field,
    from: live[field],
    to: values[field],
  }));
}

export function firstRunFrom(kind: ActionKind, values: ActionValues, at: Instant): Instant | null {
  return nextOccurrence(kind, values, toInstant(toMillis(at) - SECOND));
}

/** The time that an action is paused until, if it is. */
export function pausedUntil(kind: ActionKind, values: ActionValues, now: Instant): Instant | null {
  const { startTime } = values;
  const next = startTime !== null && startTime > now && nextOccurrence(kind, values, now);
  if (!next || startTime <= next) return null;
  const run = windowOf(kind).runHeldFor(startTime);
  if (isOccurrence(kind, values, run)) return run;
  // A start that is off the cron may be the author's own window, or a leftover from an earlier expression.
  // A leftover is late by one run or by under a day, so only a start that is further off counts as a pause.
  const second = nextOccurrence(kind, values, next);
  const isFarOff = toMillis(run) - toMillis(now) > DAY && second !== null && second <= run;
  return isFarOff ? windowOf(kind).runAtStart(values) : null;
}

export function isRetimed(old: ActionValues, fresh: ActionValues): boolean {
  return !sameValue('schedule', old.schedule, fresh.schedule) || !sameZone(old.timeZone, fresh.timeZone);
}

/**
 * Gives `fresh` a start that fits its expression and zone, since the start of `old` would be a run of its own.
 * A paused action stays paused, and its pause ends `shift` minutes later if all runs have moved by that. `null` where the run that ends the pause is not known.
 */
export function restarted(
  kind: ActionKind,
  old: ActionValues,
  fresh: ActionValues,
  now: Instant,
  shift = 0,
): ActionValues | null {
  if (!isRetimed(old, fresh)) return fresh;
  const until = pausedUntil(kind, old, now);
  const run = until && firstRunFrom(kind, fresh, toInstant(toMillis(until) + shift * MINUTE));
  if (run) return { ...fresh, startTime: windowOf(kind).startFor(run) };
  if (windowOf(kind).runAtStart(fresh) === null) return fresh;
  if (until) return null;
  return fresh.schedule === null ? fresh : { ...fresh, startTime: null };
}
