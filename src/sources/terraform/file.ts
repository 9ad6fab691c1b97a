import type { Replacement, EditSite } from '../../model/block.js';
import type { EditBlockStep, ValueEdit, ValuePath } from '../../model/plan.js';
import type { Value } from '../../model/values.js';
import { loadParser } from '../../hcl/parser.js';
import type { Source } from '../../hcl/tree.js';
import type { Reparsed, Siblings, TerraformInputFile } from '../editor.js';
import { Outline, type OutlineItem } from './outline.js';
import { editText, type EditedOutline } from './text.js';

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

/** A file of Terraform or Terragrunt, in HCL or its JSON form. */
export class HclFile implements TerraformInputFile {
  static async of(source: Source): Promise<HclFile | { readonly errorLine: number }> {
    const outline = Outline.of(source, await loadParser());
    return 'errorLine' in outline ? outline : new HclFile(source.file, outline);
  }

  /** Edits are made once for their trial, and again for the plan's steps. */
  private latest: { key: string; edited: (EditedOutline & Reparsed) | undefined } | undefined;

  private constructor(
    private readonly file: string,
    readonly outline: Outline,
  ) {}

  valueAt(path: ValuePath): string {
    return this.outline.valueAt(path);
  }

  get text(): string {
    return this.outline.text;
  }

  withValues(edits: readonly ValueEdit[]): (EditedOutline & Reparsed) | undefined {
    const key = JSON.stringify(edits);
    if (this.latest?.key !== key) this.latest = { key, edited: this.reparsed(editText(this.outline, edits)) };
    return this.latest.edited;
  }

  siblingsOf(path: ValuePath): Siblings | undefined {
    const { file, isJson, mask } = this.outline;
    if (this.isBlock(path)) return { members: file.members, inside: file, style: 'statements' };
    const parent = this.outline.find(path.slice(0, -1));
    if (parent?.type !== 'object' && parent?.type !== 'tuple') return undefined;
    const [open, close] = parent.type === 'tuple' ? ['[', ']'] : ['{', '}'];
    const inside = {
      start: mask.indexOf(open, parent.valueStart) + 1,
      end: mask.lastIndexOf(close, parent.end - 1),
    };
    return {
      members: parent.members,
      inside,
      style: isJson ? 'json' : parent.type === 'tuple' ? 'commas' : 'lines',
    };
  }

  withReplacements(replacements: readonly Replacement[], paths: readonly ValuePath[]): Reparsed | undefined {
    return this.reparsed(
      editText(
        this.outline,
        [],
        replacements,
        paths.filter((path) => !this.isBlock(path)),
      ),
    );
  }

  rebased(step: EditBlockStep): EditBlockStep | undefined {
    const { outline } = this;
    const [before, after] = [step.before, step.after].map((text) => outline.withText(`${text}\n`));
    const path = before?.file.members[0]?.path;
    const block = path && outline.find(path);
    if (!before || !after || !block) return undefined;
    const edits = editsBetween(before, after, path);
    const edited =
      edits.every((edit) => this.valueAt(edit.path) === edit.before) && this.withValues(edits)?.outline;
    const made = edited && edited.find(path);
    if (!edited || !made) return undefined;
    return {
      ...step,
      line: outline.lineOf(block),
      before: outline.textOf(block),
      after: edited.textOf(made),
    };
  }

  pathOf(site: EditSite): ValuePath | undefined {
    return this.outline.pathOf(site);
  }

  editTo(path: ValuePath, value: Value | undefined): ValueEdit {
    const before = this.valueAt(path);
    // A number that was written in quotes stays in quotes.
    const written = typeof value === 'number' && before.startsWith('"') ? String(value) : value;
    return { path, before, after: written === undefined ? '' : this.literal(written) };
  }

  /** Adds references such as `min_size` to the `ignore_changes` of the block that ends at a site. */
  toIgnoreEdits(block: EditSite, references: readonly string[]): ValueEdit[] | undefined {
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

  resourceAround(path: ValuePath): OutlineItem | undefined {
    const names = path.flatMap((step, index) => (typeof step === 'string' ? index : []));
    const isInResource = path[0] === 'resource' && /\.(tf|tofu)(\.json)?$/.test(this.file);
    return isInResource && names[2] !== undefined
      ? this.outline.find(path.slice(0, names[2] + 1))
      : undefined;
  }

  private isBlock(path: ValuePath): boolean {
    return path[0] === 'resource' && path.length === 3 && /\.(tf|tofu)$/.test(this.file);
  }

  private reparsed(edited: EditedOutline | undefined): (EditedOutline & Reparsed) | undefined {
    return edited && { ...edited, file: new HclFile(this.file, edited.outline) };
  }

  private literal(value: Value): string {
    const text = JSON.stringify(value);
    return this.file.endsWith('.tfvars.json') ? text : text.replace(/[$%](?=\{)/g, '$&$&');
  }
}
