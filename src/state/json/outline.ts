import binary from '#json-scanner';

type Variables = 'MAX_DEPTH' | 'WINDOW' | 'WINDOW_BYTES' | 'ENTRIES' | 'added' | 'resumeAt' | 'isTooDeep';

/** What `scanner/scan.ts` exports. */
interface Scanner extends Readonly<Record<Variables, { readonly value: number }>> {
  readonly memory: { readonly buffer: ArrayBuffer };
  reset(): void;
  scan(length: number): number;
  isComplete(): number;
}

const scanner = new WebAssembly.Instance(new WebAssembly.Module(binary)).exports as Scanner;
const window = new Uint8Array(scanner.memory.buffer, scanner.WINDOW.value, scanner.WINDOW_BYTES.value);
const newEntries = new Int32Array(scanner.memory.buffer, scanner.ENTRIES.value);

export const MAX_DEPTH = scanner.MAX_DEPTH.value;

export class JsonFault extends Error {
  readonly reason: 'truncated' | 'malformed' | 'too-deep';
  readonly offset: number;

  constructor(reason: JsonFault['reason'], offset: number) {
    super(`${reason} JSON at byte ${offset}`);
    this.reason = reason;
    this.offset = offset;
  }
}

/** The four numbers of an entry. */
const START = 0;
const END = 1;
const LINE = 2;
const ENTRIES_BEFORE = 3;
const ENTRY = 4;
/** In a usual state, there is one entry for more bytes than this. */
const BYTES_PER_ENTRY = 256;

/** Where a document's large, shallow containers are. Their entries are in the order of their ends. */
export class JsonOutline {
  private readonly entries: Int32Array;

  constructor(entries: Int32Array) {
    this.entries = entries;
  }

  startOf(entry: number): number {
    return this.part(entry, START);
  }

  endOf(entry: number): number {
    return this.part(entry, END);
  }

  /** From 1. */
  lineOf(entry: number): number {
    return this.part(entry, LINE);
  }

  /** The entries directly inside one, or else inside the document, from last to first. */
  childrenOf(parent?: number): number[] {
    const first = parent === undefined ? 0 : this.part(parent, ENTRIES_BEFORE);
    const children: number[] = [];
    let child = (parent ?? this.entries.length / ENTRY) - 1;
    for (; child >= first; child = this.part(child, ENTRIES_BEFORE) - 1) children.push(child);
    return children;
  }

  private part(entry: number, part: number): number {
    return this.entries[entry * ENTRY + part] ?? 0;
  }
}

/** Validates a whole document, or throws a `JsonFault`. */
export function outlineOf(bytes: Buffer): JsonOutline {
  let entries: Int32Array = new Int32Array(ENTRY * Math.ceil(bytes.length / BYTES_PER_ENTRY));
  let filled = 0;
  scanner.reset();
  for (let end = 0; end < bytes.length;) {
    const start = scanner.resumeAt.value;
    end = Math.min(start + window.length, bytes.length);
    window.set(bytes.subarray(start, end));
    const reached = scanner.scan(end - start);
    if (reached < end) throw new JsonFault(scanner.isTooDeep.value ? 'too-deep' : 'malformed', reached);
    const added = newEntries.subarray(0, scanner.added.value * ENTRY);
    entries = withRoom(entries, filled + added.length);
    entries.set(added, filled);
    filled += added.length;
  }
  if (scanner.resumeAt.value < bytes.length || !scanner.isComplete())
    throw new JsonFault('truncated', bytes.length);
  return new JsonOutline(entries.subarray(0, filled));
}

function withRoom(entries: Int32Array, length: number): Int32Array {
  if (length <= entries.length) return entries;
  const larger = new Int32Array(2 * length);
  larger.set(entries);
  return larger;
}
