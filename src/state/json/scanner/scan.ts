/*
 * A JSON validator in AssemblyScript, which `scripts/bundle.js` compiles to WebAssembly. It accepts exactly what
 * `JSON.parse` does, builds no values, and notes where the large containers are. `../outline.ts` feeds it a document one
 * window at a time. Every byte of every state passes through here, so measure before changing its shape.
 */

export const WINDOW_BYTES = 1 << 16;
export const MAX_DEPTH = 1000;
/** The deepest containers that a reader steps over: a resource's members in a Pulumi checkpoint. */
const OUTLINE_DEPTH = 6;
/** A shorter container is as quick to read through as to look up. */
const SHORTEST = 64;
const ENTRY_BYTES = 16;

/** With room for the zero that ends it, and for a load of 16 bytes from there. */
export const WINDOW = memory.data(WINDOW_BYTES + 32, 16);
/** The outline's entries for the containers that ended in this window. */
export const ENTRIES = memory.data((WINDOW_BYTES / SHORTEST + 1) * OUTLINE_DEPTH * ENTRY_BYTES, 16);
/** By depth, for each open container: the byte that will close it, and what is known of its entry. */
const CLOSERS = memory.data(MAX_DEPTH + 1);
const OPEN_ENTRIES = memory.data((OUTLINE_DEPTH + 1) * ENTRY_BYTES, 16);

const END_OF_WINDOW = 0;
const TAB = 0x09;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;
const QUOTE = 0x22;
const PLUS = 0x2b;
const COMMA = 0x2c;
const MINUS = 0x2d;
const DOT = 0x2e;
const ZERO = 0x30;
const COLON = 0x3a;
const OPEN_ARRAY = 0x5b;
const BACKSLASH = 0x5c;
const LETTER_A = 0x61;
const LETTER_E = 0x65;
const LETTER_U = 0x75;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
/** From an opening bracket or brace to its partner. */
const TO_CLOSER = 2;
const LOWER_CASE = 0x20;

/** As one load gives them, with the first letter lowest. */
const TRUE: u64 = 0x65757274;
const FALSE: u64 = 0x65736c6166;
const NULL: u64 = 0x6c6c756e;
/** The eight that may follow a backslash by themselves: `"\/bfnrt`. */
const SHORT_ESCAPES = (i64(0x74726e66) << 32) | 0x622f5c22;

/** What comes next. A window may end anywhere, so this is all that one passes on to the next. */
const enum Next {
  FirstMember,
  Key,
  RestOfKey,
  Colon,
  Value,
  RestOfString,
  // A document can end at these.
  Separator,
  RestOfInteger,
  AfterInteger,
  RestOfFraction,
  RestOfExponent,
}

let pending = Next.Value;
let depth = 0;
let line = 1;
let entries = 0;
/** How many bytes of a token were right before it broke off. */
let matched = 0;
/** How many entries the last window added. */
export let added = 0;
/** Where in the document the next window must start. It repeats a token that the last one cut. */
export let resumeAt = 0;
export let isTooDeep = false;

export function reset(): void {
  pending = Next.Value;
  depth = entries = resumeAt = 0;
  line = 1;
  isTooDeep = false;
}

export function isComplete(): bool {
  return depth === 0 && pending >= Next.Separator;
}

/** Scans `length` bytes of the window. Gives the first offset in the document that is wrong, or that it has not seen. */
export function scan(length: i32): i32 {
  store<u8>(WINDOW + length, END_OF_WINDOW);
  added = matched = 0;
  const toDocument = resumeAt - i32(WINDOW);
  let at = WINDOW;
  let next = pending;
  // The steps stand in the order in which a member meets them, so that most follow on without a jump.
  while (true) {
    if (next === Next.Separator) {
      at = inline.always(skipSpace(at));
      if (depth === 0) break;
      const closer = byteAt(CLOSERS + depth);
      if (byteAt(at) === closer) {
        close(i32(++at) + toDocument);
        continue;
      }
      if (byteAt(at) !== COMMA) break;
      at++;
      next = closer === CLOSE_OBJECT ? Next.Key : Next.Value;
    } else if (next === Next.FirstMember) {
      at = inline.always(skipSpace(at));
      if (byteAt(at) === END_OF_WINDOW) break;
      const closer = byteAt(CLOSERS + depth);
      next = byteAt(at) === closer ? Next.Separator : closer === CLOSE_OBJECT ? Next.Key : Next.Value;
    }
    if (next === Next.Key) {
      at = inline.always(skipSpace(at));
      if (byteAt(at) !== QUOTE) break;
      at++;
      next = Next.RestOfKey;
    }
    if (next === Next.RestOfKey) {
      at = inline.always(skipText(at));
      if (byteAt(at) !== QUOTE) break;
      at++;
      next = Next.Colon;
    }
    if (next === Next.Colon) {
      at = inline.always(skipSpace(at));
      if (byteAt(at) !== COLON) break;
      at++;
      if (byteAt(at) === SPACE) at++;
      next = Next.Value;
    }
    if (next === Next.Value) {
      at = inline.always(skipSpace(at));
      const first = byteAt(at);
      if (first === QUOTE) {
        at++;
        next = Next.RestOfString;
      } else if (first === OPEN_OBJECT || first === OPEN_ARRAY) {
        isTooDeep = depth === MAX_DEPTH;
        if (isTooDeep) break;
        open(first, i32(at++) + toDocument);
        next = Next.FirstMember;
      } else if (first === MINUS || isDigit(first)) {
        const sign = i32(first === MINUS);
        if (!hasDigit(at, sign)) break;
        at += sign + 1;
        next = byteAt(at - 1) === ZERO ? Next.AfterInteger : Next.RestOfInteger;
      } else {
        const letters = lettersOfWord(at);
        if (letters === 0) break;
        at += letters;
        next = Next.Separator;
      }
    }
    if (next === Next.RestOfString) {
      at = inline.always(skipText(at));
      if (byteAt(at) !== QUOTE) break;
      at++;
      next = Next.Separator;
    } else if (next > Next.Separator) {
      if (next !== Next.AfterInteger) while (isDigit(byteAt(at))) at++;
      const byte = byteAt(at);
      if (byte === END_OF_WINDOW) break;
      if (byte === DOT && next < Next.RestOfFraction) {
        if (!hasDigit(at, 1)) break;
        at += 2;
        next = Next.RestOfFraction;
      } else if ((byte | LOWER_CASE) === LETTER_E && next < Next.RestOfExponent) {
        const lead = byteAt(at + 1) === PLUS || byteAt(at + 1) === MINUS ? 2 : 1;
        if (!hasDigit(at, lead)) break;
        at += lead + 1;
        next = Next.RestOfExponent;
      } else next = Next.Separator;
    }
  }
  pending = next;
  resumeAt = i32(at) + toDocument;
  return resumeAt + matched;
}

