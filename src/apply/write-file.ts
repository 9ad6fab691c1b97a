import { access, constants, mkdir, open, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { SchedfixError } from '../model/errors.js';
import { decodeText } from '../state/encoding.js';
import { fileError, isMissing } from '../stores/refusals.js';

// Node ignores the signal that "ulimit -f" sends, and fails the write instead. write-file-atomic would turn it
// back into a silent death, unless there is another listener.
process.on('SIGXFSZ', () => undefined);

/** A new file is on disk only once its folder's listing is. Windows cannot open a folder, and needs no such step. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}

/** Replaces a file whole or not at all, keeping its mode and owner unless `mode` is given. Not for a state in use. */
export async function writeFileSafely(
  name: string,
  path: string,
  content: string | Buffer,
  mode?: number,
): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  try {
    await mkdir(dirname(path), { recursive: true });
    // The library makes one write call and ignores its count, which on a disk that fills up is short.
    const fill = { tmpfileCreated: (temporary: string): unknown => writeFile(temporary, content) };
    await writeFileAtomic(path, '', { mode, ...fill });
    await syncFolder(dirname(path));
  } catch (cause) {
    throw fileError(name, 'written', cause);
  }
}

/** Throws what `writeFileSafely` would, where the folder takes no new file. */
export async function checkWritable(name: string, path: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await access(dirname(path), constants.W_OK);
  } catch (cause) {
    throw fileError(name, 'written', cause);
  }
}

/** What a write to `path` would replace. A device or a pipe is refused, since the rename would replace that too. */
export async function readPresent(name: string, path: string): Promise<Buffer> {
  try {
    if ((await stat(path)).isFile()) return await readFile(path);
  } catch (cause) {
    if (isMissing(cause)) return Buffer.alloc(0);
    throw fileError(name, 'written', cause);
  }
  throw new SchedfixError('usage', `${name} is a folder, a device or a pipe. Name a file.`);
}

/** Fails if anything has that name, a broken link included. */
export async function createFile(name: string, path: string, content: string): Promise<void> {
  await writeFile(path, content, { flag: 'wx' }).catch((cause: unknown) => {
    throw fileError(name, 'written', cause);
  });
}

/** Saves a plan or a baseline. It replaces one of its own kind, and never a file that was named by mistake. */
export async function writeDocument(name: string, path: string, json: string): Promise<void> {
  const formatOf = (text: string): string | undefined => /"format":\s*"(schedfix-\w+)"/.exec(text)?.[1];
  const present = await readPresent(name, path);
  if (present.length > 0 && formatOf(decodeText(present)) !== formatOf(json))
    throw new SchedfixError(
      'usage',
      `${name} holds something else, so it was not overwritten. Remove it, or name another file.`,
    );
  await writeFileSafely(name, path, json);
}
