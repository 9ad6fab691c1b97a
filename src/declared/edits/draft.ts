import type { ArgumentSpan, Span } from '../../model/block.js';

/** A block's text while it is being edited. */
export interface Draft {
  readonly text: string;
  /** As long as `text`, with HCL's strings and comments blanked out so that its structure can be searched. */
  readonly mask: string;
  readonly arguments: readonly ArgumentSpan[];
}

/** Replaces a span. Arguments move with the text, and one that is wholly replaced is dropped. */
export function splice(draft: Draft, { start, end }: Span, text: string, mask = text): Draft {
  const shift = text.length - (end - start);
  return {
    text: draft.text.slice(0, start) + text + draft.text.slice(end),
    mask: draft.mask.slice(0, start) + mask + draft.mask.slice(end),
    arguments: draft.arguments
      .filter((argument) => argument.start < start || argument.end > end)
      .map((argument) => {
        if (argument.end <= start) return argument;
        const before = argument.start >= end ? shift : 0;
        return {
          ...argument,
          start: argument.start + before,
          valueStart: argument.valueStart + before,
          end: argument.end + shift,
        };
      }),
  };
}

/** Inserts a new argument. `key` is its name as written, with everything up to the value. */
export function insertArgument(
  draft: Draft,
  at: number,
  parts: { before: string; name: string; key: string; value: string },
): Draft {
  const start = at + parts.before.length;
  const valueStart = start + parts.key.length;
  const added = { name: parts.name, start, valueStart, end: valueStart + parts.value.length };
  const next = splice(draft, { start: at, end: at }, parts.before + parts.key + parts.value);
  return { ...next, arguments: [...next.arguments, added].sort((left, right) => left.start - right.start) };
}

/** The edits that differ between HCL and JSON. */
export interface Editor {
  /** Adds an argument after `anchor`, or at the top of a block that has none. */
  add(draft: Draft, name: string, value: string, anchor: ArgumentSpan | undefined): Draft;
  remove(draft: Draft, name: string): Draft;
}
