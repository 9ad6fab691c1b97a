/** The deepest containers that a reader steps over: a resource's members in a Pulumi checkpoint. */
export const OUTLINE_DEPTH = 6;
/** A shorter container is quicker to scan again than to look up. */
const SHORTEST = 64;
/** In a usual state, there is one entry for more bytes than this. */
const BYTES_PER_ENTRY = 512;

const START = 0;
const END = 1;
const LINE = 2;
const ENTRY = 3;

/** Where a document's large, shallow containers start and end, in order of their starts. */
export class Outline {
  private entries: Int32Array;
  private length = 0;

  constructor(documentBytes: number) {
    this.entries = new Int32Array(ENTRY * Math.ceil(1 + documentBytes / BYTES_PER_ENTRY));
  }

  /** Gives the entry that `close` takes. */
  open(start: number, line: number): number {
    const entry = this.length;
    if (entry === this.entries.length) this.grow();
    this.entries[entry + START] = start;
    this.entries[entry + LINE] = line;
    this.length += ENTRY;
    return entry;
  }

  close(entry: number, end: number): void {
    if (end - (this.entries[entry + START] ?? 0) >= SHORTEST) this.entries[entry + END] = end;
    // Its children were shorter still, so it is the last entry.
    else this.length = entry;
  }

  endOf(start: number): number | undefined {
    return this.lookUp(start, END);
  }

  /** From 1. */
  lineOf(start: number): number | undefined {
    return this.lookUp(start, LINE);
  }

  private lookUp(start: number, part: number): number | undefined {
    for (let low = 0, high = this.length / ENTRY; low < high;) {
      const middle = (low + high) >>> 1;
      const found = this.entries[middle * ENTRY + START] ?? 0;
      if (found === start) return this.entries[middle * ENTRY + part];
      if (found < start) low = middle + 1;
      else high = middle;
    }
    return undefined;
  }

  private grow(): void {
    const larger = new Int32Array(this.entries.length * 2);
    larger.set(this.entries);
    this.entries = larger;
  }
}
