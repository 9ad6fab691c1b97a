import { stat, type FileHandle } from 'node:fs/promises';
import { SchedfixError } from '../../model/errors.js';
import { TORN_MARK } from '../../state/torn.js';
import { readWhole } from '../bytes.js';
import { fileError, isMissing, stateChanged } from '../refusals.js';
import type { LockedState } from '../store.js';

export interface OpenFile {
  readonly source: string;
  readonly path: string;
  readonly handle: FileHandle;
}

const CHUNK = 2 ** 20;

/** False once an editor or a checkout has put another file under the name. */
export async function isStillAtPath({ path, handle }: OpenFile): Promise<boolean> {
  const held = await handle.stat({ bigint: true });
  try {
    const named = await stat(path, { bigint: true });
    return named.dev === held.dev && named.ino === held.ino;
  } catch (error) {
    if (isMissing(error)) return false;
    throw error;
  }
}

/** Compares chunk by chunk, so that a large state is not in memory twice. */
async function holds(handle: FileHandle, expected: Buffer, start = 0): Promise<boolean> {
  const chunk = Buffer.allocUnsafe(Math.min(CHUNK, expected.length + 1));
  for (let position = start; ;) {
    const { bytesRead } = await handle.read(chunk, 0, chunk.length, position);
    if (bytesRead === 0) return position === expected.length;
    if (!chunk.subarray(0, bytesRead).equals(expected.subarray(position, position + bytesRead))) return false;
    position += bytesRead;
  }
}

async function writeRange(handle: FileHandle, bytes: Buffer, start: number, end: number): Promise<void> {
  for (let position = start; position < end;)
    position += (await handle.write(bytes, position, end - position, position)).bytesWritten;
}

/** Writes what lies past the old end first, so that a full disk shows before any old byte is lost. */
export async function overwrite(handle: FileHandle, bytes: Buffer, start = 0): Promise<void> {
  const overlap = Math.min((await handle.stat()).size, bytes.length);
  await writeRange(handle, bytes, overlap, bytes.length);
  await writeRange(handle, bytes, start, overlap);
  await handle.truncate(bytes.length);
  await handle.sync();
}

async function writeFirstByte(handle: FileHandle, bytes: Buffer): Promise<void> {
  await writeRange(handle, bytes, 0, Math.min(1, bytes.length));
  await handle.sync();
}

/** Spoils the first byte first and writes it last, so that the file parses only while it is whole. */
async function overwriteMarked(handle: FileHandle, bytes: Buffer): Promise<void> {
  await writeFirstByte(handle, TORN_MARK);
  await overwrite(handle, bytes, 1);
  await writeFirstByte(handle, bytes);
}

async function putBack(handle: FileHandle, old: Buffer): Promise<void> {
  // Cutting off what was added frees its space, and often leaves only the mark to be undone.
  await handle.truncate(old.length);
  if (await holds(handle, old)) await handle.sync();
  else if (await holds(handle, old, 1)) await writeFirstByte(handle, old);
  else await overwriteMarked(handle, old);
  if (!(await holds(handle, old))) throw new Error('The old bytes did not read back.');
}

/**
 * Reads and replaces a file through one descriptor, in place. A new file renamed over it would
 * escape Terraform's lock, which is on the inode, and lose the owner, the mode and any links.
 */
export function rewriter(file: OpenFile): Pick<LockedState, 'read' | 'replace'> {
  const { source, handle } = file;
  let known: Buffer | undefined;
  return {
    async read() {
      try {
        if (!(await isStillAtPath(file))) throw stateChanged(source);
        const bytes = await readWhole(source, handle);
        known = bytes;
        return { bytes };
      } catch (error) {
        throw fileError(source, 'read', error);
      }
    },

    async replace(bytes) {
      if (!known || !(await isStillAtPath(file)) || !(await holds(handle, known))) throw stateChanged(source);
      try {
        await overwriteMarked(handle, bytes);
        known = bytes;
      } catch (cause) {
        const outcome = await putBack(handle, known).then(
          () => 'It is as it was.',
          () => 'It may be damaged: "schedfix rollback" restores it from the backup.',
        );
        const { message } = fileError(source, 'written', cause);
        throw new SchedfixError('io-error', `${message} ${outcome}`, { cause });
      }
    },
  };
}
