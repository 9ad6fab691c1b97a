// Reading bytes, up to the limit on a state's size.
import type { FileHandle } from 'node:fs/promises';
import { SchedfixError } from '../model/errors.js';
import { MAX_STATE_BYTES } from '../state/encoding.js';

/** Many states of up to this size fit in memory at once. */
export const SMALL_STATE_BYTES = 2 * 2 ** 20;

export function checkSize(source: string, size: number): void {
  if (size <= MAX_STATE_BYTES) return;
  throw new SchedfixError(
    'too-large',
    `${source} is larger than 1 GiB, the most that schedfix reads. If it is a state, split it.`,
  );
}

/** Reads a regular file from its start, wherever the descriptor stands. */
export async function readWhole(source: string, file: FileHandle): Promise<Buffer> {
  const { size } = await file.stat();
  checkSize(source, size);
  const bytes = Buffer.allocUnsafeSlow(size);
  let filled = 0;
  while (filled < size) {
    const { bytesRead } = await file.read(bytes, filled, size - filled, filled);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return bytes.subarray(0, filled);
}

/** Everything that a stream yields. An `expected` size saves a copy. */
export async function collect(
  source: string,
  stream: AsyncIterable<Uint8Array>,
  expected = 0,
): Promise<Buffer> {
  checkSize(source, expected);
  const room = Buffer.allocUnsafeSlow(expected);
  const overflow: Uint8Array[] = [];
  let filled = 0;
  let size = 0;
  for await (const chunk of stream) {
    checkSize(source, (size += chunk.length));
    if (size > expected) overflow.push(chunk);
    else {
      room.set(chunk, filled);
      filled = size;
    }
  }
  const head = room.subarray(0, filled);
  return overflow.length === 0 ? head : Buffer.concat([head, ...overflow]);
}
