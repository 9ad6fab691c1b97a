import { declaredStart } from '../../kinds/effective.js';
import type { Repair } from '../../model/finding.js';
import type { Subject } from '../../model/subject.js';
import type { Instant } from '../../model/values.js';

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
