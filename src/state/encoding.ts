// A state's bytes as UTF-8, and back again in the form in which they came.
import { isUtf8 } from 'node:buffer';
import { constants, gunzipSync, gzipSync } from 'node:zlib';
import { SchedfixError } from '../model/errors.js';
import { isZstd, unzstd, zstd } from './zstd.js';

export const MAX_STATE_BYTES = 2 ** 30;
const MAX_DEFLATE_RATIO = 1032;
const UTF8_BOM = Buffer.from('\ufeff');

/** A file's text, and how the file holds it. */
export interface Decoded {
  /** The text as UTF-8, without a BOM. For a plain file this is a view of its bytes. */
  readonly utf8: Buffer;
  /** The bytes of a file that holds other text in the same way. */
  encode(utf8: readonly Buffer[]): Buffer;
}

/** Puts other UTF-8 bytes in place of a range of `Decoded.utf8`. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly bytes: Buffer;
}

/** Windows PowerShell saves a command's output as UTF-16, which starts with a BOM or with ASCII and a zero byte. */
function charsetOf([first, second]: Buffer): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if (first === 0xff || second === 0) return 'utf-16le';
  return first === 0xfe || first === 0 ? 'utf-16be' : 'utf-8';
}

/** UTF-16 without a BOM is valid UTF-8 too, byte by byte. */
export function isUtf8Text(bytes: Buffer): boolean {
  return charsetOf(bytes) === 'utf-8' && isUtf8(bytes);
}

export function decodeText(bytes: Buffer): string {
  return new TextDecoder(charsetOf(bytes)).decode(bytes);
}

/** With `lenient`, gzip data that is cut short gives what there is of it. */
export function decode(bytes: Buffer, { lenient = false } = {}): Decoded {
  if (bytes.length > MAX_STATE_BYTES) throw tooLarge();
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return decodePacked(gunzip(bytes, lenient), gzipSync);
  if (!isZstd(bytes)) return decodePlain(bytes);
  const unpacked = unzstd(bytes, MAX_STATE_BYTES);
  if (typeof unpacked !== 'string') return decodePacked(unpacked, zstd);
  throw unpacked === 'too-large' ? tooLarge() : damaged('Zstandard', unpacked === 'cut short');
}

function decodePacked(unpacked: Buffer, pack: (plain: Buffer) => Buffer): Decoded {
  const plain = decodePlain(unpacked);
  return { utf8: plain.utf8, encode: (utf8) => pack(plain.encode(utf8)) };
}

function decodePlain(bytes: Buffer): Decoded {
  const charset = charsetOf(bytes);
  if (charset === 'utf-8') {
    const bom = bytes.subarray(0, UTF8_BOM.equals(bytes.subarray(0, 3)) ? 3 : 0);
    return { utf8: bytes.subarray(bom.length), encode: (utf8) => Buffer.concat([bom, ...utf8]) };
  }
  // As a stream, so that a file which ends in the middle of a character reads as cut short there.
  const whole = Buffer.from(new TextDecoder(charset, { ignoreBOM: true }).decode(bytes, { stream: true }));
  const toUtf16 = (utf8: Buffer): Buffer => {
    const units = Buffer.from(utf8.toString(), 'utf16le');
    return charset === 'utf-16be' ? units.swap16() : units;
  };
  const text = decodePlain(whole);
  return {
    utf8: text.utf8,
    encode(utf8) {
      if (toUtf16(whole).equals(bytes)) return toUtf16(text.encode(utf8));
      throw new SchedfixError(
        'corrupt-state',
        'It holds broken UTF-16, which a patch would alter. Fetch the state again, as UTF-8.',
      );
    },
  };
}

/** The file with the splices made, and every other byte of its text as it was. */
export function encodeSpliced(file: Decoded, splices: readonly Splice[]): Buffer {
  const parts: Buffer[] = [];
  let at = 0;
  for (const { start, end, bytes } of splices.toSorted((left, right) => left.start - right.start)) {
    parts.push(file.utf8.subarray(at, start), bytes);
    at = end;
  }
  return file.encode([...parts, file.utf8.subarray(at)]);
}

function gunzip(bytes: Buffer, lenient: boolean): Buffer {
  const stated = bytes.length < 4 ? 0 : bytes.readUInt32LE(bytes.length - 4);
  try {
    return gunzipSync(bytes, {
      maxOutputLength: MAX_STATE_BYTES,
      // One chunk of the size that the trailer states saves joining many, which would double the memory.
      chunkSize:
        constants.Z_DEFAULT_CHUNK + Math.min(stated, bytes.length * MAX_DEFLATE_RATIO, MAX_STATE_BYTES),
      finishFlush: lenient ? constants.Z_SYNC_FLUSH : constants.Z_FINISH,
    });
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge();
    throw damaged('gzip', (error as NodeJS.ErrnoException).code === 'Z_BUF_ERROR');
  }
}

function damaged(format: string, isCutShort: boolean): SchedfixError {
  return new SchedfixError(
    isCutShort ? 'truncated-state' : 'corrupt-state',
    `Its ${format} data is ${isCutShort ? 'cut short' : 'damaged'}. Restore it from a backup, or fetch it again.`,
  );
}

function tooLarge(): SchedfixError {
  return new SchedfixError(
    'too-large',
    'It holds more than 1 GiB, the most that schedfix reads, or more than fits in memory. Check that it is the right file, or split it.',
  );
}
