import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { checkSize } from '../refusals.js';
import type { StoreContext } from '../store.js';

/**
 * For a thread that has nothing else to do. Waiting for the event loop, and a new buffer for each file,
 * cost about as much as checking the bytes.
 */
export function blockingReader(): NonNullable<StoreContext['readRegularFile']> {
  let room = Buffer.alloc(0);
  return (source, path) => {
    const stats = statSync(path);
    if (!stats.isFile()) return undefined;
    const { size } = stats;
    checkSize(source, size);
    // A byte to spare shows whether the file has grown, or been replaced, since it was measured.
    if (room.length <= size) room = Buffer.allocUnsafeSlow(size + Math.ceil(size / 4) + 1);
    const file = openSync(path, 'r');
    try {
      return readSync(file, room, 0, size + 1, 0) === size ? room.subarray(0, size) : undefined;
    } finally {
      closeSync(file);
    }
  };
}
