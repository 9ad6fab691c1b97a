import { isUtf8 } from 'node:buffer';
import { readFile, realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { syntaxErrorIn } from '../open.js';
import { untraced, type Untraced } from './traced.js';

export interface ProjectFile {
  /** Relative to the working folder. */
  readonly name: string;
  readonly realPath: string;
  readonly text: string;
}

/** `undefined` if there is no such file, or it cannot be read. */
export async function readText(name: string, cwd: string): Promise<ProjectFile | Untraced | undefined> {
  const path = resolve(cwd, name);
  const bytes = await readFile(path).catch(() => undefined);
  if (!bytes) return undefined;
  if (isUtf8(bytes)) return { name, realPath: await realpath(path), text: new TextDecoder().decode(bytes) };
  const reason = `may be set in ${name}, which is not UTF-8. Save it as UTF-8, or make the change by hand.`;
  return untraced({ file: name, line: 1 }, reason);
}

export async function unparsed({ name, text }: ProjectFile): Promise<Untraced> {
  const mistake = (await syntaxErrorIn(name, Buffer.from(text))) ?? 'Make the change by hand.';
  return untraced({ file: name, line: 1 }, `may be set in ${name}, which cannot be parsed. ${mistake}`);
}
