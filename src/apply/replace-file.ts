// A file is replaced by renaming a copy over it, so that it changes whole or not at all.
import { open, rename, rm, stat, unlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { errnoOf } from '../model/errors.js';
import { COPY, scratchName } from './scratch.js';

/** Whole, or in pieces. */
export type FileContent = string | Buffer | Iterable<string>;

/** A new file is on disk only once its folder's listing is. Windows cannot open a folder, and needs no such step. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}

/** Only root may give a file away, and some file systems have no owners or modes. */
function unlessNotAllowed(error: unknown): void {
  if (!['EPERM', 'EINVAL', 'ENOSYS', 'ENOTSUP'].includes(errnoOf(error) ?? '')) throw error;
}

async function createSynced(
  path: string,
  content: FileContent,
  { mode, uid, gid }: { mode?: number; uid?: number; gid?: number } = {},
): Promise<void> {
  const file = await open(path, 'wx', mode);
  try {
    await writeFile(file, content);
    if (uid !== undefined && gid !== undefined) await file.chown(uid, gid).catch(unlessNotAllowed);
    if (mode !== undefined) await file.chmod(mode).catch(unlessNotAllowed);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Replaces or creates a file by way of the folder `scratch`. Keeps the file's owner, and its mode unless `mode` is given. */
export async function replaceFile(
  path: string,
  content: FileContent,
  scratch: string,
  mode?: number,
): Promise<void> {
  const old = await stat(path).catch(() => undefined);
  const [copy, gitignore] = [join(scratch, COPY), join(scratch, '.gitignore')];
  // The copy may hold secrets, and a kill may leave it behind.
  await createSynced(gitignore, '*\n');
  await createSynced(copy, content, { mode: mode ?? old?.mode, uid: old?.uid, gid: old?.gid });
  await rename(copy, path);
  await unlink(gitignore).catch(() => undefined);
  await syncFolder(dirname(path));
}

/** The same in a folder that git ignores already, where the copy needs no scratch folder. */
export async function replaceIgnoredFile(
  path: string,
  content: string | Buffer,
  mode: number,
): Promise<void> {
  const copy = join(dirname(path), `${scratchName()}.bak`);
  try {
    await createSynced(copy, content, { mode });
    await rename(copy, path);
  } catch (error) {
    await rm(copy, { force: true }).catch(() => undefined);
    throw error;
  }
  await syncFolder(dirname(path));
}
