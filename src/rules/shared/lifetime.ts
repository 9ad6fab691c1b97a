import { nextRun, runsOf, spanOfDays } from '../../forecast/runs.js';
import { HORIZON_DAYS } from '../../forecast/simulation.js';
import { creationTiming, effective, effectiveTiming } from '../../kinds/effective.js';
import { memo } from '../../model/collections.js';
import { DAY, HOUR, toInstant, toMillis } from '../../model/instant.js';
import type { ActionKind } from '../../model/resource.js';
import { liveValues, type Subject } from '../../model/subject.js';
import type { Instant, Timing } from '../../model/values.js';
import { ignoresWindow, parseExpression } from '../../schedule/expression.js';
import { nextOccurrence, whyNotEvaluated } from '../../schedule/occurrences.js';
import { findZone, timesAt } from '../../schedule/zone.js';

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

/** Whether a schedule has had its last run, after which AWS deletes it. */
export function hasDeletedItself({ kind, stored, live }: Subject<ActionKind>, now: Instant): boolean {
  return (
    stored?.deletesItself === true &&
    !stored.disabled &&
    live.status !== 'found' &&
    !mayRunAgain(kind, stored, now)
  );
}

/** Whether the action is gone from AWS. Without live values, an expired group schedule counts as gone. */
export function isGone(action: Subject<ActionKind>, now: Instant): boolean {
  if (action.live.status !== 'unknown') return action.live.status === 'missing';
  return action.kind === 'group-schedule' && expiry(action, now) !== null;
}

/** Whether a run may still come. An expression that cannot be evaluated may always run. */
export function mayRunAgain(kind: ActionKind, timing: Timing, now: Instant): boolean {
  if (timing.endTime !== null && timing.endTime <= now && !ignoresWindow(kind, timing)) return false;
  if (timing.schedule === null) return timing.startTime === null || timing.startTime > now;
  // A group schedule's expression names no year, and so cannot run out.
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

/** The end of the year that a forecast covers. */
export function horizonOf(now: Instant): Instant {
  return spanOfDays(now, HORIZON_DAYS).until;
}

/** An action's next run, if that is over a year away. */
export function dormantUntil(kind: ActionKind, timing: Timing, now: Instant): Instant | null {
  const expression = timing.schedule === null ? null : parseExpression(kind, timing.schedule);
  // A weekly cron runs within the year. That settles most actions without loading a zone's offsets.
  const isWeekly =
    expression?.type === 'cron' &&
    expression.years === null &&
    expression.months.length === 12 &&
    expression.days.type === 'listed' &&
    expression.days.dates === null;
  if (isWeekly && toMillis(timing.startTime ?? now) - toMillis(now) < (HORIZON_DAYS - 8) * DAY) return null;
  const next = nextRun(kind, timing, now);
  return next !== null && next > horizonOf(now) ? next : null;
}

/** Later than any run. */
export const FOR_EVER: Instant = '9999-12-31T23:59:59Z';

const lastRuns = memo<Instant | null>(4000);

/** An action's last run, be it past or ahead. `null` if it has none. Where runs cannot be listed, the end stands in. */
export function lastRun(kind: ActionKind, timing: Timing): Instant | null {
  const { schedule, startTime, endTime } = timing;
  if (schedule === null) return startTime;
  const expression = parseExpression(kind, schedule);
  const years = expression.type === 'cron' ? expression.years : null;
  const lastYear = expression.type === 'at' ? Number(expression.local.slice(0, 4)) : years?.at(-1);
  // A local year is over everywhere by 2 January.
  const runsOut =
    lastYear === undefined || lastYear >= 9999 ? FOR_EVER : toInstant(Date.UTC(lastYear + 1, 0, 2));
  const until = endTime !== null && endTime < runsOut ? endTime : runsOut;
  if (until === FOR_EVER || whyNotEvaluated(kind, timing) !== null) return until;
  const key = JSON.stringify([kind, schedule, timing.timeZone, startTime, until]);
  return lastRuns(key, () => lastRunUpTo(kind, timing, until));
}

/** Looking back in widening steps keeps a frequent action cheap, and still finds one on a leap day. */
function lastRunUpTo(kind: ActionKind, timing: Timing, until: Instant): Instant | null {
  for (const days of [3, 40, 400, 3000]) {
    const last = [...runsOf(kind, timing, { from: spanOfDays(until, -days).until, until })].at(-1);
    if (last) return last.at;
  }
  return null;
}

/** No zone's clock is further behind UTC. */
const FURTHEST_WEST = 12 * HOUR;

/** The latest moment that a local time can stand for. */
function latestTime(local: string, zone: string | null | undefined): number {
  const digits = toMillis(`${local}Z`);
  const times = zone !== undefined && findZone(zone) ? timesAt(digits, zone ?? 'UTC') : [];
  return times.length > 0 ? Math.max(...times) : digits + FURTHEST_WEST;
}

/** The `at()` that the next apply sends, if its time has surely passed. */
export function passedOneOff(action: Subject<ActionKind>, now: Instant): string | undefined {
  const schedule = effective(action, 'schedule', null);
  const expression = schedule ? parseExpression(action.kind, schedule) : null;
  if (!schedule || expression?.type !== 'at') return undefined;
  return latestTime(expression.local, effective(action, 'timeZone', null)) <= toMillis(now)
    ? schedule
    : undefined;
}
