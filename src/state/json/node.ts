import { constants } from 'node:buffer';
import { SchedfixError } from '../../model/errors.js';
import { Outline } from './outline.js';
import { JsonFault, resetLineCount, scanString, scanValue, skipSpace } from './scan.js';

const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const OPEN_OBJECT = 0x7b;

interface Document {
  readonly bytes: Buffer;
  readonly words: DataView;
  readonly outline: Outline;
}

export interface Member {
  readonly key: JsonNode;
  readonly value: JsonNode;
}

/** Validates a whole document, or throws a `JsonFault`. */
export function parseJson(bytes: Buffer): JsonNode {
  const words = wordsOf(bytes);
  const outline = new Outline(bytes.length);
  resetLineCount();
  const start = skipSpace(bytes, words, 0);
  const end = scanValue(bytes, words, start, outline);
  const rest = skipSpace(bytes, words, end);
  if (rest < bytes.length) throw new JsonFault('malformed', rest);
  return new JsonNode({ bytes, words, outline }, start, end);
}

export function wordsOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** A value in a validated document: a range of its bytes, decoded only on request. */
export class JsonNode {
  private readonly document: Document;
  readonly start: number;
  readonly end: number;
  private knownMembers: readonly Member[] | undefined;

  constructor(document: Document, start: number, end: number) {
    this.document = document;
    this.start = start;
    this.end = end;
  }

  get isObject(): boolean {
    return this.document.bytes[this.start] === OPEN_OBJECT;
  }

  get isArray(): boolean {
    return this.document.bytes[this.start] === OPEN_ARRAY;
  }

  get isNull(): boolean {
    return this.document.bytes[this.start] === 'n'.charCodeAt(0);
  }

  /** The line on which it starts, from 1. It is known only for a container that is large and shallow. */
  get line(): number | undefined {
    return this.document.outline.lineOf(this.start);
  }

  bytes(): Buffer {
    return this.document.bytes.subarray(this.start, this.end);
  }

  text(): string {
    return decodeUtf8(this.document.bytes, this.start, this.end);
  }

  value(): unknown {
    return JSON.parse(this.text());
  }

  /** The value, if it is a string. */
  string(): string | undefined {
    if (this.document.bytes[this.start] !== QUOTE) return undefined;
    const content = decodeUtf8(this.document.bytes, this.start + 1, this.end - 1);
    return content.includes('\\') ? (this.value() as string) : content;
  }

  /** Whether the value is this ASCII string. It decodes nothing unless it meets an escape. */
  is(ascii: string): boolean {
    const { bytes } = this.document;
    const length = this.end - this.start - 2;
    if (length < ascii.length || bytes[this.start] !== QUOTE) return false;
    for (let index = 0; index < length; index++) {
      const byte = bytes[this.start + 1 + index];
      if (byte === BACKSLASH) return this.string() === ascii;
      if (index === ascii.length || byte !== ascii.charCodeAt(index)) return false;
    }
    return true;
  }

  /** The value under a key. Of duplicates the last wins, as in `JSON.parse`. */
  get(name: string): JsonNode | undefined {
    let found: JsonNode | undefined;
    for (const { key, value } of this.members()) if (key.is(name)) found = value;
    return found;
  }

  /** An object's members in the order written, or none for any other value. */
  members(): readonly Member[] {
    if (this.knownMembers) return this.knownMembers;
    const members: Member[] = [];
    if (!this.isObject) return members;
    for (let at = this.skipSpace(this.start + 1); at < this.end - 1;) {
      const key = this.nodeAt(at);
      const value = this.nodeAt(this.skipSpace(this.skipSpace(key.end) + 1));
      members.push({ key, value });
      at = this.after(value);
    }
    return (this.knownMembers = members);
  }

  /** An array's items, or none for any other value. */
  *items(): Generator<JsonNode, undefined> {
    if (!this.isArray) return;
    for (let at = this.skipSpace(this.start + 1); at < this.end - 1;) {
      const item = this.nodeAt(at);
      yield item;
      at = this.after(item);
    }
  }

  private skipSpace(at: number): number {
    return skipSpace(this.document.bytes, this.document.words, at);
  }

  private after(child: JsonNode): number {
    const at = this.skipSpace(child.end);
    return this.document.bytes[at] === COMMA ? this.skipSpace(at + 1) : at;
  }

  private nodeAt(start: number): JsonNode {
    const { bytes, words, outline } = this.document;
    const first = bytes[start];
    if (first === QUOTE) return new JsonNode(this.document, start, scanString(bytes, words, start));
    const known = first === OPEN_OBJECT || first === OPEN_ARRAY ? outline.endOf(start) : undefined;
    return new JsonNode(this.document, start, known ?? scanValue(bytes, words, start));
  }
}

function decodeUtf8(bytes: Buffer, start: number, end: number): string {
  if (end - start <= constants.MAX_STRING_LENGTH) return bytes.toString('utf8', start, end);
  throw new SchedfixError(
    'too-large',
    'It holds over 512 MiB of text that must be read in one piece. Check that it is the right file.',
  );
}
