import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { UnreadPath } from '../../model/coverage.js';
import { errnoOf, messageOf } from '../../model/errors.js';
import type { Notice } from '../../model/results.js';
import { slipIn, syntaxErrorAt } from '../../model/slips.js';
import { compareText } from '../../model/text.js';
import { decodeText, isUtf8Text } from '../../state/encoding.js';
import { loneReturnIn, type Body, type Parsed, type Source } from '../../hcl/tree.js';

export interface TextFile extends Source {
  readonly isUtf8: boolean;
}

/**
 * Edited text to read in place of some files. An edit must be shown to change nothing else, so a trial
 * loads the whole configuration, and not only what affects the judged resources.
 */
export type Trial = ReadonlyMap<string, string>;

export interface Trouble {
  readonly line: number;
  /** Worded to follow "It". */
  readonly trouble: string;
  readonly remedy?: string;
}

/** Reads files. An unusable file gives a notice and unknown values, and never fails the scan. */
export class Files {
  private readonly troubles = new Map<string, Trouble>();

  /** The files that do not parse, each with the words for its syntax error. */
  readonly syntaxErrors = new Map<string, string>();

  /** The YAML and JSON files that evaluation could not decode. */
  readonly undecoded = new Map<string, Notice>();

  /** Every file that was asked for, spelled as in positions. */
  readonly paths = new Set<string>();

  constructor(
    private readonly locate: (path: string) => string,
    readonly trial?: Trial,
  ) {}

  get notices(): Notice[] {
    return [...this.troubles]
      .sort(([left], [right]) => compareText(left, right))
      .map(([file, { line, trouble, remedy = checkOf(file) }]) => ({
        message: `It ${trouble}, so what it declares is taken as unknown. ${remedy}`,
        position: { file, line },
      }));
  }

  get unread(): UnreadPath[] {
    const reason = 'configuration that could not be read';
    return [...this.troubles.keys()].map((path) => ({ path, reason, command: null }));
  }

  troubleWith(file: string): Trouble | undefined {
    return this.troubles.get(file);
  }

  /** A folder's files, in the order in which Terraform loads them. */
  list(dir: string): string[] {
    try {
      const entries = readdirSync(this.locate(dir), { withFileTypes: true });
      return entries.flatMap((entry) => (entry.isDirectory() ? [] : entry.name)).sort(compareText);
    } catch (error) {
      if (!isAbsence(error)) this.note(dir, 1, `could not be read (${errnoOf(error) ?? messageOf(error)})`);
      return [];
    }
  }

  read(dir: string, name: string): TextFile | null {
    const file = join(dir, name);
    this.paths.add(file);
    const text = this.trial?.get(file);
    if (text !== undefined) return { file, text, isUtf8: true };
    try {
      // Synchronous, since an asynchronous read of so small a file takes several times as long.
      const bytes = readFileSync(this.locate(file));
      return { file, text: decodeText(bytes), isUtf8: isUtf8Text(bytes) };
    } catch (error) {
      this.note(file, 1, `could not be read (${errnoOf(error) ?? messageOf(error)})`);
      return null;
    }
  }

  parse(source: Source, parse: () => Parsed): Body | null {
    const loneReturn = loneReturnIn(source);
    if (loneReturn >= 0) {
      const line = source.text.slice(0, loneReturn).split('\n').length;
      const trouble = 'ends a line with CR alone, which is no line end to Terraform';
      this.noteRefused(source.file, { line, trouble, remedy: 'Save it with LF or CRLF.' });
      return null;
    }
    try {
      const parsed = parse();
      if (!('errorLine' in parsed)) return parsed;
      this.noteMistake(source, parsed.errorLine);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.note(source.file, 1, 'is nested too deeply to parse');
    }
    return null;
  }

  noteMistake({ file, text }: Source, line: number): void {
    const slip = slipIn(text.split('\n')[line - 1]);
    this.note(file, line, slip?.trouble ?? (text.trim() ? 'could not be parsed' : 'is empty'), slip?.remedy);
    this.syntaxErrors.set(file, syntaxErrorAt({ file, text }, line));
  }

  noteRefused(file: string, { line, trouble, remedy }: Required<Trouble>): void {
    this.note(file, line, trouble, remedy);
    this.syntaxErrors.set(file, `${file}:${line} ${trouble}. ${remedy}`);
  }

  private note(file: string, line: number, trouble: string, remedy?: string): void {
    this.troubles.set(file, { line, trouble, remedy });
  }
}

function checkOf(file: string): string {
  return `Check it with "${file.endsWith('.hcl') ? 'terragrunt hcl validate' : 'terraform validate'}".`;
}

function isAbsence(error: unknown): boolean {
  return errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR';
}

export function isInToolCache(path: string): boolean {
  return /[/\\]\.(terraform|terragrunt-cache)([/\\]|$)/.test(path);
}
