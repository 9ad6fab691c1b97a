import { access, constants, mkdir, readFile, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { errnoOf, SchedfixError } from '../model/errors.js';
import { decodeText } from '../state/encoding.js';
import { fileError, isMissing } from '../stores/refusals.js';
import { replaceFile, type FileContent } from './replace-file.js';
import { inScratch, takeTurn } from './scratch.js';

/** The file that a write to `path` replaces, which is where a symbolic link leads. Makes its folder. */
async function destinationOf(path: string): Promise<string> {
  return realpath(path).catch(async () => {
    await mkdir(dirname(path), { recursive: true });
    return path;
  });
}

/** Replaces a file whole or not at all, keeping its owner, and its mode unless `mode` is given. Not for a state in use. */
export async function writeFileSafely(
  name: string,
  path: string,
  content: FileContent,
  mode?: number,
): Promise<void> {
  try {
    const destination = await destinationOf(path);
    await inScratch(dirname(destination), (scratch) => replaceFile(destination, content, scratch, mode));
  } catch (cause) {
    throw fileError(name, 'written', cause);
  }
}

/** Lets `next` read a file and give its new text, while other processes wait. If `next` gives `null`, the file is removed. */
export async function updateSharedFile(
  name: string,
  path: string,
  next: () => Promise<string | null>,
): Promise<void> {
  try {
    const destination = await destinationOf(path);
    await takeTurn(dirname(destination), async (scratch) => {
      const content = await next();
      await (content === null ? rm(path, { force: true }) : replaceFile(destination, content, scratch));
    });
  } catch (cause) {
    throw cause instanceof SchedfixError ? cause : fileError(name, 'written', cause);
  }
}

/** Throws what `writeFileSafely` would, where the folder takes no new file. */
export async function checkWritable(name: string, path: string): Promise<void> {
  try {
    await access(dirname(await destinationOf(path)), constants.W_OK);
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
    if (errnoOf(cause) === 'EEXIST')
      throw new SchedfixError(
        'usage',
        `${name} already exists, so it was not overwritten. Remove it, or name another file.`,
      );
    throw fileError(name, 'written', cause);
  });
}

/** Saves a plan or a baseline. It overwrites only a file of the same format, never a file that was named by mistake. */
export async function writeDocument(
  name: string,
  path: string,
  format: string,
  pieces: Iterable<string>,
): Promise<void> {
  const formatOf = (text: string): string | undefined => /"format":\s*"(schedfix-\w+)"/.exec(text)?.[1];
  const present = await readPresent(name, path);
  if (present.length > 0 && formatOf(decodeText(present)) !== format)
    throw new SchedfixError(
      'usage',
      `${name} holds something else, so it was not overwritten. Remove it, or name another file.`,
    );
  await writeFileSafely(name, path, pieces);
}
