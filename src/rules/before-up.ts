// What `before-up` looks for: stored start times that a stack's next update would send though the program never set them, and
// migrations that the update would undo.
import type { Intent } from '../change/intent.js';
import { hasSecretTiming, isIgnored, sendsStoredStart } from '../kinds/effective.js';
import { isAction } from '../kinds/index.js';
import { unique } from '../model/collections.js';
import type { Repair, RuleId } from '../model/finding.js';
import type { Previewed } from '../model/pulumi-stack.js';
import type { AppliedChange } from '../model/applied.js';
import type { Subject } from '../model/subject.js';
import { listOf } from '../model/text.js';
import type { Instant } from '../model/values.js';
import { isOccurrence } from '../schedule/occurrences.js';
import { owedChanges, unconfirmedChanges } from '../schedule/owed.js';
import { sameValue } from '../schedule/same-value.js';
import { firstRunFrom, isComputedStart, isRetimed, pausedUntil } from '../schedule/start.js';
import { byHand } from './shared/edit.js';
import { clearStoredStart, recurs } from './shared/start.js';

type Schedule = Subject<'group-schedule'>;

function storedStart(subject: Subject): Instant | null {
  const isSent =
    subject.kind === 'group-schedule' &&
    !subject.isCloudControl &&
    recurs(subject) &&
    sendsStoredStart(subject);
  return isSent ? (subject.stored?.startTime ?? null) : null;
}

/** Whether a group schedule's stored start lies ahead and is not its next run, as after a pause. Only a preview shows if that start fits the program's recurrence. */
function keepsStart(subject: Subject, now: Instant): boolean {
  const start = storedStart(subject);
  if (subject.kind !== 'group-schedule' || !subject.stored || start === null || start <= now) return false;
  return !isComputedStart(subject.kind, subject.stored, now);
}

/** A migration's changes that no update has deployed from the program. Only a preview shows whether the program has those values by now. */
function undeployed(subject: Subject, now: Instant): AppliedChange[] {
  return isAction(subject) ? [...owedChanges(subject, now), ...unconfirmedChanges(subject, now)] : [];
}

export function needsPreview(subject: Subject, now: Instant): boolean {
  return keepsStart(subject, now) || undeployed(subject, now).length > 0;
}

function intent(subject: Subject, rule: RuleId, repair: Repair, reason?: string): Intent {
  const obstacles = reason === undefined ? [] : [{ reason, flag: null }];
  return { ...repair, subject, rule, obstacles, guards: [], copiesLive: false };
}

function unchecked(schedule: Schedule, start: Instant, cause: string): Intent {
  const summary = `Keep the start, ${start}, on a run of the recurrence that the update sends.`;
  const reason = `${cause} If the program has a new recurrence or zone, that start will be a run at the old hour: give the schedule a startTime that fits.`;
  return intent(schedule, 'off-cron-start', { target: 'state', summary, changes: [] }, reason);
}

/** A start time is itself a run, so a start that is kept must match the recurrence that the update sends with it. */
function fitStart(schedule: Schedule, start: Instant, update: Previewed, now: Instant): Intent | null {
  const { kind, stored } = schedule;
  if (typeof update === 'string') return unchecked(schedule, start, update);
  if (!update || !stored) return null;
  const { values, changed } = update;
  const isDeclared = values.has('startTime') && values.get('startTime') !== null;
  if (isDeclared && !isIgnored(schedule, 'startTime')) return null;

  const timing = ['schedule', 'timeZone'] as const;
  if (
    hasSecretTiming(schedule) ||
    timing.some((field) => values.has(field) && values.get(field) === undefined)
  )
    return timing.some((field) => changed.includes(field))
      ? unchecked(schedule, start, 'The recurrence or the zone is secret, or not known before the update.')
      : null;
  // The provider sends the stored value of what the program omits.
  const sentOf = (field: 'schedule' | 'timeZone' | 'endTime'): string | null =>
    values.get(field)?.toString() ?? stored[field];
  const sent = { ...stored, schedule: sentOf('schedule'), timeZone: sentOf('timeZone') };
  if (isOccurrence(kind, sent, start) || (isDeclared && !isRetimed(stored, sent))) return null;
  if (!pausedUntil(kind, stored, now)) return intent(schedule, 'off-cron-start', clearStoredStart(start));

  const [run, end] = [firstRunFrom(kind, sent, start), sentOf('endTime')];
  if (run === start) return null;
  if (run === null || (end !== null && run >= end))
    return unchecked(schedule, start, `No run of "${String(sent.schedule)}" is known after the pause.`);
  const summary = `The schedule is paused until ${start}, which is no run of the program's "${String(sent.schedule)}" in ${sent.timeZone ?? 'UTC'}. The pause now ends at the first run after that, ${run}.`;
  const changes = [{ field: 'startTime', from: start, to: run }] as const;
  return intent(schedule, 'off-cron-start', { target: 'state', summary, changes, notes: [summary] });
}

/**
 * Clears a stored start that AWS computed, even one that is still ahead: it may pass during the update, and beside
 * a new recurrence it is a run of its own. A pause is kept.
 */
function startIntent(subject: Subject, update: Previewed, now: Instant): Intent | null {
  const start = storedStart(subject);
  if (subject.kind !== 'group-schedule' || start === null) return null;
  if (keepsStart(subject, now)) return fitStart(subject, start, update, now);
  return intent(subject, start <= now ? 'stale-start-time' : 'start-will-go-stale', clearStoredStart(start));
}

/** Objects to an update that would undo a migration. A value that is neither the old nor the migrated one is taken as deliberate. */
function owedIntent(subject: Subject, update: Previewed, now: Instant): Intent | null {
  const changes = undeployed(subject, now).filter(({ field, from }) => {
    if (typeof update === 'string') return true;
    if (!update?.changed.includes(field)) return false;
    const sent = update.values.get(field);
    return sent === undefined || sameValue(field, sent, from);
  });
  if (changes.length === 0) return null;
  const runs = listOf(unique(changes.map(({ run }) => run)));
  const harm =
    typeof update === 'string'
      ? `${update} Without that edit, the update undoes the run ${runs}.`
      : `The update would undo the run ${runs}.`;
  const repair: Repair = {
    target: 'configuration',
    summary: `In the program, ${byHand(subject, changes)}.`,
    changes: changes.map(({ field, from, to }) => ({ field, from, to })),
  };
  return intent(subject, 'owed-edit', repair, `${harm} Make the edit first, or roll the run back.`);
}

/** `update` matters only where `needsPreview`. */
export function intentsBeforeUp(subject: Subject, update: Previewed, now: Instant): Intent[] {
  return [startIntent(subject, update, now), owedIntent(subject, update, now)].filter((one) => one !== null);
}
