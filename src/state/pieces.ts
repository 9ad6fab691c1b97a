// A patched state is nearly all the bytes of the original, so it is kept as views of them and not as a copy.

/** Bytes in one buffer, or in several that follow each other. */
export type Pieces = Buffer | readonly Buffer[];

/** Far more than a patch adds. Memory that is never touched costs nothing. */
const ROOM = 2 ** 20;
const roomy = new WeakSet<ArrayBufferLike>();

export function listPieces(pieces: Pieces): readonly Buffer[] {
  return Buffer.isBuffer(pieces) ? [pieces] : pieces;
}

export function sizeOf(pieces: Pieces): number {
  return listPieces(pieces).reduce((size, { length }) => size + length, 0);
}

export function joined(pieces: Pieces): Buffer {
  return Buffer.isBuffer(pieces) ? pieces : Buffer.concat(pieces);
}

/** Fills `target` with the bytes from `start` on, as far as there are any. */
export function copyFrom(pieces: Pieces, start: number, target: Buffer): void {
  let at = -start;
  for (const piece of listPieces(pieces)) {
    if (at + piece.length > 0 && at < target.length) piece.copy(target, Math.max(at, 0), Math.max(-at, 0));
    at += piece.length;
  }
}

/** A buffer that `whileJoined` may borrow. Nothing may be reading it in the background at that time. */
export function allocateWithRoom(size: number): Buffer {
  const whole = Buffer.allocUnsafeSlow(size + ROOM);
  roomy.add(whole.buffer);
  return whole.subarray(0, size);
}

/**
 * Calls `read` with the pieces as one buffer, which it must not keep. If `original` has room, its own bytes are
 * moved to make that buffer, and are moved back afterwards.
 */
export function whileJoined<T>(pieces: Pieces, original: Buffer, read: (bytes: Buffer) => T): T {
  const size = sizeOf(pieces);
  if (!roomy.has(original.buffer) || size > original.buffer.byteLength) return read(joined(pieces));

  const whole = Buffer.from(original.buffer);
  const there: Rearrangement = { moves: [], fills: [] };
  const back: Rearrangement = { moves: [], fills: [] };
  let [from, to] = [0, 0];
  const saveUpTo = (end: number): void => {
    back.fills.push({ at: from, bytes: Buffer.from(whole.subarray(from, end)) });
  };
  for (const piece of listPieces(pieces)) {
    const { byteOffset: start, length } = piece;
    if (piece.buffer === whole.buffer && start >= from) {
      saveUpTo(start);
      there.moves.push({ from: start, to, length });
      back.moves.push({ from: to, to: start, length });
      from = start + length;
    } else there.fills.push({ at: to, bytes: Buffer.from(piece) });
    to += length;
  }
  saveUpTo(size);

  rearrange(whole, there);
  try {
    return read(whole.subarray(0, size));
  } finally {
    rearrange(whole, back);
  }
}

interface Rearrangement {
  /** In ascending order of both `from` and `to`. */
  readonly moves: { from: number; to: number; length: number }[];
  readonly fills: { at: number; bytes: Buffer }[];
}

function rearrange(whole: Buffer, { moves, fills }: Rearrangement): void {
  // In this order, no range lands on one that has yet to move.
  const leftwards = moves.filter(({ from, to }) => to < from);
  const rightwards = moves.filter(({ from, to }) => to > from).reverse();
  for (const { from, to, length } of [...leftwards, ...rightwards]) whole.copyWithin(to, from, from + length);
  for (const { at, bytes } of fills) bytes.copy(whole, at);
}
