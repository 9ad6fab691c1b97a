// The one interface behind which each language is edited.
import type { Replacement } from '../model/block.js';
import type { EditBlockStep, ValueEdit, ValuePath } from '../model/plan.js';
import { replaceAll } from '../model/text.js';

export interface EditedText {
  readonly text: string;
  /** Made one after another, these give the first text back. They hold only the edited members, and white space. */
  readonly undo: readonly Replacement[];
}

/** A parsed file, which is edited in memory. */
export interface SourceFile {
  /** The source text of the value at a path, or nothing if there is none. */
  valueAt(path: ValuePath): string;
  /** `undefined` if an edit has no place. */
  withValues(edits: readonly ValueEdit[]): EditedText | undefined;
  /** The same edits of values, as a step for the block as it is now. `undefined` if one of those values has changed. */
  rebased?(step: EditBlockStep): EditBlockStep | undefined;
}

/** Makes replacements that do not overlap, the last in the text first, so that the offsets of the others hold. */
export function fromTheEnd(text: string, replacements: readonly Replacement[]): EditedText {
  const ordered = replacements.toSorted((left, right) => right.start - left.start || right.end - left.end);
  const undo = ordered.map(({ start, end, text: put }) => ({
    start,
    end: start + put.length,
    text: text.slice(start, end),
  }));
  return { text: replaceAll(text, ordered), undo: undo.reverse() };
}
