import { createHash } from 'node:crypto';
import { access, constants, mkdir, open, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readWhole } from '../bytes.js';
import { lockStack, type LockFolder, type StackPlace } from '../pulumi/lock.js';
import { fileError, isMissing } from '../refusals.js';
import type { LockedParts, LockRequest } from '../store.js';
import { overwrite, rewriter } from './rewrite.js';

function unlessMissing(error: unknown): undefined {
  if (isMissing(error)) return undefined;
  throw error;
}

export function diskLockFolder(dir: string): LockFolder {
  return {
    async list() {
      const entries = (await readdir(dir, { withFileTypes: true }).catch(unlessMissing)) ?? [];
      // Pulumi's storage layer keeps an `.attrs` file beside each file, and does not list it.
      return entries
        .filter((entry) => !entry.isDirectory() && !entry.name.endsWith('.attrs'))
        .map(({ name }) => name);
    },
    read: (name) => readFile(join(dir, name), 'utf8').catch(unlessMissing),
    async write(name, content) {
      await mkdir(dir, { recursive: true });
      await writeFile(join(dir, name), content);
    },
    remove: (name) => rm(join(dir, name), { force: true }),
  };
}

/** Makes the MD5 in a checkpoint's `.attrs` file that of `bytes`, if there is one. */
async function updateChecksum(path: string, bytes: Buffer): Promise<void> {
  const handle = await open(path, 'r+').catch(unlessMissing);
  if (!handle) return;
  try {
    const before = await handle.readFile('utf8');
    const md5 = createHash('md5').update(bytes).digest('base64');
    // Pulumi writes the checksum last, after any metadata that might have a key of the same name.
    const after = before.replace(/^([^]*"md5"\s*:\s*")[^"]*/, (_, head: string) => head + md5);
    // No mark is set: a torn checksum can be mended, whereas a marked `.attrs` has no backup.
    if (after !== before) await overwrite(handle, Buffer.from(after));
  } finally {
    await handle.close();
  }
}

export async function lockCheckpointFile(
  { source, path, place }: { source: string; path: string; place: StackPlace },
  request: LockRequest,
): Promise<LockedParts> {
  // The checksum is written last, which is too late to learn that it cannot be.
  await access(`${path}.attrs`, constants.W_OK).catch((error: unknown) => {
    if (!isMissing(error)) throw fileError(`${source}.attrs`, 'written', error);
  });
  const unlock = await lockStack(
    { source, stack: place.stack, folder: diskLockFolder(place.lockFolder) },
    request,
  );
  // Pulumi renames each new checkpoint into place, so the file is opened only under the lock.
  const handle = await open(path, 'r+').catch(async (error: unknown) => {
    await unlock();
    throw error;
  });
  const checkpoint = rewriter({ source, path, handle });
  const matchChecksum = (bytes: Buffer): Promise<void> =>
    updateChecksum(`${path}.attrs`, bytes).catch((error: unknown) => {
      throw fileError(`${source}.attrs`, 'written', error);
    });

  return {
    read: checkpoint.read,
    async replace(bytes) {
      await checkpoint.replace(bytes);
      await matchChecksum(bytes);
    },
    settle: async () => matchChecksum(await readWhole(source, handle)),
    async release() {
      try {
        await handle.close();
      } finally {
        await unlock();
      }
    },
  };
}