function open(opener: i32, start: i32): void {
  store<u8>(CLOSERS + ++depth, opener + TO_CLOSER);
  if (depth > OUTLINE_DEPTH) return;
  const entry = OPEN_ENTRIES + depth * ENTRY_BYTES;
  store<i32>(entry, start);
  store<i32>(entry, line, 8);
  store<i32>(entry, entries, 12);
}

function close(end: i32): void {
  const entry = OPEN_ENTRIES + depth * ENTRY_BYTES;
  if (depth-- > OUTLINE_DEPTH || end - load<i32>(entry) < SHORTEST) return;
  v128.store(ENTRIES + added++ * ENTRY_BYTES, i32x4.replace_lane(v128.load(entry), 1, end));
  entries++;
}

function byteAt(at: usize): i32 {
  return load<u8>(at);
}

function equalTo(bytes: v128, byte: i8): v128 {
  return i8x16.eq(bytes, i8x16.splat(byte));
}

/** A line can end only in white space, so this counts the lines too. */
function skipSpace(at: usize): usize {
  if (byteAt(at) > SPACE) return at;
  while (true) {
    const first = byteAt(at);
    if (first === LINE_FEED) line++;
    else if (first !== SPACE && first !== RETURN && first !== TAB) return at;
    at += 1 + ctz(~i8x16.bitmask(equalTo(v128.load(at, 1), i8(SPACE))));
  }
}

/** Goes on to the quote that ends a string, or to what a string may not hold. */
function skipText(at: usize): usize {
  while (true) {
    const bytes = v128.load(at);
    const marks = v128.or(equalTo(bytes, i8(QUOTE)), equalTo(bytes, i8(BACKSLASH)));
    const stops = i8x16.bitmask(v128.or(marks, i8x16.le_u(bytes, i8x16.splat(i8(SPACE - 1)))));
    if (stops === 0) {
      at += 16;
      continue;
    }
    at += ctz(stops);
    const escape = byteAt(at) === BACKSLASH ? bytesOfEscape(at) : 0;
    if (escape === 0) return at;
    at += escape;
  }
}

/** 0 if it is none. */
function bytesOfEscape(at: usize): i32 {
  if (v128.any_true(equalTo(i64x2.splat(SHORT_ESCAPES), load<i8>(at, 1)))) return 2;
  let length = 1;
  if (byteAt(at + 1) === LETTER_U) for (length = 2; length < 6 && isHex(byteAt(at + length));) length++;
  return length === 6 ? 6 : brokenAfter(length);
}

/** The length of `true`, `false` or `null`, or 0 if none of them is there. */
function lettersOfWord(at: usize): i32 {
  const bytes = load<u64>(at);
  const word = u8(bytes) === u8(TRUE) ? TRUE : u8(bytes) === u8(FALSE) ? FALSE : NULL;
  const letters = word === FALSE ? 5 : 4;
  const same = i32(ctz(bytes ^ word) >> 3);
  return same >= letters ? letters : brokenAfter(same);
}

function hasDigit(at: usize, lead: i32): bool {
  if (isDigit(byteAt(at + lead))) return true;
  brokenAfter(lead);
  return false;
}

function brokenAfter(bytes: i32): i32 {
  matched = bytes;
  return 0;
}

function isDigit(byte: i32): bool {
  return u32(byte - ZERO) < 10;
}

function isHex(byte: i32): bool {
  return isDigit(byte) || u32((byte | LOWER_CASE) - LETTER_A) < 6;
}
