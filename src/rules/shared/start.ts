import { declaredStart, isIgnored } from '../../kinds/effective.js';
import type { Repair } from '../../model/finding.js';
import { MINUTE, toMillis } from '../../model/instant.js';
import { declaredValue } from '../../model/resource.js';
import type { Subject } from '../../model/subject.js';
import type { Instant } from '../../model/values.js';
import { ignoresWindow } from '../../schedule/expression.js';

export function isPinned(schedule: Subject<'group-schedule'>, now: Instant): boolean {
  const start = declaredStart(schedule);
  return start !== null && start <= now;
}

export function recurs({ stored, secret }: Subject<'group-schedule'>): boolean {
  return Boolean(stored?.schedule) || secret?.includes('schedule') === true;
}

export function clearStoredStart(start: Instant): Repair {
  return {
    target: 'state',
    summary: 'Clear the stored start, so that AWS computes the next one.',
    changes: [{ field: 'startTime', from: start, to: null }],
  };
}

export function dropLiveStart(start: Instant, optIn: string | undefined): Repair {
  return {
    target: 'aws',
    summary: 'Put the action again without a start, so that AWS moves it to the next run.',
    changes: [{ field: 'startTime', from: start, to: null }],
    optIn,
  };
}

/** EventBridge Scheduler accepts a start date this far back. */
const SCHEDULER_GRACE = 5 * MINUTE;
export const SCHEDULER_REFUSAL = 'The StartDate you specify cannot be earlier than 5 minutes ago';

export function isRefusedByScheduler(
  start: Instant | null | undefined,
  expression: string,
  now: Instant,
): start is Instant {
  return (
    typeof start === 'string' &&
    !ignoresWindow('scheduler-schedule', { schedule: expression }) &&
    toMillis(now) - toMillis(start) > SCHEDULER_GRACE
  );
}

/** Whether an update sends a stored start that the source does not give, as after a pause. */
export function isStartLeftBehind(schedule: Subject<'scheduler-schedule'>): boolean {
  const { declared, stored } = schedule;
  return (
    isIgnored(schedule, 'startTime') &&
    declared.startTime !== undefined &&
    declaredValue(declared, 'startTime') !== stored?.startTime
  );
}
