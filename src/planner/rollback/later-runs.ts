// A run is undone only after the later runs that build on it.
import { undoCommand } from '../../journal/advice.js';
import type { PastRun } from '../../journal/runs.js';
import type { LookContext } from '../../look/context.js';
import { SchedfixError } from '../../model/errors.js';
import type { AwsStep } from '../../model/plan.js';
import { touches, type Field, type FieldChange, type FieldValues, type Instant } from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';

const TIMING: readonly Field[] = ['schedule', 'timeZone', 'startTime'];

/** A pause that is over, or a start that was left to AWS, holds nothing in place. */
function stands({ field, to }: FieldChange, live: FieldValues, now: Instant): boolean {
  const isOver = field === 'startTime' && (to === null || String(to) <= now);
  return !isOver && sameValue(field, live[field] ?? null, to);
}

/** Throws if a later run has changed the resource's timing, or a field that `step` wrote, and AWS still shows it. */
export function checkNoLaterRun(
  { writesTo, options }: LookContext,
  { run }: PastRun,
  { ref, address, changes }: AwsStep,
  live: FieldValues,
  now: Instant,
): void {
  const writes = writesTo(ref).filter(({ isUndone }) => !isUndone);
  const own = writes.find((write) => write.run === run);
  for (const later of writes.filter(({ at }) => own && at > own.at)) {
    const change = later.step.changes.find(
      (one) => (TIMING.includes(one.field) || touches(changes, one.field)) && stands(one, live, now),
    );
    if (change)
      throw new SchedfixError(
        'live-changed',
        `The later run ${later.run} changed the ${change.field} of ${address}. Undo that run first: ${undoCommand(later.run, { ...options, shard: undefined, lockTable: undefined })}`,
      );
  }
}
