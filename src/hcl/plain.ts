// Reads arguments that hold only data, as var files and most arguments do, several times faster than the parser.
// Anything else, and any mistake, is left to the parser.
import type { Argument, Expression, Extent, Primitive, Source } from './tree.js';

const GAP = /(?:[ \t\n]+|\r\n|(?:#|\/\/)[^\r\n]*)*/y;
const NAME = /(?!(?:for|true|false|null)(?![\w-]))[a-zA-Z_][\w-]*/y;
/** Has no escape and no template. */
const STRING = /"[^"\\$%\r\n]*"/y;
const SCALAR = /-?(?:0|[1-9]\d{0,8})(?:\.\d{1,5})?|true|false|null/y;
const EQUALS = /[ \t]*=[ \t]*/y;
const LINE_END = /[ \t]*(?=\r?\n|#|\/\/|$)/y;
const ENTRY_END = /[ \t]*(?:,|(?=\r?\n|#|\/\/|\}))/y;
const ITEM_END = /,|(?=\])/y;
const MAX_DEPTH = 30;

class PlainReader {
  private at = 0;

  /** `text` stands in its file at `offset`, and starts on `line`. */
  constructor(
    private readonly text: string,
    private readonly offset: number,
    private line: number,
  ) {}

  arguments(file: string): Argument[] | undefined {
    const all: Argument[] = [];
    while (this.skipGap() !== undefined) {
      const [start, position] = [this.offset + this.at, { file, line: this.line }];
      const name = this.take(NAME);
      const expression = name && this.take(EQUALS) && this.value(0);

      if (!name || !expression || this.take(LINE_END) === undefined) return undefined;
      all.push({ name, expression, position, start });
    }
    return all;
  }

  private value(depth: number): Expression | undefined {
    const { at: start, line } = this;
    const opener = this.text[start];
    if (depth > MAX_DEPTH) return undefined;
    if (opener === '[') {
      const items = this.members(']', () => this.item(depth + 1));
      return items && { type: 'tuple', items, at: this.since(start, line) };
    }
    if (opener === '{') {
      const entries = this.members('}', () => this.entry(depth + 1));
      return entries && { type: 'object', entries, at: this.since(start, line) };
    }
    const token = this.take(opener === '"' ? STRING : SCALAR);
    if (token === undefined) return undefined;
    const value = opener === '"' ? token.slice(1, -1) : (JSON.parse(token) as Primitive);
    return { type: 'literal', value, at: this.since(start, line) };
  }

  private members<T>(closer: string, read: () => T | undefined): T[] | undefined {
    const members: T[] = [];
    for (this.at++; this.skipGap() !== closer;) {
      const member = read();
      if (!member) return undefined;
      members.push(member);
    }
    this.at++;
    return members;
  }

  private item(depth: number): Expression | undefined {
    const item = this.value(depth);
    this.skipGap();
    return this.take(ITEM_END) === undefined ? undefined : item;
  }

  private entry(depth: number): [Expression, Expression] | undefined {
    const start = this.at;
    const name = this.take(NAME) ?? this.take(STRING)?.slice(1, -1);
    if (name === undefined) return undefined;
    const key: Expression = { type: 'literal', value: name, at: this.since(start, this.line) };
    const value = this.take(EQUALS) && this.value(depth);
    return value && this.take(ENTRY_END) !== undefined ? [key, value] : undefined;
  }

  private since(start: number, line: number): Extent {
    return { start: this.offset + start, end: this.offset + this.at, line };
  }

  /** Gives the character after the gap. */
  private skipGap(): string | undefined {
    for (const character of this.take(GAP) ?? '') if (character === '\n') this.line++;
    return this.text[this.at];
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    return pattern.test(this.text) ? this.text.slice(this.at, (this.at = pattern.lastIndex)) : undefined;
  }
}

/** The arguments of a file or of a part of it. `undefined` unless they are all that it holds, and all are plain data. */
export function plainArguments({ file, text }: Source, part?: Extent): Argument[] | undefined {
  return new PlainReader(text.slice(part?.start, part?.end), part?.start ?? 0, part?.line ?? 1).arguments(
    file,
  );
}
