// Node 20 has no Zstandard, which Pulumi writes under PULUMI_DIY_BACKEND_ZSTD. This is the reference library as WebAssembly.
import type * as Library from '@bokuweb/zstd-wasm';
import { messageOf } from '../model/errors.js';

/** A frame with no content and no stated size. Put first, it keeps the library from allocating whatever a file claims. */
const EMPTY_FRAME = Buffer.from('28b52ffd0000010000', 'hex');
const FIRST_ROOM = 2 ** 24;
/** `ZSTD_error_dstSize_tooSmall`, `dstBuffer_null` and `srcSize_wrong`. */
const [NO_ROOM, NO_MEMORY, CUT_SHORT] = ['-70', '-74', '-72'];

let loading: Promise<void> | undefined;
let library: typeof Library | undefined;

export function isZstd(bytes: Buffer): boolean {
  return bytes.subarray(0, 4).equals(EMPTY_FRAME.subarray(0, 4));
}

/** Must come before the functions below. `openStore` sees to it, so that parsing can stay synchronous. */
export function loadZstd(): Promise<void> {
  return (loading ??= import('@bokuweb/zstd-wasm').then(async (loaded) => {
    await loaded.init();
    library = loaded;
  }));
}

function loaded(): typeof Library {
  if (!library) throw new Error('Zstandard data was met before loadZstd() had finished.');
  return library;
}

export function zstd(plain: Buffer): Buffer {
  return Buffer.from(loaded().compress(plain));
}

export function unzstd(bytes: Buffer, limit: number): Buffer | 'too-large' | 'cut short' | 'damaged' {
  const { decompress } = loaded();
  const frames = Buffer.concat([EMPTY_FRAME, bytes]);
  for (let room = FIRST_ROOM; ; room *= 8) {
    try {
      const plain = decompress(frames, { defaultHeapSize: Math.min(room, limit) });
      return Buffer.from(plain.buffer, plain.byteOffset, plain.length);
    } catch (error) {
      const code = /-\d+$/.exec(messageOf(error))?.[0];
      if (code === NO_ROOM && room < limit) continue;
      if (code === NO_ROOM || code === NO_MEMORY || error instanceof RangeError) return 'too-large';
      return code === CUT_SHORT ? 'cut short' : 'damaged';
    }
  }
}
