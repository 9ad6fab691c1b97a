// Edits literals and properties of a TypeScript or JavaScript file, and keeps every other character.
import type { Node, ObjectExpression, Program } from '@babel/types';
import type { Replacement, TextRange } from '../../../model/block.js';
import type { ValueEdit, ValuePath } from '../../../model/plan.js';
import { fromTheEnd, inRounds, type Placed, type Reparsed, type Siblings } from '../../editor.js';
import { kinOf } from '../../kin.js';
import type { ValueEditor } from '../traced.js';
import { bare, nameOf, parseScript, pathsIn } from './tree.js';

function rangeOf(node: Node | undefined): TextRange {
  return { start: node?.start ?? 0, end: node?.end ?? 0 };
}

function isString({ type }: Node): boolean {
  return type === 'StringLiteral';
}

function insert(at: number, text: string): Replacement {
  return { start: at, end: at, text };
}

export function errorLineIn(text: string, file: string): number | undefined {
  const parsed = parseScript(text, file);
  return typeof parsed === 'number' ? parsed : undefined;
}

export class ScriptFile implements ValueEditor {
  readonly paths: ReadonlyMap<Node, ValuePath>;
  readonly #nodes: ReadonlyMap<string, Node>;
  readonly #firstString: Node | undefined;

  /** `undefined` if the text does not parse. */
  static of(text: string, file: string): ScriptFile | undefined {
    const program = parseScript(text, file);
    return typeof program === 'number' ? undefined : new ScriptFile(text, file, program);
  }

  private constructor(
    readonly text: string,
    private readonly file: string,
    readonly program: Program,
  ) {
    this.paths = pathsIn(program);
    this.#nodes = new Map(Array.from(this.paths, ([node, path]) => [JSON.stringify(path), node]));
    this.#firstString = [...this.paths.keys()].find(isString);
  }

  valueAt(path: ValuePath): string {
    return this.#textOf(this.#find(path));
  }

  lineOf(edit: ValueEdit): number {
    const { start = 0, text = '' } = this.#replacements(edit)?.at(-1) ?? {};
    return (this.text.slice(0, start) + (/^,?\s*/.exec(text)?.[0] ?? '')).split('\n').length;
  }

