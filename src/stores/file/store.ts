import { open, stat, type FileHandle } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Notice } from '../../model/results.js';
import { shellWord } from '../../model/text.js';
import { collect } from '../bytes.js';
import { checkSize, fileError, isMissing } from '../refusals.js';
import type { Store, StoreContext } from '../store.js';
import { readBackend } from '../terraform/backend.js';

/** Reads a regular file from its start, wherever the descriptor stands. */
export async function readWhole(source: string, file: FileHandle): Promise<Buffer> {
  const { size } = await file.stat();
  checkSize(source, size);
  const bytes = Buffer.allocUnsafeSlow(size);
  let filled = 0;
  while (filled < size) {
    const { bytesRead } = await file.read(bytes, filled, size - filled, filled);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return bytes.subarray(0, filled);
}

/** A pipe can be read only once. Calls that share a standard input, as a repair's plan and apply do, share its bytes. */
const drainedPipes = new WeakMap<object, Map<string, Buffer>>();

async function readBytes(source: string, context: StoreContext): Promise<Buffer> {
  const path = resolve(context.cwd, source);
  const reader = context.stdin ?? context;
  const atHand = drainedPipes.get(reader)?.get(path) ?? context.readRegularFile?.(source, path);
  if (atHand) return atHand;

  const file = await open(path, 'r');
  try {
    if ((await file.stat()).isFile()) return await readWhole(source, file);
    const bytes = await collect(source, file.createReadStream({ autoClose: false }));
    drainedPipes.set(reader, (drainedPipes.get(reader) ?? new Map<string, Buffer>()).set(path, bytes));
    return bytes;
  } finally {
    await file.close();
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

export function fileStore(source: string, context: StoreContext): Store {
  const read = (name: string): Promise<Buffer> =>
    readBytes(name, context).catch((error: unknown) => {
      throw fileError(name, 'read', error);
    });

  return {
    async read() {
      context.signal?.throwIfAborted();
      const [bytes, notice] = await Promise.all([read(source), leftoverNotice(source, context)]);
      return notice ? { bytes, notices: [notice] } : { bytes };
    },

    async *history() {
      const backup = `${source}.backup`;
      const missing = await stat(resolve(context.cwd, backup)).then(() => false, isMissing);
      if (!missing) yield { source: backup, bytes: await read(backup) };
    },

    async lock(request) {
      context.signal?.throwIfAborted();
      const { lockFile } = await import('./lock.js');
      return lockFile(source, resolve(context.cwd, source), request);
    },
  };
}
