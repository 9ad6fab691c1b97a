import type { Span } from '../../model/block.js';

/** In a mask, a comment that runs to the end of its line. */
export const LINE_COMMENT = '#';
/** In a mask, a comment in `/*`, which is one token however many lines it has. */
export const INLINE_COMMENT = '@';

/** `text` with strings, heredocs and comments blanked out, leaving the lines that `terraform fmt` sees. */
export function maskOf(text: string, verbatim: readonly Span[]): string {
  let mask = '';
  for (const { start, end } of verbatim)
    mask += text.slice(mask.length, start) + blank(text.slice(start, end));
  return mask + text.slice(mask.length);
}

function blank(token: string): string {
  if (token.startsWith('/*')) return INLINE_COMMENT.repeat(token.length);
  if (token.startsWith('#') || token.startsWith('//')) return LINE_COMMENT.repeat(token.length);
  if (token.startsWith('<<')) return 'x'.repeat(token.length);
  // A quoted string spans lines only inside an interpolation, which counts as a bracket.
  return `(${token.slice(1, -1).replace(/[^\r\n]/g, 'x')})`;
}
