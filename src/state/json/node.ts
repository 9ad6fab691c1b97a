import { constants } from 'node:buffer';
import { SchedfixError } from '../../model/errors.js';
import { outlineOf, type JsonOutline } from './outline.js';
import { skipSpace, skipString, skipValue } from './skip.js';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const OPEN_OBJECT = 0x7b;

interface Document {
  readonly bytes: Buffer;
  readonly outline: JsonOutline;
}

export interface JsonMember {
  readonly key: JsonNode;
  readonly value: JsonNode;
}

/** Validates a whole document, or throws a `JsonFault`. */
export function parseJson(bytes: Buffer): JsonNode {
  const outline = outlineOf(bytes);
  return nodeAt({ bytes, outline }, skipSpace(bytes, 0), outline.childrenOf());
}

/** The value at `start`. `outlined` has the entries of its large siblings that are yet to come, with the next one last. */
function nodeAt(document: Document, start: number, outlined: number[]): JsonNode {
  const { bytes, outline } = document;
  const entry = outlined.at(-1);
  return entry !== undefined && outline.startOf(entry) === start
    ? new JsonNode(document, start, outline.endOf(entry), outlined.pop())
    : new JsonNode(document, start, skipValue(bytes, start));
}

/** A value in a validated document: a range of its bytes, decoded only on request. */
export class JsonNode {
  private readonly document: Document;
  readonly start: number;
  readonly end: number;
  /** Its entry in the outline, if it has one. */
  private readonly entry: number | undefined;
  private knownMembers: readonly JsonMember[] | undefined;

  constructor(document: Document, start: number, end: number, entry?: number) {
    this.entry = entry;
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
    return this.entry === undefined ? undefined : this.document.outline.lineOf(this.entry);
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
  members(): readonly JsonMember[] {
    if (this.knownMembers) return this.knownMembers;
    const members: JsonMember[] = [];
    if (!this.isObject) return members;
    const { document } = this;
    const outlined = this.outlinedChildren();
    for (let at = this.after(this.start); at < this.end - 1;) {
      const key = new JsonNode(document, at, skipString(document.bytes, at));
      const value = nodeAt(document, this.after(key.end), outlined);
      members.push({ key, value });
      at = this.after(value.end);
    }
    return (this.knownMembers = members);
  }

  /** An array's items, or none for any other value. */
  *items(): Generator<JsonNode, undefined> {
    if (!this.isArray) return;
    const outlined = this.outlinedChildren();
    for (let at = this.after(this.start); at < this.end - 1;) {
      const item = nodeAt(this.document, at, outlined);
      yield item;
      at = this.after(item.end);
    }
  }

  private outlinedChildren(): number[] {
    return this.entry === undefined ? [] : this.document.outline.childrenOf(this.entry);
  }

  /** Steps over the next bracket, colon or comma, and the white space around it. */
  private after(at: number): number {
    const { bytes } = this.document;
    return skipSpace(bytes, skipSpace(bytes, at) + 1);
  }
}

function decodeUtf8(bytes: Buffer, start: number, end: number): string {
  if (end - start <= constants.MAX_STRING_LENGTH) return bytes.toString('utf8', start, end);
  throw new SchedfixError(
    'too-large',
    'It holds over 512 MiB of text that must be read in one piece. Check that it is the right file.',
  );
}
