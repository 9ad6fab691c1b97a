// Clearing up after a write of a state that an earlier process left unfinished.
import type { StateWrite } from '../journal/records.js';
import { toProblem } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import { patchState } from '../state/patch.js';
import type { LockedState, Snapshot } from '../stores/store.js';
import type { Task } from './run.js';
import { holds } from './stored.js';

/** Whether `bytes` are a patchwork of `older` and `newer`, as a write in place leaves when it is cut short. */
function isTorn(bytes: Buffer, older: Buffer, newer: Buffer): boolean {
  const shared = Math.min(older.length, newer.length);
  if (bytes.length < shared || bytes.length > Math.max(older.length, newer.length)) return false;
  // A file that has grown, or grown back, holds zeros until its end is written.
  return bytes.every((byte, at) => byte === newer[at] || byte === older[at] || (byte === 0 && at >= shared));
}

async function mendTornWrite(
  task: Task,
  state: LockedState,
  bytes: Buffer,
  write: StateWrite,
): Promise<boolean> {
  if (write.location.type !== 'file' || write.backup === null) return false;
  const { folder, id } = task.run;
  const older = await folder.read(id, write.backup).catch((error: unknown) => {
    if (toProblem(error).code !== 'not-found') throw error;
  });
  if (
    !older ||
    sha256(older) !== write.beforeHash ||
    !isTorn(bytes, older, patchState(older, write.edits).bytes)
  )
    return false;
  await state.replace(older);
  task.notes.push('A write had been cut short, so the state was first restored from its backup.');
  return true;
}

interface Recovered {
  readonly snapshot: Snapshot;
  readonly hash: string;
  /** A write that an earlier process never confirmed did reach the store. */
  readonly landed: boolean;
}

/** Reads a locked state, once it is whole and has the right digest. */
export async function readRecovered(task: Task, state: LockedState): Promise<Recovered> {
  const snapshot = await state.read();
  const hash = sha256(snapshot.bytes);
  const write = task.run.progress.get(task.source)?.unfinished;
  if (!write || hash === write.beforeHash) return { snapshot, hash, landed: false };
  if (hash === write.afterHash) {
    // Only a digest that our own write left behind is ours to mend.
    await state.settle();
    return { snapshot, hash, landed: true };
  }
  if (await mendTornWrite(task, state, snapshot.bytes, write)) {
    return { snapshot: await state.read(), hash: write.beforeHash, landed: false };
  }
  return { snapshot, hash, landed: holds(snapshot.bytes, write.edits) };
}
