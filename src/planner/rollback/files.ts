// The entries that undo a run's edits.
import { withCuts } from '../../journal/excerpts.js';
import { effectiveRecords } from '../../journal/history.js';
import type { ConfigurationWrite, JournalRecord } from '../../journal/records.js';
import type { PastRun } from '../../journal/runs.js';
import type { Touched, Undoable } from '../../journal/undoable.js';
import { observe } from '../../look/aws.js';
import type { LookContext } from '../../look/context.js';
import { partsInAws } from '../../look/parts.js';
import type { ConfigurationEntry, EditStep, Entry } from '../../model/plan.js';
import { reversedEntry, stepsMadeIn } from '../../sources/edit.js';

export function editsIn(writes: readonly JournalRecord[], source: string): ConfigurationWrite[] {
  return writes
    .filter((write) => write.type === 'configuration-write')
    .filter((write) => write.source === source);
}

export async function reverseFile(
  { folder }: LookContext,
  { run }: PastRun,
  { source, planned }: Touched,
  writes: readonly ConfigurationWrite[],
): Promise<ConfigurationEntry> {
  return reversedEntry(
    source,
    await withCuts(folder, run, writes),
    planned?.type === 'configuration' ? planned : undefined,
  );
}

/** Whether a run has written one of the values that `undo` would take out. */
function hasMadeAgain({ progress }: PastRun, undo: ConfigurationEntry): boolean {
  const valuesOf = (steps: readonly EditStep[], side: 'from' | 'to'): string[] =>
    steps.flatMap(({ address, changes }) =>
      changes.map((change) => JSON.stringify([address, change.field, change[side]])),
    );
  const made = editsIn(progress.get(undo.source)?.writes ?? [], undo.source).flatMap(({ steps }) =>
    valuesOf(steps, 'to'),
  );
  return valuesOf(undo.steps, 'from').some((value) => made.includes(value));
}

/** Undoes the edits that this checkout still has, when the run was rolled back in another checkout or branch. */
export async function editsLeft(
  context: LookContext,
  { run }: Undoable,
  unit: readonly Touched[],
): Promise<Entry[]> {
  const applied = run.journals.filter(({ header }) => header.command === 'apply').flatMap(effectiveRecords);
  const left: ConfigurationEntry[] = [];
  for (const touched of unit) {
    const entry = await reverseFile(context, run, touched, editsIn(applied, touched.source));
    const steps = entry.steps.length > 0 ? await stepsMadeIn(entry, context.env.cwd) : [];
    if (steps.includes('unmade') && !steps.includes('changed')) left.push(entry);
  }
  if (left.length === 0) return [];
  // The same change may have been made again since, and then the edits are no longer this run's.
  const planned = unit.flatMap((touched) => touched.planned ?? []);
  const liveReads = await observe(context.env, planned);
  const isInAws = planned.some((entry) => partsInAws(entry, liveReads).some(({ is }) => is === 'made'));
  const later = context.runs.filter(({ appliedAt }) => appliedAt > run.appliedAt);
  const isRemade = left.some((entry) => later.some((other) => hasMadeAgain(other, entry)));
  return isInAws || isRemade ? [] : left;
}
