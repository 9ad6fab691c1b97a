// A file's new copy is made in a scratch folder beside the file, since a rename cannot cross file systems. A kill can
// leave that folder behind, so each write clears the leftovers that it finds.
import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, rmdir, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { threadId } from 'node:worker_threads';
import { isAlive, machineId } from '../journal/liveness.js';
import { once } from '../model/collections.js';
import { sha256 } from '../model/hash.js';

/** Neither a search for states nor Terraform reads a file with this ending. */
export const COPY = 'copy.bak';
const SCRATCH_NAME = /^\.schedfix-tmp-(\d+)-([\da-f]{8})/;
const TURN = '-turn';
/** A scratch folder serves one write, so an older one is a leftover even if its owner cannot be seen to have gone. */
const LIFETIME_MS = 60_000;

/** Containers that share a checkout have the same process ids, and so have the threads of one process. */
const ownRealm = once(() => sha256(`${hostname()} ${String(machineId())} ${threadId}`).slice(0, 8));

/** The names of the scratch folders that this thread is using. */
const inUse = new Set<string>();

export function scratchName(): string {
  return `.schedfix-tmp-${process.pid}-${ownRealm()}-${randomUUID().slice(0, 8)}`;
}

/** The copy must go before the .gitignore that hides it. A folder that stays does no harm, so no failure is reported. */
async function removeScratch(folder: string): Promise<void> {
  await rm(join(folder, COPY), { force: true })
    .then(() => rm(folder, { recursive: true, force: true }))
    .catch(() => undefined);
}

/** `now` is by the file system's clock, which on a network drive is not this machine's. */
async function isLeftover(folder: string, now: number): Promise<boolean> {
  const [, pid, realm] = SCRATCH_NAME.exec(basename(folder)) ?? [];
  if (inUse.has(basename(folder))) return false;
  if (realm === ownRealm() && (Number(pid) === process.pid || !isAlive(Number(pid)))) return true;
  return stat(folder).then(
    ({ mtimeMs }) => Math.abs(now - mtimeMs) > LIFETIME_MS,
    () => true,
  );
}

/** Clears the leftovers beside the scratch folder `own`, and gives the names of the others that are in use. */
async function clearLeftovers(dir: string, own: string): Promise<string[]> {
  const others = (await readdir(dir, { withFileTypes: true }).catch(() => [])).filter(
    (entry) => entry.isDirectory() && entry.name !== own && SCRATCH_NAME.test(entry.name),
  );
  const live: string[] = [];
  for (const { name } of others) {
    const { mtimeMs: now } = await stat(join(dir, own));
    if (await isLeftover(join(dir, name), now)) await removeScratch(join(dir, name));
    else live.push(name);
  }
  return live;
}

/** Gives `work` a new scratch folder in `dir`, and the names of the other scratch folders that are in use there. */
export async function inScratch<T>(
  dir: string,
  work: (folder: string, others: readonly string[]) => Promise<T>,
  name = scratchName(),
): Promise<T> {
  const folder = join(dir, name);
  inUse.add(name);
  try {
    await mkdir(folder, { mode: 0o700 });
    return await work(folder, await clearLeftovers(dir, name));
  } finally {
    await rmdir(folder).catch(() => removeScratch(folder));
    inUse.delete(name);
  }
}

/**
 * Runs `work` while no other process has a turn in `dir`. Each makes its folder and then looks for another's, so of two
 * that come together at least one steps back. A process that outstays its turn loses the folder, and its write fails.
 */
export async function takeTurn(dir: string, work: (folder: string) => Promise<void>): Promise<void> {
  const ifAlone = async (folder: string, others: readonly string[]): Promise<boolean> => {
    if (others.some((other) => other.endsWith(TURN))) return false;
    await work(folder);
    return true;
  };
  while (!(await inScratch(dir, ifAlone, scratchName() + TURN))) await sleep(Math.random() * 100);
}
