import { creationTiming, effectiveTiming, type Timing } from '../../kinds/effective.js';
import type { ActionKind } from '../../model/resource.js';
import { liveValues, type Subject } from '../../model/subject.js';
import type { Instant } from '../../model/values.js';
import { parseExpression } from '../../schedule/expression.js';
import { nextOccurrence, whyNotEvaluated } from '../../schedule/occurrences.js';

interface Expiry {
  readonly field: 'startTime' | 'endTime';
  readonly at: Instant;
}

/** The passed time at which AWS deletes a group schedule: its end, or its single run. */
export function expiryOf(timing: Timing, now: Instant): Expiry | null {
  const field = timing.schedule === null ? 'startTime' : 'endTime';
  const at = timing[field];
  return at !== null && at <= now ? { field, at } : null;
}

/** Whether the next apply updates a group schedule that was not found in AWS, rather than create it. */
export function awaitsUpdate({ planned, live, stored }: Subject<'group-schedule'>, now: Instant): boolean {
  if (planned) return planned === 'update';
  return live.status === 'unknown' && stored !== null && expiryOf(stored, now) === null;
}

/** The passed time that the next apply would send for a group schedule. `null` if it was found in AWS. */
export function expiry(schedule: Subject<'group-schedule'>, now: Instant): Expiry | null {
  if (schedule.live.status === 'found') return null;
  // A computed recurrence is no proof of a one-off.
  if (!schedule.stored && schedule.declared.schedule === undefined) return null;
  return expiryOf(awaitsUpdate(schedule, now) ? effectiveTiming(schedule) : creationTiming(schedule), now);
}

/** Whether AWS lacks the action. With no live value, the clock says. */
export function isGone(action: Subject<ActionKind>, now: Instant): boolean {
  if (action.live.status !== 'unknown') return action.live.status === 'missing';
  return action.kind === 'group-schedule' && expiry(action, now) !== null;
}

/** Whether a run may still come. An expression that cannot be evaluated may always run. */
export function mayRunAgain(kind: ActionKind, timing: Timing, now: Instant): boolean {
  if (timing.endTime !== null && timing.endTime <= now) return false;
  if (timing.schedule === null) return timing.startTime === null || timing.startTime > now;
  // Only a target action's expression can name a year, and so run out.
  if (kind === 'group-schedule' || parseExpression(kind, timing.schedule).type === 'rate') return true;
  return nextOccurrence(kind, timing, now) !== null || whyNotEvaluated(kind, timing) !== null;
}

/** Whether a run may come between `now` and `time`. */
export function mayRunBefore(kind: ActionKind, timing: Timing, now: Instant, time: Instant): boolean {
  const next = nextOccurrence(kind, timing, now);
  return next === null ? whyNotEvaluated(kind, timing) !== null : next < time;
}

/** Whether the action will resize anything again, as it stands in AWS or as it is about to be applied. */
export function isActive(action: Subject<ActionKind>, now: Instant): boolean {
  if (isGone(action, now)) return false;
  const live = liveValues(action.live);
  // With no live value, a group schedule that has not expired is in AWS or is about to be created.
  if (!live && action.kind === 'group-schedule') return true;
  return mayRunAgain(action.kind, live ?? effectiveTiming(action), now);
}
