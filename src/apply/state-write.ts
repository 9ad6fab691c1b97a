import { formatExcerpts } from '../journal/excerpts.js';
import type { StateWrite } from '../journal/records.js';
import { SchedfixError, toProblem, type ErrorCode, type Problem } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import type { Location } from '../model/location.js';
import { rewriteState, type Excerpt, type Rewrite } from '../state/excerpts.js';
import { holds } from '../steps/patch-state/stored.js';
import { storeOf } from '../stores/registry.js';
import type { LockedState, Snapshot } from '../stores/store.js';
import { notesOnExport } from './pulumi/afterwards.js';
import type { Task } from './run.js';

/** A write that is checked and ready, though nothing has been stored yet. */
export interface Patch {
  readonly before: Snapshot;
  readonly bytes: Buffer;
  readonly record: Omit<StateWrite, 'source' | 'location' | 'backup' | 'excerpts'>;
  /** The records of the resources that it removes or restores. */
  readonly excerpts?: readonly Excerpt[];
}

export function preparePatch(before: Snapshot, rewrite: Rewrite, beforeHash = sha256(before.bytes)): Patch {
  const { edits, removed = [], restored = [] } = rewrite;
  const { bytes, undo, lineage, excerpts } = rewriteState(before.bytes, rewrite);
  return {
    before,
    bytes,
    excerpts,
    record: {
      type: 'state-write',
      lineage,
      edits,
      undo,
      ...(removed.length > 0 && { removed }),
      ...(restored.length > 0 && { restored: restored.map(({ address }) => address) }),
      beforeHash,
      afterHash: sha256(bytes),
    },
  };
}

export function reportPatch(task: Task, { record }: Patch): void {
  for (const edit of record.edits) task.changed('state', edit.address, [edit]);
}

/** After these errors, the write may still reach the store. */
const IN_DOUBT: readonly ErrorCode[] = ['aws-unreachable', 'tool-failed', 'verification-failed'];

/** Whether a `replace` that failed is sure to have stored nothing. */
async function storedNothing(
  location: Location,
  state: LockedState,
  { before, record }: Patch,
  { code }: Problem,
): Promise<boolean> {
  if (IN_DOUBT.includes(code)) return false;
  if (code === 'state-changed' && storeOf(location).promises.refusalIsFinal) return true;
  // In other stores, a first attempt may have landed without an answer, and someone else may have written on top of it.
  const { bytes } = await state.read();
  return bytes.equals(before.bytes) || (code === 'state-changed' && !holds(bytes, record));
}

/** Gives the backup's path, or `null` for an encrypted state, whose plain text must not reach the disk. */
export function backUp({ source, run }: Task, { before, record }: Patch): Promise<string | null> {
  return run.journal.backUpState(source, before, record.beforeHash);
}

/** Keeps the records of removed resources apart, since an encrypted state may have no backup to restore them from. */
export async function keepExcerpts(
  { source, run }: Task,
  { before, excerpts = [] }: Patch,
): Promise<Pick<StateWrite, 'excerpts'>> {
  if (excerpts.length === 0) return {};
  const [name, bytes] = [`${source}.removed`, formatExcerpts(excerpts)];
  const underKey = await run.journal.backUpState(name, { ...before, bytes });
  return { excerpts: underKey ?? (await run.journal.backUp(name, bytes)) };
}

function noteOnNoBackup({ versionId }: Snapshot): string {
  const version = versionId === undefined ? '' : ` S3 has the state as it was in the version ${versionId}.`;
  return `The state is under a KMS key, so no backup was kept: that takes a --data-dir in S3, in the key's region. A rollback needs none.${version}`;
}

/** Backs the state up, journals the patch, and only then stores it. Gives the bytes as they are stored. */
export async function writeState(
  task: Task,
  location: Location,
  state: LockedState,
  patch: Patch,
): Promise<Buffer> {
  const { source } = task;
  const { record, before } = patch;
  const backup = await backUp(task, patch);
  const kept = await keepExcerpts(task, patch);
  await task.announce({ ...record, ...kept, source, location, backup, versionId: before.versionId });
  if (before.kmsKey && backup === null) task.notes.push(noteOnNoBackup(before));
  await state.replace(patch.bytes).catch(async (error: unknown) => {
    const isVoid = await storedNothing(location, state, patch, toProblem(error)).catch(() => false);
    if (isVoid) await task.withdraw().catch(() => undefined);
    throw error;
  });

  const readBack = storeOf(location).promises.verbatim ? undefined : (await state.read()).bytes;
  if (readBack && !holds(readBack, record))
    throw new SchedfixError(
      'verification-failed',
      `${source} does not hold the patched values after the write. Check it, and undo the run with: schedfix rollback`,
    );
  reportPatch(task, patch);
  task.notes.push(...notesOnExport(location, before.bytes));
  return readBack ?? patch.bytes;
}
