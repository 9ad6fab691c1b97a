/*
 * A JSON validator over UTF-8 bytes that builds no values. It accepts exactly what `JSON.parse` does.
 * Every byte of every state passes through here, so measure before changing its shape.
 */

import { OUTLINE_DEPTH, type Outline } from './outline.js';

export const MAX_DEPTH = 1000;

const TAB = 0x09;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const MINUS = 0x2d;
const DOT = 0x2e;
const ZERO = 0x30;
const NINE = 0x39;
const COLON = 0x3a;
const OPEN_ARRAY = 0x5b;
const BACKSLASH = 0x5c;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
/** From an opening bracket or brace to its partner. */
const TO_CLOSER = 2;

const FOUR_SPACES = 0x20202020;
/** The double that has those bytes: no integer type compares eight at once. */
const EIGHT_SPACES = 6.013470016999068e-154;
const TRUE = 0x65757274;
const NULL = 0x6c6c756e;
const ALSE = 0x65736c61;

export class JsonFault extends Error {
  readonly reason: 'truncated' | 'malformed' | 'too-deep';
  readonly offset: number;

  constructor(reason: JsonFault['reason'], offset: number) {
    super(`${reason} JSON at byte ${offset}`);
    this.reason = reason;
    this.offset = offset;
  }
}

/** For each open container: its opening byte, and its place in the outline. */
const openers = new Uint8Array(MAX_DEPTH + 1);
const outlined = new Int32Array(OUTLINE_DEPTH + 1);

/** A line can end only in white space, so skipping that counts lines at next to no cost. */
let line = 1;

/** Starts the count that an outline records. */
export function resetLineCount(): void {
  line = 1;
}

/** Validates the value at `start` and returns the offset after it. `words` views the same bytes. */
export function scanValue(bytes: Buffer, words: DataView, start: number, outline?: Outline): number {
  let at = start;
  let depth = 0;
  let inObject = false;
  for (;;) {
    if (inObject) {
      if (bytes[at] !== QUOTE) throw fault(bytes, at);
      at = scanString(bytes, words, at);
      if (bytes[at] !== COLON) {
        at = skipSpace(bytes, words, at);
        if (bytes[at] !== COLON) throw fault(bytes, at);
      }
      at += bytes[at + 1] === SPACE ? 2 : 1;
      if ((bytes[at] ?? 0) <= SPACE) at = skipSpace(bytes, words, at);
    }

    const first = bytes[at];
    if (first === QUOTE) {
      at = scanString(bytes, words, at);
    } else if (first === OPEN_OBJECT || first === OPEN_ARRAY) {
      if (depth === MAX_DEPTH) throw new JsonFault('too-deep', at);
      const opened = at;
      const openedOn = line;
      at = skipSpace(bytes, words, at + 1);
      if (bytes[at] !== first + TO_CLOSER) {
        openers[++depth] = first;
        inObject = first === OPEN_OBJECT;
        if (depth <= OUTLINE_DEPTH && outline) outlined[depth] = outline.open(opened, openedOn);
        continue;
      }
      at++;
    } else {
      at = scanScalar(bytes, words, at);
    }

    for (;;) {
      if (depth === 0) return at;
      if (bytes[at] === COMMA) break;
      at = skipSpace(bytes, words, at);
      if (bytes[at] === COMMA) break;
      if (bytes[at] !== (inObject ? CLOSE_OBJECT : OPEN_ARRAY + TO_CLOSER)) throw fault(bytes, at);
      at++;
      if (depth <= OUTLINE_DEPTH && outline) outline.close(outlined[depth] ?? 0, at);
      inObject = openers[--depth] === OPEN_OBJECT;
    }
    at = skipSpace(bytes, words, at + 1);
  }
}

/** Quick for what nearly all white space is: a new line, and up to 15 spaces. */
export function skipSpace(bytes: Buffer, words: DataView, start: number): number {
  if (start + 17 <= bytes.length && bytes[start] === LINE_FEED) {
    let at = words.getFloat64(start + 1, true) === EIGHT_SPACES ? start + 9 : start + 1;
    if (words.getInt32(at, true) === FOUR_SPACES) at += 4;
    const others = words.getInt32(at, true) ^ FOUR_SPACES;
    if (others !== 0) at += firstSetByte(others);
    if ((bytes[at] ?? 0) > SPACE) {
      line++;
      return at;
    }
  }
  return skipAnySpace(bytes, words, start);
}

