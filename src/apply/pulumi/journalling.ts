// Journals the writes that Pulumi makes itself, so that a rollback undoes them and a later attempt resumes.
import { cutOffRefreshes, lastSettled, reverseEditsOf, type Progress } from '../../journal/history.js';
import type { PulumiWrite } from '../../journal/records.js';
import { isVolatile } from '../../kinds/index.js';
import { sha256 } from '../../model/hash.js';
import type { StateEntry } from '../../model/plan.js';
import type { StateEdit } from '../../model/state.js';
import type { FieldChange } from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';
import { readState } from '../../state/read.js';
import { checkUnchanged } from '../../steps/changed.js';
import { resourcesIn, storedIn } from '../../steps/patch-state/stored.js';
import type { Task } from '../run.js';
import { agreeApartFrom, restoreInputs } from './exported-stack.js';
import { differences } from './outputs.js';

/** Backs the stack up, and announces a refresh or an update. */
export async function announcePulumi(
  task: Task,
  { source, location }: StateEntry,
  stack: Buffer,
  write: Pick<PulumiWrite, 'operation' | 'urns' | 'undo'>,
): Promise<void> {
  const [{ lineage }, backup] = [readState(stack), await task.run.journal.backUp(source, stack)];
  await task.announce({ type: 'pulumi-write', source, location, lineage, ...write, backup });
}

export function recordOutcome(
  { run, source }: Task,
  stack: Buffer,
  undo: readonly StateEdit[],
): Promise<void> {
  return run.journal.record({ type: 'pulumi-outcome', source, hash: sha256(stack), undo });
}

type PulumiWrites = Progress['writes'];

/** The resources of an interrupted refresh, except those whose outputs show that someone has deployed them since. */
function asTheRunLeft(writes: PulumiWrites, { urns }: PulumiWrite, before: Buffer, stack: Buffer): string[] {
  const [then, now, undo] = [resourcesIn(before), resourcesIn(stack), reverseEditsOf(writes)];
  const isOurs = (urn: string, { field, to }: FieldChange): boolean =>
    isVolatile(now.get(urn), field) ||
    undo.some((edit) => edit.address === urn && edit.field === field && sameValue(field, edit.from, to));
  return urns.filter(
    (urn) =>
      now.has(urn) &&
      differences(storedIn(then, urn), storedIn(now, urn)).every((change) => isOurs(urn, change)),
  );
}

/**
 * Refuses a stack that anyone but this run has changed since the plan. Gives the export that holds the true inputs:
 * the stack itself, unless an attempt was cut off between its refresh and its update.
 */
export async function checkPin({ run, source }: Task, entry: StateEntry, stack: Buffer): Promise<Buffer> {
  const writes = run.progress.get(source)?.writes ?? [];
  const settled = lastSettled(writes);
  const cutOff = cutOffRefreshes(writes)[0] ?? settled;
  if (cutOff?.type === 'pulumi-write') {
    const before = await run.folder.read(run.id, cutOff.backup);
    if (agreeApartFrom(before, stack, cutOff.urns)) {
      if (cutOff.operation === 'update') return stack;
      if (asTheRunLeft(writes, cutOff, before, stack).length === cutOff.urns.length) return before;
    }
  }
  checkUnchanged(
    settled?.type === 'pulumi-outcome' ? { ...entry, hash: settled.hash } : entry,
    sha256(stack),
  );
  return stack;
}

/** `stack` with the inputs and errors that it had before a refresh that was cut off, if there was one. */
export async function withTrueInputs({ run }: Task, writes: PulumiWrites, stack: Buffer): Promise<Buffer> {
  const [refresh] = cutOffRefreshes(writes);
  if (!refresh) return stack;
  const before = await run.folder.read(run.id, refresh.backup);
  return restoreInputs(stack, before, asTheRunLeft(writes, refresh, before, stack));
}
