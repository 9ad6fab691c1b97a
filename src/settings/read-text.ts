import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { errnoOf, messageOf, SchedfixError, type ErrorCode } from '../model/errors.js';
import { decodeText } from '../state/encoding.js';

/** A file's text, or `null` if there is no such file. Any other failure gets `code`. */
export async function readText(file: string, cwd: string, code: ErrorCode): Promise<string | null> {
  try {
    return decodeText(await readFile(resolve(cwd, file)));
  } catch (error) {
    const errno = errnoOf(error);
    if (errno === 'ENOENT') return null;
    const cause = errno === 'EISDIR' ? 'it is a folder. Name the file itself.' : messageOf(error);
    throw new SchedfixError(code, `Cannot read ${file}: ${cause}`, { cause: error });
  }
}
