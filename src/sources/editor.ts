// The one interface behind which each language is edited.
import type { Replacement } from '../model/block.js';
import type { EditBlockStep, ValueEdit, ValuePath } from '../model/plan.js';

/** A parsed file, which is edited in memory. */
export interface SourceFile {
  /** The source text of the value at a path, or nothing if there is none. */
  valueAt(path: ValuePath): string;
  /** `undefined` if an edit has no place. Made one after another, the `undo` replacements give the first text back. */
  withValues(edits: readonly ValueEdit[]): { text: string; undo: readonly Replacement[] } | undefined;
  /** The same edits of values, as a step for the block as it is now. `undefined` if one of those values has changed. */
  rebased?(step: EditBlockStep): EditBlockStep | undefined;
}
