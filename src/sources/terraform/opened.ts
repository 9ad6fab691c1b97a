// One of the user's files, open for drafting edits in memory.
import { readFileSync } from 'node:fs';
import { isInToolCache } from '../../declared/load/files.js';
import type { ValueEdit } from '../../model/plan.js';
import { syntaxErrorAt } from '../../model/slips.js';
import { decodeText, isUtf8Text } from '../../state/encoding.js';
import type { TerraformInputFile } from '../editor.js';
import { parseTerraformInput } from '../open.js';
import { REFUSALS } from '../refusals.js';
import type { SiteWrite } from './choices.js';
import { whyBuilt } from './built-data.js';
import { HclFile } from './file.js';

export interface OpenedFile {
  /** The path as reports spell it. */
  readonly file: string;
  readonly realPath: string;
  readonly editor: TerraformInputFile;
  /** The same editor, where the file is HCL and so may have blocks. */
  readonly hcl: HclFile | undefined;
}

/** Splits a string's source into its quotes, its literal text, and its `${…}` or `%s` placeholders. */
const RUNS = /(^["']|\$\{[^}]*\}|%[^a-zA-Z%{]*[a-zA-Z]|["']$)/;

/** Gives the reason where the file cannot be edited. */
export async function openFile(file: string, realPath: string): Promise<OpenedFile | { refusal: string }> {
  if (isInToolCache(realPath)) return { refusal: REFUSALS.downloaded };
  let bytes: Buffer;
  try {
    bytes = readFileSync(realPath);
  } catch {
    return { refusal: 'The file can no longer be read. Run this again.' };
  }
  if (!isUtf8Text(bytes)) return { refusal: REFUSALS['not-utf-8'] };
  const source = { file, text: decodeText(bytes) };
  const built = await whyBuilt(realPath, source.text);
  if (built) return { refusal: built };
  const editor = await parseTerraformInput(source);
  if ('errorLine' in editor) return { refusal: syntaxErrorAt(source, editor.errorLine) };
  return { file, realPath, editor, hcl: editor instanceof HclFile ? editor : undefined };
}

/** The edit for writes to one literal, or to pieces of one string. `undefined` where the file has no such place. */
export function editOf(
  { editor }: OpenedFile,
  writes: readonly [SiteWrite, ...SiteWrite[]],
): ValueEdit | undefined {
  const [{ site, value }] = writes;
  const path = editor.pathOf(site);
  if (!path || site.run === undefined) return path && editor.editTo(path, value);
  const before = editor.valueAt(path);
  const tokens = before.split(RUNS);
  const first = /^["']/.test(before) ? 2 : 0;
  for (const write of writes) tokens[first + 2 * (write.site.run ?? 0)] = String(write.value);
  return { path, before, after: tokens.join('') };
}
