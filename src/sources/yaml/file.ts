// Edits values of a YAML or JSON file, and keeps every other character. Printing the document again would reflow it.
import { basename } from 'node:path';
import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument, type Document } from 'yaml';
import { isRepeatedKey, markOf } from '../../declared/evaluate/yaml.js';
import type { Replacement, EditSite } from '../../model/block.js';
import { groupBy } from '../../model/collections.js';
import type { ValueEdit, ValuePath } from '../../model/plan.js';
import { withoutLoneReturns } from '../../model/text.js';
import type { Value } from '../../model/values.js';
import { isPulumiProjectFile } from '../../stores/discover/names.js';
import {
  fromTheEnd,
  inRounds,
  type Placed,
  type Reparsed,
  type Siblings,
  type TerraformInputFile,
} from '../editor.js';
import { siblingsIn } from './siblings.js';
import { addPair, keyOf, kinIn, rangeOf, removePair } from './members.js';
import { scalarLike } from './scalar.js';

/** A node at the place where it is written. Aliases are not followed, so each node has one path. */
interface YamlItem {
  readonly path: ValuePath;
  readonly node: unknown;
  readonly parent: YamlItem | undefined;
}

function parse(text: string): Document {
  return parseDocument(withoutLoneReturns(text), { logLevel: 'silent', uniqueKeys: isRepeatedKey });
}

export function errorLineIn(text: string): number | undefined {
  const [error] = parse(text).errors;
  return error && (error.linePos?.[0].line ?? 1);
}

function itemsFrom(root: unknown): YamlItem[] {
  const items: YamlItem[] = [{ path: [], node: root, parent: undefined }];
  for (const parent of items) {
    const add = (step: string | number, node: unknown): void =>
      void items.push({ path: [...parent.path, step], node, parent });
    if (isMap(parent.node)) for (const pair of parent.node.items) add(keyOf(pair), pair.value);
    if (isSeq(parent.node)) for (const [index, node] of parent.node.items.entries()) add(index, node);
  }
  return items;
}

function prefixesOf(path: ValuePath): ValuePath[] {
  return [...path.map((_, drop) => path.slice(0, path.length - drop)), []];
}

export class YamlFile implements TerraformInputFile {
  readonly #items: ReadonlyMap<string, YamlItem>;
  #byEnd: ReadonlyMap<number, readonly YamlItem[]> | undefined;

  /** `undefined` if the text does not parse, or holds no mapping or list. */
  static of(text: string, file: string): YamlFile | undefined {
    const { errors, contents } = parse(text);
    return errors.length === 0 && (isMap(contents) || isSeq(contents))
      ? new YamlFile(text, file, contents)
      : undefined;
  }

  private constructor(
    readonly text: string,
    private readonly file: string,
    root: unknown,
  ) {
    this.#items = new Map(itemsFrom(root).map((item) => [JSON.stringify(item.path), item]));
  }

