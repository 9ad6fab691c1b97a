import type { Span } from '../../model/block.js';
import { insertArgument, splice, type Draft, type Editor } from './draft.js';
import { INLINE_COMMENT } from './mask.js';

const INDENT = '  ';

export function hclEditor(newline: string): Editor {
  return {
    add(original, name, value, originalAnchor) {
      const draft = unfold(original, newline);
      const anchor = draft.arguments.find((argument) => argument.name === originalAnchor?.name);
      const line = lineAround(draft, anchor?.start ?? draft.mask.indexOf('{'));
      const head = draft.mask.slice(line.start, line.end);
      const indent = anchor ? (/^[ \t]*/.exec(head)?.[0] ?? '') : INDENT;
      // In a block that is not aligned throughout, the new line still follows a padded neighbour.
      const width = /^\s*([\w-]+ +) =/.exec(head)?.[1]?.length ?? 0;
      const at = anchor ? lineAround(draft, anchor.end).end : line.end;
      return insertArgument(draft, at, {
        before: newline + indent,
        name,
        key: `${name.padEnd(width)} = `,
        value,
      });
    },

    remove(original, name) {
      const draft = unfold(original, newline);
      const argument = draft.arguments.find((candidate) => candidate.name === name);
      if (!argument) return draft;
      const { start } = lineAround(draft, argument.start);
      const { end } = lineAround(draft, argument.end);

      const comments = [...draft.mask.slice(start, end).matchAll(new RegExp(`${INLINE_COMMENT}+|#+`, 'g'))];
      if (comments.length === 0) return splice(draft, { start, end: draft.mask.indexOf('\n', end) + 1 }, '');
      const indent = /^[ \t]*/.exec(draft.text.slice(start))?.[0] ?? '';
      const keep = (source: string): string =>
        indent +
        comments
          .map(({ index, 0: { length } }) => source.slice(start + index, start + index + length))
          .join(' ');
      return splice(draft, { start, end }, keep(draft.text), keep(draft.mask));
    },
  };
}

/** Whether every argument has lines of its own, or the block is one line that can be unfolded. */
export function isEditable({ mask, arguments: all }: Draft): boolean {
  if (!mask.includes('\n')) return all.length <= 1;
  return all.every(
    ({ start, end }) => /\n[ \t@]*$/.test(mask.slice(0, start)) && /^[ \t@#]*\r?\n/.test(mask.slice(end)),
  );
}

/** The line that holds an offset, without its ending. */
function lineAround({ mask }: Draft, offset: number): Span {
  const length = mask.slice(offset).search(/\r?\n|$/);
  return { start: mask.lastIndexOf('\n', offset - 1) + 1, end: offset + length };
}

/** Spreads a one-line block, which can hold only one argument, over several lines. */
function unfold(draft: Draft, newline: string): Draft {
  const { mask } = draft;
  if (mask.includes('\n')) return draft;
  const open = mask.indexOf('{') + 1;
  const close = mask.lastIndexOf('}');
  const inside = mask.slice(open, close);
  if (inside.trim() === '') return splice(draft, { start: open, end: close }, newline);
  const closed = splice(draft, { start: open + inside.trimEnd().length, end: close }, newline);
  return splice(closed, { start: open, end: close - inside.trimStart().length }, newline + INDENT);
}
