// Finds where a file's blocks and arguments stand, at a small part of the cost of parsing their expressions.
import { memo } from '../model/collections.js';
import type { Extent } from './tree.js';

export interface SkimmedArgument extends Extent {
  readonly name: string;
}

export interface SkimmedBlock extends Extent, SkimmedBody {
  readonly type: string;
  readonly labels: readonly string[];
}

export interface SkimmedBody {
  readonly arguments: readonly SkimmedArgument[];
  readonly blocks: readonly SkimmedBlock[];
}

const GAP = /(?:\s+|(?:#|\/\/)[^\n]*|\/\*[^]*?\*\/)*/y;
const ARGUMENT_HEAD = /([a-z_][\w-]*)[ \t]*=[ \t]*(?=[^\s=#/}])/iy;
const BLOCK_HEAD = /([a-z_][\w-]*)((?:[ \t]*"[^"\\\n$%]*"|[ \t]+[a-z_][\w-]*)*)[ \t]*\{/iy;
const LABEL = /"([^"]*)"|[\w-]+/g;
/** The tokens that open or close something within an expression. A string without a template is one token. */
const IN_CODE = /"[^"\\\n{]*"|["()[\]{}\n]|(?:#|\/\/)[^\n]*|\/\*(?:[^]*?\*\/)?|<<-?([\w-]+)\r?\n/g;
const IN_STRING = /\\.|\$\$\{|%%\{|[$%]\{|["\n]/g;
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}', '"': '"' };

class Unclear extends Error {}

class OpenString extends Unclear {
  constructor(readonly line: number) {
    super();
  }
}

class Skimmer {
  private at = 0;
  private line = 1;
  private lineEnd: number;

  constructor(private readonly text: string) {
    this.lineEnd = text.indexOf('\n');
  }

  /** Reads up to and including `closer`, which is `undefined` for the end of the text. */
  body(closer?: '}'): SkimmedBody {
    const members: SkimmedArgument[] = [];
    const blocks: SkimmedBlock[] = [];
    for (this.take(GAP); this.text[this.at] !== closer; this.take(GAP)) {
      const start = this.at;
      const line = this.currentLine();
      const name = this.take(ARGUMENT_HEAD)?.[1];
      if (name !== undefined) {
        this.skipExpression();
        members.push({ name, start, end: this.at, line });
        continue;
      }
      const [, type = '', head = ''] = this.expect(BLOCK_HEAD);
      const labels = Array.from(head.matchAll(LABEL), ([bare, quoted]) => quoted ?? bare);
      blocks.push({ type, labels, start, line, ...this.body('}'), end: this.at });
    }
    this.at++;
    return { arguments: members, blocks };
  }

  /** An expression ends with its line, or with the `}` of a one-line block. */
  private skipExpression(): void {
    const awaited: string[] = [];
    for (;;) {
      const inString = awaited.at(-1) === '"';
      const match = this.take(inString ? IN_STRING : IN_CODE);
      const token = match?.[0] ?? '';
      if (awaited.length === 0 && (token === '\n' || token === '}' || !match)) {
        this.at = !match ? this.text.length : token === '}' ? match.index : this.at;
        return;
      }
      if (inString && (!match || token === '\n')) {
        this.at = match?.index ?? this.at;
        throw new OpenString(this.currentLine());
      }
      if (!match || token === '/*') throw new Unclear();
      if (token === awaited.at(-1)) awaited.pop();
      else if (token === '${' || token === '%{') awaited.push('}');
      else if (match[1]) this.expect(new RegExp(`^[ \\t]*${match[1]}[ \\t]*$`, 'gm'));
      else if (token.length === 1 && token !== '\n' && token !== '#') {
        const closer = CLOSERS[token];
        if (!closer) throw new Unclear();
        awaited.push(closer);
      }
    }
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    if (match) this.at = pattern.lastIndex;
    return match;
  }

  private expect(pattern: RegExp): RegExpExecArray {
    const match = this.take(pattern);
    if (!match) throw new Unclear();
    return match;
  }

  private currentLine(): number {
    for (; this.lineEnd >= 0 && this.lineEnd < this.at; this.line++)
      this.lineEnd = this.text.indexOf('\n', this.lineEnd + 1);
    return this.line;
  }
}

/** By text: a repository's roots call the same few modules, and often hold copies of one file. */
const recent = memo<SkimmedBody | null>(1000);

/** `null` for text that is broken, or just has a rare layout. The parser can tell which. */
export function skim(text: string): SkimmedBody | null {
  return recent(text, () => {
    try {
      return new Skimmer(text).body();
    } catch (error) {
      if (error instanceof Unclear || error instanceof RangeError) return null;
      throw error;
    }
  });
}

/** The line of a string that is never closed. The parser reads on to the next quote, and stumbles only there. */
export function openStringLine(text: string): number | undefined {
  try {
    new Skimmer(text).body();
  } catch (error) {
    if (error instanceof OpenString) return error.line;
    if (!(error instanceof Unclear)) throw error;
  }
  return undefined;
}

/** Whether a text has a top-level block of one of these types. Where it cannot be skimmed, a mention is enough. */
export function mayDeclare(text: string, ...types: readonly string[]): boolean {
  if (!types.some((type) => text.includes(type))) return false;
  return skim(text)?.blocks.some(({ type }) => types.includes(type)) ?? true;
}
