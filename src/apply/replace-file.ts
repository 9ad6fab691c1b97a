// A file is replaced by renaming a copy over it. The copy may hold secrets and a kill may leave it behind, so the copy
// is made in a scratch folder that git ignores. That folder is beside the file, since a rename cannot cross file systems.
import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, rename, rm, rmdir, stat, unlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive } from '../journal/liveness.js';
import { errnoOf } from '../model/errors.js';
import { stateLocked } from '../stores/refusals.js';

/** Whole, or in pieces. */
export type FileContent = string | Buffer | Iterable<string>;

const SCRATCH_FOLDER = /^\.schedfix-tmp-(\d+)-[\da-f]{8}(-turn)?$/;
/** A turn lasts for one write. One that outlasts this many looks is a leftover whose process id has come round again. */
const LOOKS_AT_ONE_TURN = 200;
/** Neither a search for states nor Terraform reads a file with this ending. */
const COPY = 'copy.bak';

/** The names of the scratch folders that this process is using. */
const inUse = new Set<string>();

function scratchName(): string {
  return `.schedfix-tmp-${process.pid}-${randomUUID().slice(0, 8)}`;
}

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

/** The copy must go before the .gitignore that hides it. A folder that stays does no harm, so no failure is reported. */
async function removeScratch(folder: string): Promise<void> {
  await rm(join(folder, COPY), { force: true })
    .then(() => rm(folder, { recursive: true, force: true }))
    .catch(() => undefined);
}

/** Removes the scratch folders that killed processes left in `dir`. */
export async function clearLeftovers(dir: string): Promise<void> {
  for (const entry of await readdir(dir, { withFileTypes: true }).catch(() => [])) {
    const pid = entry.isDirectory() && Number(SCRATCH_FOLDER.exec(entry.name)?.[1]);
    // Process ids come round again in every container, so a leftover can have ours.
    if (pid && !(pid === process.pid ? inUse.has(entry.name) : isAlive(pid)))
      await removeScratch(join(dir, entry.name));
  }
}

/**
 * Runs `work`, which reads and replaces the file `name` in `dir`, while no other process takes a turn there. Each makes
 * an empty folder and then looks for another's, so of two that come together at least one steps back.
 */
export async function takeTurn(name: string, dir: string, work: () => Promise<void>): Promise<void> {
  const looks = new Map<string, number>();
  for (;;) {
    const own = `${scratchName()}-turn`;
    inUse.add(own);
    try {
      await mkdir(join(dir, own));
      await clearLeftovers(dir);
      const others = (await readdir(dir)).filter((entry) => entry !== own && SCRATCH_FOLDER.exec(entry)?.[2]);
      if (others.length === 0) {
        await work();
        return;
      }
      for (const other of others) looks.set(other, (looks.get(other) ?? 0) + 1);
      const stuck = others.find((other) => looks.get(other) === LOOKS_AT_ONE_TURN);
      if (stuck)
        throw stateLocked(name, 'schedfix', `If none is running, remove the folder ${stuck} beside it.`);
    } finally {
      await rmdir(join(dir, own)).catch(() => undefined);
      inUse.delete(own);
    }
    await sleep(Math.random() * 100);
  }
}

/** Replaces or creates a file whole or not at all. Keeps its owner, and its mode unless `mode` is given. */
export async function replaceFile(path: string, content: FileContent, mode?: number): Promise<void> {
  const name = scratchName();
  const folder = join(dirname(path), name);
  const old = await stat(path).catch(() => undefined);
  inUse.add(name);
  try {
    await mkdir(folder, { mode: 0o700 });
    await createSynced(join(folder, '.gitignore'), '*\n');
    await createSynced(join(folder, COPY), content, {
      mode: mode ?? old?.mode,
      uid: old?.uid,
      gid: old?.gid,
    });
    await rename(join(folder, COPY), path);
    // Two calls do what takes `removeScratch` ten.
    await unlink(join(folder, '.gitignore'))
      .then(() => rmdir(folder))
      .catch(() => undefined);
  } catch (error) {
    await removeScratch(folder);
    throw error;
  } finally {
    inUse.delete(name);
  }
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
