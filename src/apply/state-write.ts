import { readFile } from 'node:fs/promises';
import { SchedfixError, toProblem, type ErrorCode, type Problem } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import type { Location } from '../model/location.js';
import type { Resource } from '../model/resource.js';
import type { State, StateEdit } from '../model/state.js';
import type { AnyValues, Field, Value } from '../model/values.js';
import { sameValue } from '../schedule/same-value.js';
import { patchState } from '../state/patch.js';
import { readState } from '../state/read.js';
import { fileError, isMissing } from '../stores/refusals.js';
import type { LockedState, Snapshot } from '../stores/store.js';
import type { StateWrite } from './journal/records.js';
import type { Task } from './run.js';

/** A state's resources by address. */
export type Resources = ReadonlyMap<string, Resource>;

export function byAddress({ resources }: State): Resources {
  return new Map(resources.map((resource) => [resource.address, resource]));
}

/** `undefined` where the state has no such resource. */
export function storedValue(resources: Resources, address: string, field: Field): Value | undefined {
  const stored: Partial<AnyValues> | null | undefined = resources.get(address)?.stored;
  return stored?.[field];
}

function holds(bytes: Buffer, edits: readonly StateEdit[]): boolean {
  const resources = byAddress(readState(bytes));
  return edits.every(({ address, field, to }) => {
    const value = storedValue(resources, address, field);
    return value !== undefined && sameValue(field, value, to);
  });
}

/** A write that is checked and ready, though nothing has been stored yet. */
export interface Patch {
  readonly before: Snapshot;
  readonly bytes: Buffer;
  readonly record: Omit<StateWrite, 'source' | 'location' | 'backup'>;
}

export function preparePatch(
  before: Snapshot,
  edits: readonly StateEdit[],
  beforeHash = sha256(before.bytes),
): Patch {
  const { bytes, undo, lineage } = patchState(before.bytes, edits);
  return {
    before,
    bytes,
    record: { type: 'state-write', lineage, edits, undo, beforeHash, afterHash: sha256(bytes) },
  };
}

export function reportPatch(task: Task, { record }: Patch): void {
  for (const edit of record.edits) task.changed('state', edit.address, [edit]);
}

/** After these, a write may yet reach the store. */
const IN_DOUBT: readonly ErrorCode[] = ['aws-unreachable', 'tool-failed', 'verification-failed'];

/** Whether a `replace` that failed is sure to have stored nothing. */
async function storedNothing(
  location: Location,
  state: LockedState,
  { before, record }: Patch,
  { code }: Problem,
): Promise<boolean> {
  if (IN_DOUBT.includes(code)) return false;
  // In S3, a rival may have built on an attempt of ours whose answer was lost.
  if (code === 'state-changed' && location.type !== 's3') return true;
  const { bytes } = await state.read();
  return bytes.equals(before.bytes) || (code === 'state-changed' && !holds(bytes, record.edits));
}

/** Backs the state up, journals the patch, and only then stores it. */
export async function writeState(
  task: Task,
  location: Location,
  state: LockedState,
  patch: Patch,
): Promise<void> {
  const { source, run } = task;
  const { before, record } = patch;
  const backup = before.encrypted ? null : await run.journal.backUp(source, before.bytes, record.beforeHash);
  await task.announce({ ...record, source, location, backup });
  await state.replace(patch.bytes).catch(async (error: unknown) => {
    const isVoid = await storedNothing(location, state, patch, toProblem(error)).catch(() => false);
    if (isVoid) await task.withdraw().catch(() => undefined);
    throw error;
  });

  // A tool's CLI rewrites what it is given, so only reading it back shows what was stored.
  if ('dir' in location && !holds((await state.read()).bytes, record.edits))
    throw new SchedfixError(
      'verification-failed',
      `${source} does not hold the patched values after the write. Check it, and undo the run with: schedfix rollback`,
    );
  reportPatch(task, patch);
}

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
  const older = await readFile(folder.runPath(id, write.backup)).catch((cause: unknown) => {
    if (!isMissing(cause)) throw fileError(`The backup ${write.backup}`, 'read', cause);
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

export interface Recovered {
  readonly snapshot: Snapshot;
  readonly hash: string;
  /** A write that an earlier process never confirmed did reach the store. */
  readonly landed: boolean;
}

/** Reads a locked state, first clearing up after a write that an earlier process left unfinished. */
export async function readRecovered(task: Task, state: LockedState): Promise<Recovered> {
  const snapshot = await state.read();
  const hash = sha256(snapshot.bytes);
  const write = task.run.progress.get(task.source)?.unfinished;
  if (!write) return { snapshot, hash, landed: false };

  // Only a digest that our own write left behind is ours to mend.
  if (hash === write.beforeHash) return { snapshot, hash, landed: false };
  if (hash === write.afterHash) {
    await state.settle();
    return { snapshot, hash, landed: true };
  }
  if (await mendTornWrite(task, state, snapshot.bytes, write)) {
    return { snapshot: await state.read(), hash: write.beforeHash, landed: false };
  }
  return { snapshot, hash, landed: holds(snapshot.bytes, write.edits) };
}