  /** Keeps the quotes of the old string, or else copies those of a neighbour or of the file's first string. */
  editTo(path: ValuePath, value: string | number | undefined): ValueEdit {
    const before = this.valueAt(path);
    if (typeof value !== 'string') return { path, before, after: String(value ?? '') };
    const isPlain = /^[^"'`$\\\n\r]*$/.test(value);
    if (this.#find(path)?.type === 'TemplateElement')
      return { path, before, after: isPlain ? value : before };
    const neighbours = this.#objectAround(path)?.properties.flatMap((one) =>
      'value' in one ? one.value : [],
    );
    const model = neighbours?.find(isString) ?? this.#firstString;
    const quote = [before, this.#textOf(model)].map((text) => /^["'`]/.exec(text)?.[0]).find(Boolean) ?? '"';
    return { path, before, after: isPlain ? quote + value + quote : JSON.stringify(value) };
  }

  withValues(edits: readonly ValueEdit[]): Reparsed | undefined {
    const edited = inRounds<ScriptFile>(
      this,
      edits,
      (file, edit) => file.#place(edit),
      (text) => ScriptFile.of(text, this.file),
    );
    const isExact = edited && edits.every(({ path, after }) => edited.file.valueAt(path) === after);
    return isExact ? { ...edited, text: edited.file.text } : undefined;
  }

  /** A top-level statement such as `new Schedule("open", { … });` is known by the path of its arguments object. */
  siblingsOf(path: ValuePath): Siblings | undefined {
    const around = path.slice(0, -1);
    const node = around.length === 0 ? this.program : this.#find(around);
    const nameIn = (member: Node): Node | undefined => {
      if (member.type === 'ObjectProperty') return member.value;
      if (member.type !== 'ExpressionStatement') return member;
      return member.expression.type === 'NewExpression' ? member.expression.arguments[1] : undefined;
    };
    const among = (nodes: readonly (Node | null)[]): Siblings['members'] =>
      nodes.flatMap((member, index) => {
        const named = member && nameIn(member);
        return member
          ? { ...rangeOf(member), path: (named && this.paths.get(bare(named))) ?? [...around, index] }
          : [];
      });
    if (node?.type === 'Program')
      return { members: among(node.body), inside: { start: 0, end: this.text.length }, style: 'statements' };
    if (node?.type !== 'ObjectExpression' && node?.type !== 'ArrayExpression') return undefined;
    const { start, end } = rangeOf(node);
    const members = among(node.type === 'ObjectExpression' ? node.properties : node.elements);
    return { members, inside: { start: start + 1, end: end - 1 }, style: 'commas' };
  }

  withReplacements(replacements: readonly Replacement[]): Reparsed | undefined {
    const edited = fromTheEnd(this.text, replacements);
    const file = ScriptFile.of(edited.text, this.file);
    return file && { ...edited, file };
  }

  #place(edit: ValueEdit): Placed | undefined {
    const isInPlace = edit.after !== '' && this.#find(edit.path) !== undefined;
    const replacements = this.#replacements(edit);
    return replacements && { replacements, container: isInPlace ? undefined : this.#objectAround(edit.path) };
  }

  #replacements({ path, after }: ValueEdit): Replacement[] | undefined {
    const [node, object] = [this.#find(path), this.#objectAround(path)];
    if (node && after !== '') return [{ ...rangeOf(node), text: after }];
    if (!object) return undefined;
    if (after !== '') return this.#addition(object, String(path.at(-1)), after);
    const index = object.properties.findIndex((one) => 'value' in one && bare(one.value) === node);
    return index === -1 ? [] : [this.#removal(object, index)];
  }

  #addition(object: ObjectExpression, key: string, value: string): Replacement[] {
    const { properties } = object;
    const kinName = kinOf(
      key,
      properties.flatMap((one) => nameOf(one) ?? []),
    );
    const kin =
      properties.find((one) => kinName !== undefined && nameOf(one) === kinName) ?? properties.at(-1);
    const quote = /^["']/.exec(this.#textOf(kin))?.[0] ?? (/^[a-z_$][\w$]*$/i.test(key) ? '' : '"');
    const property = `${quote}${key}${quote}: ${value}`;
    if (!kin) return [insert(rangeOf(object).start + 1, ` ${property} `)];
    const { end } = rangeOf(kin);
    const { head, tail } = this.#around(kin);
    if (head.trim() !== '' || !/^\s*,?\s*(\/\/.*|\/\*.*\*\/\s*)?$/.test(tail))
      return [insert(end, `, ${property}`)];
    const line = (this.text.includes('\r\n') ? '\r\n' : '\n') + head + property;
    if (tail.trimStart().startsWith(',')) return [insert(end + tail.length, `${line},`)];
    return tail === '' ? [insert(end, `,${line}`)] : [insert(end, ','), insert(end + tail.length, line)];
  }

  /** Leaves comments in place: removed text is stored for undo, and a comment may be secret. */
  #removal({ properties }: ObjectExpression, index: number): Replacement {
    const [previous, property, next] = [-1, 0, 1].map((offset) => properties[index + offset]);
    const { start, end } = rangeOf(property);
    const isOnlyComma = (from: number, to: number): boolean => this.text.slice(from, to).trim() === ',';
    if (next && isOnlyComma(end, rangeOf(next).start)) return { start, end: rangeOf(next).start, text: '' };
    if (previous && isOnlyComma(rangeOf(previous).end, start))
      return { start: rangeOf(previous).end, end, text: '' };
    const { head } = this.#around(property);
    const [trail = '', lineBreak = ''] = /^[ \t]*,?[ \t]*(\r?\n)?/.exec(this.text.slice(end)) ?? [];
    return head.trim() === '' && lineBreak !== ''
      ? { start: start - head.length, end: end + trail.length, text: '' }
      : { start, end: end + trail.length - lineBreak.length, text: '' };
  }

  /** What stands before a node on its first line, and after the node on its last. */
  #around(node: Node | undefined): Record<'head' | 'tail', string> {
    const { start, end } = rangeOf(node);
    const head = this.text.slice(this.text.lastIndexOf('\n', start) + 1, start);
    return { head, tail: /^.*/.exec(this.text.slice(end))?.[0] ?? '' };
  }

  #find(path: ValuePath): Node | undefined {
    return this.#nodes.get(JSON.stringify(path));
  }

  #objectAround(path: ValuePath): ObjectExpression | undefined {
    const node = this.#find(path.slice(0, -1));
    return node?.type === 'ObjectExpression' ? node : undefined;
  }

  #textOf(node: Node | undefined): string {
    const { start, end } = rangeOf(node);
    return this.text.slice(start, end);
  }
}
