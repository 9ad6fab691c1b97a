import { sendsStoredStart } from '../kinds/effective.js';
import type { Subject } from '../model/subject.js';
import type { Instant } from '../model/values.js';
import type { Intent } from '../change/intent.js';
import { isComputedStart } from '../schedule/start.js';
import { clearStoredStart, recurs } from './shared/start.js';

/**
 * Clears a stored start that AWS computed, even one that is still ahead: it may pass during the update, and beside
 * a new recurrence it is a run of its own. A start that puts the schedule off beyond its next run is kept.
 */
export function intentsBeforeUp(subject: Subject, now: Instant): Intent[] {
  if (
    subject.kind !== 'group-schedule' ||
    subject.isCloudControl ||
    !recurs(subject) ||
    !sendsStoredStart(subject)
  )
    return [];
  const { stored } = subject;
  if (!stored?.startTime) return [];
  const hasPassed = stored.startTime <= now;
  if (!hasPassed && (stored.schedule === null || !isComputedStart(subject.kind, stored, now))) return [];
  const rule = hasPassed ? 'stale-start-time' : 'start-will-go-stale';
  return [
    { ...clearStoredStart(stored.startTime), subject, rule, obstacles: [], guards: [], copiesLive: false },
  ];
}
