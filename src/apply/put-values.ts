import { SchedfixError } from '../model/errors.js';
import { MINUTE, toMillis } from '../model/instant.js';
import type { ActionKind } from '../model/resource.js';
import { withChanges, type ActionValues, type FieldChange, type Instant } from '../model/values.js';
import { nextOccurrence } from '../schedule/occurrences.js';

/** A run can be this late, and its start advances only once it has happened. */
const RUN_PENDING_FOR = 2 * MINUTE;

/** Whether a recurring group schedule's start is one that AWS chose, or one that it would refuse. */
export function isComputedStart(values: ActionValues, now: Instant): boolean {
  const { schedule, startTime } = values;
  if (schedule === null || startTime === null) return false;
  return startTime <= now || startTime === nextOccurrence('group-schedule', values, now);
}

/** Putting the action again now would move its start past a run that has yet to happen. */
export function checkNoRunPending(address: string, { startTime }: ActionValues, now: Instant): void {
  if (startTime === null || startTime > now || toMillis(now) - toMillis(startTime) > RUN_PENDING_FOR) return;
  throw new SchedfixError(
    'live-changed',
    `${address} is due to run right now, and a write could skip that run. Try again in two minutes.`,
  );
}

/** Everything to send in one Put: the live action, with the changes. */
export function putValues(
  kind: ActionKind,
  live: ActionValues,
  changes: readonly FieldChange[],
  now: Instant,
): ActionValues {
  const kept = kind === 'group-schedule' && isComputedStart(live, now) ? { ...live, startTime: null } : live;
  const values = withChanges(kept, changes);
  // AWS may keep a zone that is left out, so one is removed by naming UTC.
  const removesZone = values.timeZone === null && live.timeZone !== null;
  return removesZone ? { ...values, timeZone: kind === 'group-schedule' ? 'Etc/UTC' : 'UTC' } : values;
}
