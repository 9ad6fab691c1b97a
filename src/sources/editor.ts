// The one interface behind which each language is edited.
import type { Replacement, EditSite, TextRange } from '../model/block.js';
import type { EditBlockStep, ValueEdit, ValuePath } from '../model/plan.js';
import { replaceAll } from '../model/text.js';
import type { Value } from '../model/values.js';

export interface EditedText {
  readonly text: string;
  /** Applied in order, these restore the original text. They hold only the edited members and white space. */
  readonly undo: readonly Replacement[];
}

/** A block, a statement, a key with its value, or a list's item. */
export interface SourceMember extends TextRange {
  readonly path: ValuePath;
}

/** The members of one file, map or list. */
export interface Siblings {
  readonly members: readonly SourceMember[];
  /** Between the brackets. In indented YAML, from the colon of the key above. */
  readonly inside: TextRange;
  /** How members are separated. `lines` needs no commas, and `json` allows no trailing comma. */
  readonly style: 'statements' | 'lines' | 'commas' | 'json' | 'indented';
}

export interface Reparsed extends EditedText {
  readonly file: SourceFile;
}

/** A parsed file, which is edited in memory. */
export interface SourceFile {
  readonly text: string;
  /** The members of the file, map or list that holds the path, or would hold it. */
  siblingsOf(path: ValuePath): Siblings | undefined;
  /** `paths` name the members that are added or removed. `undefined` if the new text does not parse. */
  withReplacements(replacements: readonly Replacement[], paths: readonly ValuePath[]): Reparsed | undefined;
  /** The source text of the value at a path, or `''` if there is none. */
  valueAt(path: ValuePath): string;
  /** `undefined` if an edit does not fit the file. */
  withValues(edits: readonly ValueEdit[]): Reparsed | undefined;
  /** The step, redone against the block's current text. `undefined` if a value that the step edits has changed. */
  rebased?(step: EditBlockStep): EditBlockStep | undefined;
}

/** A file that Terraform or Terragrunt reads. Evaluation names each editable place in such a file by a `EditSite`. */
export interface TerraformInputFile extends SourceFile {
  /** The path of a site's literal, or the path that its key would have. `undefined` for a site inside a string. */
  pathOf(site: EditSite): ValuePath | undefined;
  /** The edit that gives a path a value, in the file's own style. `undefined` removes the key. */
  editTo(path: ValuePath, value: Value | undefined): ValueEdit;
}

/** What an edit replaces in a file's text. */
export interface Placed {
  readonly replacements: readonly Replacement[];
  /** The object that gains or loses a member. */
  readonly container?: object;
}

/**
 * Adding or removing a member shifts its neighbours' commas and lines, so each object gets one such
 * edit a round, and the text is parsed again between rounds.
 */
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
