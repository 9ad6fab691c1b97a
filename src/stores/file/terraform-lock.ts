import { open, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { SchedfixError } from '../../model/errors.js';
import { stateChanged, stateLocked } from '../refusals.js';
import type { LockedParts, LockRequest } from '../store.js';
import { lockInfo, parseLockInfo, type LockHolder } from '../terraform/lock-info.js';
import { isStillAtPath, rewriter } from './rewrite.js';

/**
 * The lock belongs to the open file (an OFD lock on Linux) yet conflicts with Terraform's fcntl lock.
 * So closing another descriptor of the state does not drop it, and the death of the process does.
 */
async function tryLock(source: string, fd: number): Promise<boolean> {
  const unavailable = (why: string, cause: unknown): SchedfixError =>
    new SchedfixError(
      'lock-unavailable',
      `${source} cannot be locked as Terraform locks it, so it was not written: ${why}. ` +
        'Use the target terraform:DIR, which lets Terraform do the writing, or pass --output FILE.',
      { cause },
    );
  const addon = await import('fs-native-extensions').catch((cause: unknown) => {
    throw unavailable(
      'the fs-native-extensions addon does not load here (it has no build for Alpine)',
      cause,
    );
  });
  try {
    return addon.default.tryLock(fd);
  } catch (cause) {
    throw unavailable('its file system does not support locks', cause);
  }
}

export async function lockTerraformFile(
  source: string,
  path: string,
  request: LockRequest,
): Promise<LockedParts> {
  const infoPath = join(dirname(path), `.${basename(path).replace(/^\./, '')}.lock.info`);
  const holder = async (): Promise<LockHolder> =>
    parseLockInfo(await readFile(infoPath, 'utf8').catch(() => ''));

  const file = { source, path, handle: await open(path, 'r+') };
  try {
    if (!(await tryLock(source, file.handle.fd)))
      throw stateLocked(
        source,
        (await holder()).description,
        'The lock ends with the process that holds it.',
      );
    if (!(await isStillAtPath(file))) throw stateChanged(source);
  } catch (error) {
    await file.handle.close();
    throw error;
  }

  // The note only lets Terraform name us, so a folder that refuses it stops nothing.
  await rm(infoPath, { force: true })
    .then(() => writeFile(infoPath, lockInfo(request.id, path), { flag: 'wx', mode: 0o600 }))
    .catch(() => undefined);

  return {
    ...rewriter(file),
    async release() {
      try {
        if ((await holder()).id === request.id) await rm(infoPath, { force: true });
      } finally {
        await file.handle.close();
      }
    },
  };
}
