// A run is undone only after the later runs that build on it.
import { undoCommand } from '../journal/advice.js';
import type { JournalRecord } from '../journal/records.js';
import type { PastRun } from '../journal/runs.js';
import { refKey } from '../look/aws.js';
import type { LookContext } from '../look/context.js';
import { cached, groupBy } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import type { AwsStep } from '../model/plan.js';
import { compareText } from '../model/text.js';
import { touches, type Field, type FieldChange, type FieldValues, type Instant } from '../model/values.js';
import { sameValue } from '../schedule/same-value.js';

const TIMING: readonly Field[] = ['schedule', 'timeZone', 'startTime'];

interface Written {
  readonly run: string;
  readonly at: string;
  readonly step: AwsStep;
}

/** The writes to AWS that no rollback has undone, by `refKey`. */
const indexes = new WeakMap<readonly PastRun[], ReadonlyMap<string, readonly Written[]>>();

function writesIn({ run, journals, progress }: PastRun): Written[] {
  const kept = new Set<JournalRecord>([...progress.values()].flatMap(({ writes }) => writes));
  return journals.flatMap(({ header, records }) =>
    records.flatMap((record) =>
      record.type === 'aws-write' && kept.has(record) ? { run, at: header.startedAt, step: record.step } : [],
    ),
  );
}

/** A pause that is over, or a start that was left to AWS, holds nothing in place. */
function stands({ field, to }: FieldChange, live: FieldValues, now: Instant): boolean {
  const isOver = field === 'startTime' && (to === null || String(to) <= now);
  return !isOver && sameValue(field, live[field] ?? null, to);
}

/** Throws if a later run has changed the resource's timing, or a field that `step` wrote, and AWS still shows it. */
export function checkNoLaterRun(
  { runs, options }: LookContext,
  { run }: PastRun,
  { ref, address, changes }: AwsStep,
  live: FieldValues,
  now: Instant,
): void {
  const index = cached(indexes, runs, () => groupBy(runs.flatMap(writesIn), ({ step }) => refKey(step.ref)));
  const writes = (index.get(refKey(ref)) ?? []).toSorted((a, b) => compareText(b.at, a.at));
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
