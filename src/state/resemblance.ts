import { SchedfixError } from '../model/errors.js';
import { decode } from './encoding.js';
import { skipValue } from './json/skip.js';
import { isMarkedTorn } from './torn.js';
import { isZstd } from './zstd.js';

/** How much of a file to look at. The shorter tries are for gzip data that is damaged further on. */
const HEAD_BYTES = [2 ** 16, 2 ** 11, 2 ** 9, 2 ** 8];
const NEXT_KEY = /\s*[{,]\s*"([^"]*)"\s*:\s*/y;
const PULUMI_BODY = /"urn:pulumi:|"manifest"\s*:\s*\{\s*"(time|magic)"|^\{\s*"(stack|latest)"\s*:/i;
/** A Pulumi envelope that is cut before anything in it could tell. */
const PULUMI_STUMP = /^(\{\s*("\w*|"manifest"[\s:{]*("\w*)?|"stack"\s*)?)?$/i;

/** Whether a file that could not be read was evidently meant to be a Terraform or Pulumi state. */
export function looksLikeState(bytes: Buffer): boolean {
  if (isMarkedTorn(bytes)) return true;
  const members = leadingMembers(headOf(bytes));
  const has = (key: string): boolean => members.has(key);
  const matches = (key: string, pattern: RegExp): boolean => has(key) && pattern.test(members.get(key) ?? '');

  if (has('format_version')) return false;
  if (has('serial') && has('lineage')) return true;
  if (has('encrypted_data') && (has('encryption_version') || matches('meta', /"key_provider\./))) return true;
  if (matches('resources', /"instances"\s*:/) && matches('resources', /"mode"\s*:\s*"(managed|data)"/))
    return true;
  if (['checkpoint', 'deployment', 'latest'].some((key) => matches(key, PULUMI_BODY))) return true;
  if (
    matches('version', /^[34]$/) &&
    ['checkpoint', 'deployment'].some((key) => matches(key, PULUMI_STUMP))
  ) {
    return true;
  }
  return matches('version', /^\d+$/) && (has('terraform_version') || (has('serial') && has('modules')));
}

function headOf(bytes: Buffer): Buffer {
  for (const length of HEAD_BYTES) {
    try {
      // Zstandard data unpacks whole or not at all.
      return decode(isZstd(bytes) ? bytes : bytes.subarray(0, length), { lenient: true }).utf8.subarray(
        0,
        HEAD_BYTES[0],
      );
    } catch (error) {
      if (!(error instanceof SchedfixError)) throw error;
      if (isZstd(bytes)) break;
    }
  }
  return Buffer.alloc(0);
}

/** The text of each top-level member, by lower-case key. One that is cut short runs to the end. */
function leadingMembers(utf8: Buffer): Map<string, string> {
  const text = utf8.toString('latin1');
  const members = new Map<string, string>();
  const nextKey = new RegExp(NEXT_KEY);
  for (let match = nextKey.exec(text); match; match = nextKey.exec(text)) {
    const start = nextKey.lastIndex;
    nextKey.lastIndex = skipValue(utf8, start);
    members.set((match[1] ?? '').toLowerCase(), text.slice(start, nextKey.lastIndex));
  }
  return members;
}
