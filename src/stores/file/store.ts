import { createReadStream, existsSync, readFileSync, statSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { dirname, resolve, sep } from 'node:path';
import type { Notice } from '../../model/results.js';
import { shellWord } from '../../model/text.js';
import { checkSize, collect } from '../bytes.js';
import { refuseVisibleLock, stackPlace } from '../pulumi/lock.js';
import { fileError, notWritable } from '../refusals.js';
import type { LockedParts, LockRequest, StoreContext, StoreParts } from '../store.js';
import { readBackend } from '../terraform/folder.js';
import { diskLockFolder, lockCheckpointFile } from './pulumi-lock.js';
import { lockTerraformFile } from './terraform-lock.js';

/** A pipe can be read only once. Calls that share a standard input, as a repair's plan and apply do, share its bytes. */
const drainedPipes = new WeakMap<object, Map<string, Buffer>>();

async function readBytes(source: string, context: StoreContext): Promise<Buffer> {
  const path = resolve(context.cwd, source);
  const reader = context.stdin ?? context;
  const drained = drainedPipes.get(reader) ?? new Map<string, Buffer>();
  try {
    const stats = statSync(path);
    checkSize(source, stats.size);
    // Parsing blocks the thread anyway, and a trip through the event loop would cost as much again.
    if (stats.isFile()) return readFileSync(path);
    const bytes = drained.get(path) ?? (await collect(source, createReadStream(path)));
    drainedPipes.set(reader, drained.set(path, bytes));
    return bytes;
  } catch (error) {
    throw fileError(source, 'read', error);
  }
}

/** A state file in a folder whose backend is remote is not the one that Terraform uses. */
async function leftoverNotice(source: string, context: StoreContext): Promise<Notice | undefined> {
  if (!source.endsWith('.tfstate')) return undefined;
  const dir = dirname(source);
  const backend = await readBackend(resolve(context.cwd, dir));
  if (!backend || backend.type === 'local') return undefined;
  return {
    message:
      `This folder keeps its state in the "${backend.type}" backend, so ${source} may be an old copy. ` +
      `Scan ${shellWord(`terraform:${dir}`)} for the current one.`,
  };
}

/** Takes the lock that the file's owner would take. */
async function lockFile(source: string, path: string, request: LockRequest): Promise<LockedParts> {
  try {
    if (!statSync(path).isFile()) throw notWritable(`${source} is not a regular file, so it`);
    for (const candidate of [path, await realpath(path)]) {
      const place = stackPlace(candidate.replaceAll(sep, '/'));
      if (place) return await lockCheckpointFile({ source, path: candidate, place }, request);
    }
    return await lockTerraformFile(source, path, request);
  } catch (error) {
    throw fileError(source, 'locked for writing', error);
  }
}

export function fileStore(source: string, context: StoreContext): StoreParts {
  return {
    async read() {
      const [bytes, notice] = [await readBytes(source, context), await leftoverNotice(source, context)];
      return notice ? { bytes, notices: [notice] } : { bytes };
    },
    async *history() {
      const backup = `${source}.backup`;
      if (existsSync(resolve(context.cwd, backup)))
        yield { source: backup, bytes: await readBytes(backup, context) };
    },
    async checkIdle() {
      const place = stackPlace(resolve(context.cwd, source).replaceAll(sep, '/'));
      if (place)
        await refuseVisibleLock({ source, stack: place.stack, folder: diskLockFolder(place.lockFolder) });
    },
    lock: (request) => lockFile(source, resolve(context.cwd, source), request),
  };
}
