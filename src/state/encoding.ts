import { constants as bufferLimits } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import { constants as zlib, gunzipSync, gzipSync } from 'node:zlib';
import { SchedfixError } from '../model/errors.js';

const MAX_BYTES = 2 ** 30;
const CHUNK_BYTES = 2 ** 20;
const GZIP_SAMPLE_BYTES = 2 ** 14;
const MAX_DEFLATE_RATIO = 1032;

type Charset = 'utf-8' | 'utf-16le' | 'utf-16be';

/** A file's text, and how the file holds it. */
export interface Decoded {
  /** The text as UTF-8, without a BOM. For a plain file this is a view of its bytes. */
  readonly utf8: Buffer;
  /** The file's bytes after decompression. */
  readonly plain: Buffer;
  readonly gzip: boolean;
  readonly charset: Charset;
  readonly bomLength: number;
}

/** Puts other UTF-8 bytes in place of a range of `Decoded.utf8`. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly bytes: Buffer;
}

/** The text of a file as users save it: UTF-8 or UTF-16, with or without a BOM, plain or gzipped. */
export function decodeText(bytes: Buffer): string {
  return decodeUtf8(decode(bytes).utf8);
}

export function decodeUtf8(utf8: Buffer, start = 0, end = utf8.length): string {
  if (end - start > bufferLimits.MAX_STRING_LENGTH) {
    throw new SchedfixError(
      'too-large',
      'It holds over 512 MiB of text that must be read in one piece. Check that it is the right file.',
    );
  }
  return utf8.toString('utf8', start, end);
}

/** With `lenient`, a file that is cut short gives what there is of it. */
export function decode(bytes: Buffer, { lenient = false } = {}): Decoded {
  if (bytes.length > MAX_BYTES) throw tooLarge();
  const gzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
  const plain = gzip ? gunzip(bytes, lenient) : bytes;
  const [charset, bomLength] = detectCharset(plain);
  const body = plain.subarray(bomLength);
  if (charset !== 'utf-8' && body.length % 2 === 1 && !lenient) {
    throw new SchedfixError(
      'truncated-state',
      'Its UTF-16 text ends in the middle of a character. Restore it from a backup, or fetch it again.',
    );
  }
  return { utf8: charset === 'utf-8' ? body : utf16ToUtf8(body, charset), plain, gzip, charset, bomLength };
}

/** The file with the splices made, in its own encoding. No byte outside them is transcoded. */
export function encodeSpliced(file: Decoded, splices: readonly Splice[]): Buffer {
  const { utf8, plain, charset } = file;
  const width = (start: number, end: number): number =>
    charset === 'utf-8' ? end - start : 2 * utf16Length(utf8.subarray(start, end));

  const parts = [plain.subarray(0, file.bomLength)];
  let utf8At = 0;
  let plainAt = file.bomLength;
  for (const { start, end, bytes } of splices.toSorted((a, b) => a.start - b.start)) {
    const from = plainAt + width(utf8At, start);
    const to = from + width(start, end);
    if (!plain.subarray(from, to).equals(fromUtf8(utf8.subarray(start, end), charset))) {
      throw new SchedfixError(
        'corrupt-state',
        'The resource holds broken UTF-16, which a patch would alter. Fetch the state again, as UTF-8.',
      );
    }
    parts.push(plain.subarray(plainAt, from), fromUtf8(bytes, charset));
    plainAt = to;
    utf8At = end;
  }
  const spliced = Buffer.concat([...parts, plain.subarray(plainAt)]);
  return file.gzip ? gzipSync(spliced) : spliced;
}

function detectCharset([first, second, third]: Buffer): [Charset, bomLength: number] {
  if (first === 0xef && second === 0xbb && third === 0xbf) return ['utf-8', 3];
  if (first === 0xff && second === 0xfe) return ['utf-16le', 2];
  if (first === 0xfe && second === 0xff) return ['utf-16be', 2];
  // Without a BOM, the first character tells: it is ASCII in JSON and YAML.
  if (first && second === 0) return ['utf-16le', 0];
  if (first === 0 && second) return ['utf-16be', 0];
  return ['utf-8', 0];
}

/** Works in chunks, since a state can be longer than the longest string. */
function utf16ToUtf8(body: Buffer, charset: Charset): Buffer {
  const decoder = new StringDecoder('utf16le');
  const length = body.length - (body.length % 2);
  const parts: Buffer[] = [];
  for (let at = 0; at < length; at += CHUNK_BYTES) {
    const chunk = body.subarray(at, Math.min(at + CHUNK_BYTES, length));
    parts.push(Buffer.from(decoder.write(charset === 'utf-16be' ? Buffer.from(chunk).swap16() : chunk)));
  }
  return Buffer.concat([...parts, Buffer.from(decoder.end())]);
}

function utf16Length(utf8: Buffer): number {
  let units = 0;
  for (const byte of utf8) {
    if ((byte & 0xc0) !== 0x80) units += byte >= 0xf0 ? 2 : 1;
  }
  return units;
}

function fromUtf8(utf8: Buffer, charset: Charset): Buffer {
  if (charset === 'utf-8') return utf8;
  const bytes = Buffer.from(utf8.toString(), 'utf16le');
  return charset === 'utf-16be' ? bytes.swap16() : bytes;
}

function gunzip(bytes: Buffer, lenient: boolean): Buffer {
  // The trailer states the size, but is noise in a file that was cut short, so a sample must bear it out.
  const stated = bytes.length < 4 ? 0 : bytes.readUInt32LE(bytes.length - 4);
  try {
    if (stated > MAX_BYTES && estimatedSize(bytes) > MAX_BYTES) throw tooLarge();
    return gunzipSync(bytes, {
      maxOutputLength: MAX_BYTES,
      // One chunk of the right size saves joining many, which would double the memory.
      chunkSize: zlib.Z_DEFAULT_CHUNK + Math.min(stated, bytes.length * MAX_DEFLATE_RATIO, MAX_BYTES),
      finishFlush: lenient ? zlib.Z_SYNC_FLUSH : zlib.Z_FINISH,
    });
  } catch (error) {
    throw gzipFailure(error);
  }
}

function estimatedSize(gzipped: Buffer): number {
  const sample = gzipped.subarray(0, GZIP_SAMPLE_BYTES);
  return (gunzipSync(sample, { finishFlush: zlib.Z_SYNC_FLUSH }).length / sample.length) * gzipped.length;
}

function gzipFailure(error: unknown): unknown {
  const code = error instanceof Error && 'code' in error ? error.code : undefined;
  const advice = 'Restore it from a backup, or fetch it again.';
  if (code === 'ERR_BUFFER_TOO_LARGE') return tooLarge();
  if (error instanceof RangeError && error.message.includes('allocation failed'))
    return new SchedfixError('too-large', 'There is not enough memory to decompress it. Give schedfix more.');
  if (code === 'Z_BUF_ERROR')
    return new SchedfixError('truncated-state', `Its gzip data is cut short. ${advice}`);
  if (code === 'Z_DATA_ERROR')
    return new SchedfixError('corrupt-state', `Its gzip data is damaged. ${advice}`);
  return error;
}

function tooLarge(): SchedfixError {
  return new SchedfixError(
    'too-large',
    'It holds more than 1 GiB, the most that schedfix reads. Check that it is the right file, or split it.',
  );
}
