// The one interface behind which each language is edited.
import type { Replacement, Slot, TextRange } from '../model/block.js';
import type { EditBlockStep, ValueEdit, ValuePath } from '../model/plan.js';
import { replaceAll } from '../model/text.js';
import type { Value } from '../model/values.js';

export interface EditedText {
  readonly text: string;
  /** Made one after another, these give the first text back. They hold only the edited members, and white space. */
  readonly undo: readonly Replacement[];
}

/** A block, a statement, a key with its value, or a list's item. */
export interface Member extends TextRange {
  readonly path: ValuePath;
}

/** The members of one file, map or list. */
export interface Siblings {
  readonly members: readonly Member[];
  /** Between the brackets. In indented YAML, from the colon of the key above. */
  readonly inside: TextRange;
  /** What sets members apart. `lines` need no commas, and `json` allows none after the last. */
  readonly style: 'statements' | 'lines' | 'commas' | 'json' | 'indented';
}

export interface Reparsed extends EditedText {
  readonly file: SourceFile;
}

/** A parsed file, which is edited in memory. */
export interface SourceFile {
  readonly text: string;
  /** The members among which a path's own stands, or would stand. */
  siblingsOf(path: ValuePath): Siblings | undefined;
  /** `paths` lead to the members that come or go. `undefined` if the new text does not parse. */
  withReplacements(replacements: readonly Replacement[], paths: readonly ValuePath[]): Reparsed | undefined;
  /** The source text of the value at a path, or nothing if there is none. */
  valueAt(path: ValuePath): string;
  /** `undefined` if an edit has no place. */
  withValues(edits: readonly ValueEdit[]): Reparsed | undefined;
  /** The same edits of values, as a step for the block as it is now. `undefined` if one of those values has changed. */
  rebased?(step: EditBlockStep): EditBlockStep | undefined;
}

/** A file that Terraform's evaluation leads into, and whose places are therefore known as slots. */
export interface SlottedFile extends SourceFile {
  /** The path of a slot's literal, or the path that its key would have. `undefined` within a string. */
  pathOf(slot: Slot): ValuePath | undefined;
  /** The edit that gives a path a value, in the file's own style. `undefined` removes the key. */
  editTo(path: ValuePath, value: Value | undefined): ValueEdit;
}

/** What an edit replaces in a file's text. */
export interface Placed {
  readonly replacements: readonly Replacement[];
  /** The object that gains or loses a member. */
  readonly container?: object;
}

/** Added and removed members move one another's commas and lines, so an object takes one in each round, and the text is parsed again. */
export function inRounds<F extends { readonly text: string }>(
  file: F,
  edits: readonly ValueEdit[],
  place: (file: F, edit: ValueEdit) => Placed | undefined,
  parse: (text: string) => F | undefined,
): { file: F; undo: Replacement[] } | undefined {
  if (edits.length === 0) return { file, undo: [] };
  const [replacements, waiting, busy] = [[] as Replacement[], [] as ValueEdit[], new Set<object>()];
  for (const edit of edits) {
    const placed = place(file, edit);
    if (!placed) return undefined;
    if (placed.container && busy.has(placed.container)) waiting.push(edit);
    else replacements.push(...placed.replacements);
    if (placed.container) busy.add(placed.container);
  }
  const { text, undo } = fromTheEnd(file.text, replacements);
  const next = parse(text);
  const rest = next && inRounds(next, waiting, place, parse);
  return rest && { file: rest.file, undo: [...rest.undo, ...undo] };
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
