import { printable } from '../../model/text.js';

/**
 * Words that GitHub turns into a mention, a reference, a link, an emoji or mathematics even when they
 * are escaped, and words with brackets, which are mostly addresses. Only a code span keeps them text.
 */
const NEEDS_CODE = /[@#$<[`]|:\/\/|www\.|:[\w+-]+:|\bgh-\d|\b[\da-f]{7,40}\b/i;

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

/** Untrusted text as a code span. Not for a table's cell, which a pipe ends even here. */
export function code(text: string): string {
  const shown = printable(text) || ' ';
  const ticks = '`'.repeat(longestBacktickRun(shown) + 1);
  const padding = /^[` ]|[` ]$/.test(shown) ? ' ' : '';
  return ticks + padding + shown + padding + ticks;
}

/** Sentences that may hold untrusted text, on one line that starts no block. */
export function prose(text: string): string {
  return printable(text)
    .trim()
    .split(' ')
    .map((word) => {
      if (!NEEDS_CODE.test(word)) return word.replace(/[\\*_~|&>\]]/g, '\\$&');
      return /[.,;]$/.test(word) ? code(word.slice(0, -1)) + word.slice(-1) : code(word);
    })
    .join(' ')
    .replace(/^[-+=]|(?<=^\d+)[.)]/, '\\$&');
}

/** Untrusted lines in a fence that none of them can close. */
export function fenced(language: string, lines: readonly string[]): string {
  // A tab is layout in a configuration file, and harmless here.
  const body = lines.map((line) => line.split('\t').map(printable).join('\t')).join('\n');
  const fence = '`'.repeat(Math.max(3, longestBacktickRun(body) + 1));
  return `${fence}${language}\n${body}\n${fence}`;
}
