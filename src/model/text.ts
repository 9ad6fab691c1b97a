import { closest, distance } from 'fastest-levenshtein';
import type { Replacement } from './block.js';

/** Control characters, line separators and the marks that reorder text. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Cs}\p{Bidi_Control}]/gu;
/** Most text fails this far cheaper test. */
const BEYOND_PLAIN_ASCII = /[^ -~]/;

/** Untrusted text with everything that could steer a terminal spelled out as `\uXXXX`. */
export function printable(text: string): string {
  if (!BEYOND_PLAIN_ASCII.test(text)) return text;
  return text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** YAML takes a lone CR for a line break and the `yaml` package does not, so a comment would swallow the file. */
export function withoutLoneReturns(text: string): string {
  return text.replace(/\r(?!\n)/g, '\n');
}

/** One word for a POSIX shell, whatever it holds. */
export function shellWord(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  if (printable(word) === word) return `'${word.replaceAll("'", `'\\''`)}'`;
  return `$'${printable(word.replace(/[\\']/g, '\\$&'))}'`;
}

export function shellCommand(words: readonly string[]): string {
  return words.map(shellWord).join(' ');
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  const digits = String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
  return `${digits} ${amount === 1 ? noun : plural}`;
}

/** Orders by code unit, so that no locale changes the order of results. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}

export function listOf(words: readonly string[]): string {
  return words.length < 3 ? words.join(' and ') : listOf([words.slice(0, -1).join(', '), ...words.slice(-1)]);
}

/** ` Did you mean X?` for the candidate that is closest to `typed`, or the empty string when none is close. */
export function didYouMean(typed: string, candidates: readonly string[]): string {
  if (candidates.length === 0) return '';
  const nearest = closest(typed, candidates);
  const near = distance(typed, nearest) <= Math.max(2, typed.length / 3);
  const meant = near
    ? nearest
    : candidates.find((candidate) => typed.length > 3 && candidate.includes(typed));
  return meant === undefined ? '' : ` Did you mean ${meant}?`;
}

/** Makes the replacements one after another. */
export function replaceAll(text: string, replacements: readonly Replacement[]): string {
  // `tail` is only ever added to, so replacements that go from the end to the start copy the text once.
  let [head, tail] = [text, ''];
  for (const { start, end, text: put } of replacements) {
    if (Math.max(start, end) > head.length) [head, tail] = [head + tail, ''];
    [head, tail] = [head.slice(0, start), put + head.slice(end) + tail];
  }
  return head + tail;
}