function skipAnySpace(bytes: Buffer, words: DataView, start: number): number {
  const { length } = bytes;
  let at = start;
  // One read past the end would slow every later read.
  while (at < length) {
    const byte = bytes[at] ?? 0;
    if (byte > SPACE) break;
    if (byte === LINE_FEED) line++;
    else if (byte !== SPACE && byte !== RETURN && byte !== TAB) break;
    // Indentation is a third of a state, so take it four bytes at a time.
    for (at++; at <= length - 4; at += 4) {
      const others = words.getInt32(at, true) ^ FOUR_SPACES;
      if (others !== 0) {
        at += firstSetByte(others);
        break;
      }
    }
  }
  return at;
}

/** Kept short, so that it is inlined. A string with escapes is left to `scanRestOfString`. */
export function scanString(bytes: Buffer, words: DataView, start: number): number {
  const at = skipPlain(words, start + 1, bytes.length - 4);
  return bytes[at] === QUOTE ? at + 1 : scanRestOfString(bytes, words, at);
}

function scanRestOfString(bytes: Buffer, words: DataView, start: number): number {
  for (let at = start; ;) {
    const byte = bytes[at] ?? 0;
    if (byte === QUOTE) return at + 1;
    if (byte < SPACE) throw fault(bytes, at);
    at = skipPlain(words, byte === BACKSLASH ? scanEscape(bytes, at + 1) : at + 1, bytes.length - 4);
  }
}

/** Goes on to a control character, a quote or a backslash, or to the last few bytes. */
function skipPlain(words: DataView, start: number, lastWord: number): number {
  let at = start;
  for (; at <= lastWord; at += 4) {
    // Sets the top bit of the first such byte.
    const word = words.getInt32(at, true);
    const stops =
      (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & 0x80808080;
    if (stops !== 0) return at + firstSetByte(stops);
  }
  return at;
}

function firstSetByte(word: number): number {
  return (31 - Math.clz32(word & -word)) >> 3;
}

function byteSet(characters: string): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) =>
    Number(characters.includes(String.fromCharCode(byte))),
  );
}

const SHORT_ESCAPES = byteSet('"\\/bfnrt');
const HEX_DIGITS = byteSet('0123456789abcdefABCDEF');
const EXPONENTS = byteSet('eE');
const SIGNS = byteSet('+-');

function scanEscape(bytes: Buffer, start: number): number {
  if (SHORT_ESCAPES[bytes[start] ?? 0]) return start + 1;
  if (bytes[start] !== 'u'.charCodeAt(0)) throw fault(bytes, start);
  for (let at = start + 1; at <= start + 4; at++) {
    if (!HEX_DIGITS[bytes[at] ?? 0]) throw fault(bytes, at);
  }
  return start + 5;
}

function scanScalar(bytes: Buffer, words: DataView, start: number): number {
  const first = bytes[start] ?? 0;
  if (first <= NINE) return scanNumber(bytes, start);
  if (start + 4 <= bytes.length) {
    const word = words.getInt32(start, true);
    if (word === NULL || word === TRUE) return start + 4;
    const isFalse = first === 0x66 && start + 5 <= bytes.length && words.getInt32(start + 1, true) === ALSE;
    if (isFalse) return start + 5;
  }
  const rest = bytes.toString('latin1', start, start + 5);
  throw fault(bytes, ['true', 'false', 'null'].some((word) => word.startsWith(rest)) ? bytes.length : start);
}

function scanNumber(bytes: Buffer, start: number): number {
  let at = bytes[start] === MINUS ? start + 1 : start;
  at = bytes[at] === ZERO ? at + 1 : scanDigits(bytes, at);
  if (bytes[at] === DOT) at = scanDigits(bytes, at + 1);
  if (EXPONENTS[bytes[at] ?? 0]) at = scanDigits(bytes, SIGNS[bytes[at + 1] ?? 0] ? at + 2 : at + 1);
  return at;
}

function scanDigits(bytes: Buffer, start: number): number {
  let at = start;
  while ((bytes[at] ?? 0) >= ZERO && (bytes[at] ?? 0) <= NINE) at++;
  if (at === start) throw fault(bytes, at);
  return at;
}

function fault(bytes: Buffer, at: number): JsonFault {
  return new JsonFault(at < bytes.length ? 'malformed' : 'truncated', at);
}
