import type { WithTree } from '../syntax/parser.js';

/** In a mask, a comment that runs to the end of its line. */
export const LINE_COMMENT = '#';
/** In a mask, a comment in `/*`, which is one token however many lines it has. */
const INLINE_COMMENT = '@';

const VERBATIM = ['comment', 'string_lit', 'quoted_template', 'heredoc_template'];

/** HCL with its strings, heredocs and comments blanked out, leaving the lines that `terraform fmt` sees. */
export function maskOf(text: string, withTree: WithTree): string {
  return withTree(text, (root) => {
    let mask = '';
    for (const { startIndex, endIndex } of root.descendantsOfType(VERBATIM)) {
      if (startIndex < mask.length) continue;
      mask +=
        text.slice(mask.length, startIndex) + blank(text.slice(startIndex, endIndex).replace(/\r$/, ''));
    }
    return mask + text.slice(mask.length);
  });
}

function blank(token: string): string {
  if (token.startsWith('/*')) return INLINE_COMMENT.repeat(token.length);
  if (token.startsWith('#') || token.startsWith('//')) return LINE_COMMENT.repeat(token.length);
  if (token.startsWith('<<')) return 'x'.repeat(token.length);
  // A quoted string spans lines only inside an interpolation, which counts as a bracket.
  return `(${token.slice(1, -1).replace(/[^\r\n]/g, 'x')})`;
}
