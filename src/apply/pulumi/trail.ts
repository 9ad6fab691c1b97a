// What the journal hears of the writes that Pulumi makes, so that a rollback undoes them and a later attempt resumes.
import { readFile } from 'node:fs/promises';
import { sha256 } from '../../model/hash.js';
import type { StateEntry } from '../../model/plan.js';
import type { StateEdit } from '../../model/state.js';
import { readState } from '../../state/read.js';
import { fileError } from '../../stores/refusals.js';
import type { StateWrite } from '../journal/records.js';
import type { Task } from '../run.js';
import { checkUnchanged } from '../state-entry.js';
import { agreeApartFrom } from './deployment.js';

/** Nobody can tell beforehand which bytes Pulumi will store. */
const UNKNOWN_HASH = '';

function noteOf({ source, location }: StateEntry, stack: Buffer, undo: readonly StateEdit[]): StateWrite {
  const [{ lineage }, hash] = [readState(stack), sha256(stack)];
  return {
    type: 'state-write',
    source,
    location,
    lineage,
    edits: [],
    undo,
    beforeHash: hash,
    afterHash: hash,
    backup: null,
  };
}

/** Backs the stack up, and announces a refresh or an update. `undo` reverses what it is expected to store. */
export async function announcePulumi(
  task: Task,
  entry: StateEntry,
  stack: Buffer,
  undo: readonly StateEdit[],
): Promise<void> {
  const backup = await task.run.journal.backUp(task.source, stack);
  await task.announce({ ...noteOf(entry, stack, undo), afterHash: UNKNOWN_HASH, backup });
}

/** Records how an attempt left the stack, even an interrupted one. It is the pin for the next attempt. */
export function recordOutcome(
  task: Task,
  entry: StateEntry,
  stack: Buffer,
  undo: readonly StateEdit[],
): Promise<void> {
  return task.run.journal.record(noteOf(entry, stack, undo));
}

/**
 * Refuses a stack that anyone but this run has changed since the plan. Gives the export that holds the true inputs:
 * the stack itself, unless a kill came between a refresh and the patch.
 */
export async function checkPin(
  task: Task,
  entry: StateEntry,
  stack: Buffer,
  urns: readonly string[],
): Promise<Buffer> {
  const { folder, id, progress } = task.run;
  const hash = sha256(stack);
  const writes = progress.get(task.source)?.writes.filter((write) => write.type === 'state-write') ?? [];
  const outcome = writes.findLastIndex(({ beforeHash, afterHash }) => beforeHash === afterHash);
  const cutOff = writes.slice(outcome + 1).find(({ afterHash }) => afterHash === UNKNOWN_HASH);

  if (cutOff?.backup) {
    const before = await readFile(folder.runPath(id, cutOff.backup)).catch((cause: unknown) => {
      throw fileError(`The backup ${String(cutOff.backup)}`, 'read', cause);
    });
    if (agreeApartFrom(before, stack, urns)) return before;
  }
  checkUnchanged({ ...entry, hash: writes[outcome]?.afterHash ?? entry.hash }, hash);
  return stack;
}
