import { isIgnored } from '../../model/effective.js';
import type { Repair } from '../../model/finding.js';
import { declaredValue } from '../../model/resource.js';
import type { Subject } from '../../model/subject.js';
import type { Instant } from '../../model/values.js';

/** The start that a group schedule's configuration sends on every apply, if it is known to send one. */
export function declaredStart(schedule: Subject<'group-schedule'>): Instant | null {
  return isIgnored(schedule, 'startTime') ? null : declaredValue(schedule.declared, 'startTime');
}

/** Whether an update sends the start in state, for want of one from the configuration. */
export function sendsStoredStart(schedule: Subject<'group-schedule'>): boolean {
  if (isIgnored(schedule, 'startTime')) return true;
  return declaredStart(schedule) === null && !schedule.fromClock?.includes('startTime');
}

export function isPinned(schedule: Subject<'group-schedule'>, now: Instant): boolean {
  const start = declaredStart(schedule);
  return start !== null && start <= now;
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