  valueAt(path: ValuePath): string {
    const { start, end } = rangeOf(this.#find(path)?.node);
    return this.text.slice(start, end);
  }

  /** The line of a path's key, or that on which an edit adds the key. */
  lineOf(edit: ValueEdit): number {
    const { start = 0, text = '' } = this.#replacements(edit)?.at(-1) ?? {};
    return (this.text.slice(0, start) + (/^,?\s*/.exec(text)?.[0] ?? '')).split(/\r\n?|\n/).length;
  }

  pathOf({ end, key, isBeside }: EditSite): ValuePath | undefined {
    this.#byEnd ??= groupBy(this.#items.values(), ({ node }) => (isNode(node) ? markOf(node) : 0));
    const items = this.#byEnd.get(end) ?? [];
    if (key === undefined) return items.find(({ node }) => isScalar(node))?.path;
    const container = isBeside ? items[0]?.parent : items.find(({ node }) => isMap(node));
    return container && [...container.path, key];
  }

  /** Keeps the quote style of the old value, or else copies that of a related key. */
  editTo(path: ValuePath, value: Value | undefined): ValueEdit {
    const before = this.valueAt(path);
    if (value === undefined) return { path, before, after: '' };
    const item = this.#find(path);
    const container = this.#nearest(path.slice(0, -1)).node;
    const kin = isMap(container) ? kinIn(container, String(path.at(-1)))?.value : undefined;
    const isJson = /\.json\b/.test(basename(this.file));
    const after = isJson && typeof value !== 'number' ? JSON.stringify(value) : undefined;
    return { path, before, after: after ?? scalarLike(value, item?.node ?? kin, container, before) };
  }

  withValues(edits: readonly ValueEdit[]): Reparsed | undefined {
    const edited = inRounds<YamlFile>(
      this,
      edits,
      (file, edit) => file.#place(edit),
      (text) => YamlFile.of(text, this.file),
    );
    const isExact =
      edited &&
      edits.every(({ path, after }) => edited.file.valueAt(path) === after && !this.#isUnprovable(path)) &&
      edited.file.#without(edits) === this.#without(edits);
    return isExact ? { ...edited, text: edited.file.text } : undefined;
  }

  siblingsOf(path: ValuePath): Siblings | undefined {
    const item = this.#find(path.slice(0, -1));
    return item && siblingsIn(this.text, item.node, item.path, item.parent?.node);
  }

  withReplacements(replacements: readonly Replacement[]): Reparsed | undefined {
    const edited = fromTheEnd(this.text, replacements);
    const file = YamlFile.of(edited.text, this.file);
    return file && { ...edited, file };
  }

  #place(edit: ValueEdit): Placed | undefined {
    const isInPlace = edit.after !== '' && this.#find(edit.path) !== undefined;
    const replacements = this.#replacements(edit);
    return (
      replacements && {
        replacements,
        container: isInPlace ? undefined : this.#nearest(edit.path.slice(0, -1)),
      }
    );
  }

  /** An alias would repeat the edit elsewhere, and edits of Pulumi.yaml's settings have no proof that would notice. */
  #isUnprovable(path: ValuePath): boolean {
    if (!isPulumiProjectFile(basename(this.file))) return false;
    const anchors = prefixesOf(path).map((prefix) => {
      const node = this.#find(prefix)?.node;
      return isNode(node) ? node.anchor : undefined;
    });
    return [...this.#items.values()].some(({ node }) => isAlias(node) && anchors.includes(node.source));
  }

  /** The text of every scalar and alias off the edited paths, to check that an edit changed nothing else. */
  #without(edits: readonly ValueEdit[]): string {
    const edited = new Set(edits.flatMap(({ path }) => prefixesOf(path).map((one) => JSON.stringify(one))));
    return [...this.#items]
      .filter(([id, { node }]) => !edited.has(id) && (isScalar(node) || isAlias(node)))
      .map(([id, { path }]) => `${id} ${this.valueAt(path)}`)
      .join('\n');
  }

  #replacements({ path, after }: ValueEdit): Replacement[] | undefined {
    const item = this.#nearest(path);
    const missing = path.slice(item.path.length);
    if (after === '') return missing.length > 0 ? [] : this.#removal(item);
    if (missing.length > 0 && isMap(item.node)) return addPair(this.text, item.node, missing, after);
    const isNull = isScalar(item.node) && item.node.value === null;
    if (missing.length > 0 && !isNull) return undefined;
    const { start, end } = rangeOf(item.node);
    const value = missing.reduceRight((inner, key) => `{ "${key}": ${String(inner)} }`, after);
    const [lead, trail] = [isNull && this.text[start - 1] === ':', this.text[end] === '#' && start === end];
    return [{ start, end, text: `${lead ? ' ' : ''}${String(value)}${trail ? ' ' : ''}` }];
  }

  /** Removing a mapping's last key removes the mapping too, unless it is a list item or the root. */
  #removal({ path, parent }: YamlItem): Replacement[] | undefined {
    const map = parent?.node;
    if (!parent || !isMap(map)) return undefined;
    if (map.items.length === 1 && isMap(parent.parent?.node)) return this.#removal(parent);
    const pair = map.items.find((one) => keyOf(one) === path.at(-1));
    return pair && removePair(this.text, map, pair);
  }

  #find(path: ValuePath): YamlItem | undefined {
    return this.#items.get(JSON.stringify(path));
  }

  #nearest(path: ValuePath): YamlItem {
    return this.#find(path) ?? this.#nearest(path.slice(0, -1));
  }
}
