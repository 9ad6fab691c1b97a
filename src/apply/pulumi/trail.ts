// What the journal hears of the writes that Pulumi makes, so that a rollback undoes them and a later attempt resumes.
import { sha256 } from '../../model/hash.js';
import type { StateEntry } from '../../model/plan.js';
import type { StateEdit } from '../../model/state.js';
import { readState } from '../../state/read.js';
import { cutOffRefreshes, lastSettled } from '../journal/history.js';
import type { PulumiWrite } from '../journal/records.js';
import type { Task } from '../run.js';
import { checkUnchanged } from '../state-entry.js';
import { resourcesIn, storedIn } from '../stored.js';
import { agreeApartFrom, restoreInputs } from './deployment.js';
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

/**
 * Refuses a stack that anyone but this run has changed since the plan. Gives the export that holds the true inputs:
 * the stack itself, unless an attempt was cut off between its refresh and its update.
 */
export async function checkPin({ run, source }: Task, entry: StateEntry, stack: Buffer): Promise<Buffer> {
  const writes = run.progress.get(source)?.writes ?? [];
  const settled = lastSettled(writes);
  const cutOff = cutOffRefreshes(writes)[0] ?? settled;
  if (cutOff?.type === 'pulumi-write') {
    const [before, resources] = [await run.folder.read(run.id, cutOff.backup), resourcesIn(stack)];
    const isWhole = cutOff.urns.every((urn) => resources.has(urn));
    if (isWhole && agreeApartFrom(before, stack, cutOff.urns))
      return cutOff.operation === 'refresh' ? before : stack;
  }
  checkUnchanged(
    settled?.type === 'pulumi-outcome' ? { ...entry, hash: settled.hash } : entry,
    sha256(stack),
  );
  return stack;
}

/**
 * Gives the resources of a refresh that was cut off their inputs back. One that is `refused`, or has an output
 * that `undo` does not account for, has been deployed since, and keeps the inputs of that update.
 */
export async function undoRefresh(
  { run }: Task,
  { urns, backup }: PulumiWrite,
  stack: Buffer,
  undo: readonly StateEdit[],
  refused: readonly string[],
): Promise<Buffer> {
  const before = await run.folder.read(run.id, backup);
  const [then, now] = [resourcesIn(before), resourcesIn(stack)];
  const isAsLeft = (urn: string): boolean =>
    !refused.includes(urn) &&
    differences(storedIn(then, urn), storedIn(now, urn)).every(({ field }) =>
      undo.some((edit) => edit.address === urn && edit.field === field),
    );
  return restoreInputs(stack, before, urns.filter(isAsLeft));
}
