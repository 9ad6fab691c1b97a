import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import type { Slot } from '../../model/block.js';
import type { EditBlockStep, ValueEdit, ValuePath } from '../../model/plan.js';
import { syntaxErrorAt } from '../../model/slips.js';
import { isInToolCache } from '../../declared/load/files.js';
import { loadParser } from '../../hcl/parser.js';
import type { SourceFile } from '../editor.js';
import { REFUSALS, type Choice } from './choices.js';
import { Outline, type Item } from './outline.js';
import { editText, type EditedText } from './text.js';

const GONE = { refusal: 'The file can no longer be read. Run this again.' };

/** The edits of values that turn one text of a block into another. */
function editsBetween(before: Outline, after: Outline, path: ValuePath): ValueEdit[] {
  const [old, now] = [before.find(path), after.find(path)];
  const edit = { path, before: before.valueAt(path), after: after.valueAt(path) };
  if (edit.before === edit.after) return [];
  if (now?.type !== 'block' && (now?.type !== 'object' || old?.type !== 'object')) return [edit];
  const members = [...(old?.members ?? []), ...now.members];
  const paths = new Map(members.map((member) => [JSON.stringify(member.path), member.path]));
  return [...paths.values()].flatMap((inner) => editsBetween(before, after, inner));
}

/** One of the user's files, open for editing in memory. */
export class EditableFile implements SourceFile {
  /** `file` is the path as reports spell it. Gives the reason where the file cannot be edited. */
  static async open(file: string, realPath: string): Promise<EditableFile | { refusal: string }> {
    if (isInToolCache(realPath)) return { refusal: REFUSALS.downloaded };
    const bytes = await readFile(realPath).catch(() => undefined);
    return bytes ? EditableFile.of(file, bytes, realPath) : GONE;
  }

  static async of(file: string, bytes: Buffer, realPath = file): Promise<EditableFile | { refusal: string }> {
    if (!isUtf8(bytes) || bytes.includes(0)) return { refusal: REFUSALS['not-utf-8'] };
    const source = { file, text: new TextDecoder().decode(bytes) };
    const outline = Outline.of(source, await loadParser());
    return 'errorLine' in outline
      ? { refusal: syntaxErrorAt(source, outline.errorLine) }
      : new EditableFile(file, realPath, outline);
  }

  private constructor(
    readonly file: string,
    readonly realPath: string,
    readonly outline: Outline,
  ) {}

  edited(edits: readonly ValueEdit[]): EditedText | undefined {
    return editText(this.outline, edits);
  }

  valueAt(path: ValuePath): string {
    return this.outline.valueAt(path);
  }

  withValues(edits: readonly ValueEdit[]): ReturnType<SourceFile['withValues']> {
    const edited = this.edited(edits);
    return edited && { text: edited.outline.text, undo: edited.undo };
  }

  rebased(step: EditBlockStep): EditBlockStep | undefined {
    const { outline } = this;
    const [before, after] = [step.before, step.after].map((text) => outline.withText(`${text}\n`));
    const path = before?.file.members[0]?.path;
    const block = path && outline.find(path);
    if (!before || !after || !block) return undefined;
    const edits = editsBetween(before, after, path);
    const edited =
      edits.every((edit) => this.valueAt(edit.path) === edit.before) && this.edited(edits)?.outline;
    const made = edited && edited.find(path);
    if (!edited || !made) return undefined;
    return {
      ...step,
      line: outline.lineOf(block),
      before: outline.textOf(block),
      after: edited.textOf(made),
    };
  }

  /** `undefined` where the slot is no item of the file, as within a string. */
  toEdits({ slot, value }: Choice): ValueEdit[] | undefined {
    const path = this.outline.pathOf(slot);
    if (!path) return undefined;
    const before = this.outline.valueAt(path);
    // A number that was written in quotes stays in quotes.
    const written = typeof value === 'number' && before.startsWith('"') ? String(value) : value;
    return [{ path, before, after: written === undefined ? '' : this.literal(written) }];
  }

  /** Adds references such as `min_size` to the `ignore_changes` of the block that ends at a slot. */
  toIgnoreEdits(block: Slot, references: readonly string[]): ValueEdit[] | undefined {
    const lifecycle = this.outline.pathOf({ ...block, key: 'lifecycle' });
    if (!lifecycle) return undefined;
    const path = [...lifecycle, 'ignore_changes'];
    const entries = references.map((reference) =>
      this.outline.isJson ? this.literal(reference) : reference,
    );
    const list = this.outline.find(path);
    if (!list) return [{ path, before: '', after: `[${entries.join(', ')}]` }];
    return entries.map((after, index) => ({
      path: [...path, list.members.length + index],
      before: '',
      after,
    }));
  }

  /** The `resource` block that holds a path, if any. */
  resourceAround(path: ValuePath): Item | undefined {
    const names = path.flatMap((step, index) => (typeof step === 'string' ? index : []));
    const isInResource = path[0] === 'resource' && /\.(tf|tofu)(\.json)?$/.test(this.file);
    return isInResource && names[2] !== undefined
      ? this.outline.find(path.slice(0, names[2] + 1))
      : undefined;
  }

  private literal(value: Choice['value']): string {
    const text = JSON.stringify(value);
    return this.file.endsWith('.tfvars.json') ? text : text.replace(/[$%](?=\{)/g, '$&$&');
  }
}
