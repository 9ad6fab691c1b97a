// Edits one value of a Pulumi project file, and keeps every other character. Printing YAML again would reflow it.
import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isScalar, parseDocument, type Document, type Pair, type YAMLMap } from 'yaml';
import type { Replacement } from '../model/block.js';
import type { ValueEdit, ValuePath } from '../model/plan.js';
import { replaceAll } from '../model/text.js';
import type { SourceFile } from './editor.js';

function rangeOf(node: unknown): readonly [start: number, end: number, ...number[]] {
  return (isNode(node) ? node.range : undefined) ?? [0, 0];
}

function isNull(node: unknown): boolean {
  return node === null || (isScalar(node) && node.value === null);
}

function parse(text: string): Document {
  return parseDocument(text, { logLevel: 'silent', merge: true });
}

export function errorLineIn(text: string): number | undefined {
  const [error] = parse(text).errors;
  return error && (error.linePos?.[0].line ?? 1);
}

/** A YAML or JSON file whose top level is a mapping. */
export class YamlFile implements SourceFile {
  readonly text: string;
  readonly #document: Document;
  readonly #root: YAMLMap;

  /** `undefined` if the text does not parse. */
  static of(text: string): YamlFile | undefined {
    const document = parse(text);
    return document.errors.length === 0 && isMap(document.contents)
      ? new YamlFile(text, document, document.contents)
      : undefined;
  }

  private constructor(text: string, document: Document, root: YAMLMap) {
    this.text = text;
    this.#document = document;
    this.#root = root;
  }

  /** The source text of the value at a path, or nothing if there is none. */
  valueAt(path: ValuePath): string {
    const [start, end] = rangeOf(this.#document.getIn(path, true));
    return this.text.slice(start, end);
  }

  /** The line of a path's key, or that on which an edit adds it. */
  lineOf(edit: ValueEdit): number {
    const { start, text } = this.#replacement(edit);
    return (this.text.slice(0, start) + (/^\s*/.exec(text)?.[0] ?? '')).split('\n').length;
  }

  withValues([edit, ...rest]: readonly ValueEdit[]): ReturnType<SourceFile['withValues']> {
    if (!edit) return { text: this.text, undo: [] };
    const first = this.#edited(edit);
    const last = first?.file.withValues(rest);
    return first && last && { text: last.text, undo: [...last.undo, first.undo] };
  }

  /** `undefined` unless the new text reads as the old one with this one change, which an alias can prevent. */
  #edited(edit: ValueEdit): { file: YamlFile; undo: Replacement } | undefined {
    const replacement = this.#replacement(edit);
    const file = YamlFile.of(replaceAll(this.text, [replacement]));
    if (
      file?.valueAt(edit.path) !== edit.after ||
      !isDeepStrictEqual(file.#without(edit.path), this.#without(edit.path))
    )
      return undefined;
    const { start, end, text } = replacement;
    return { file, undo: { start, end: start + text.length, text: this.text.slice(start, end) } };
  }

  /** The content apart from one path, and from the mappings that held nothing else. */
  #without(path: ValuePath): unknown {
    const prune = (value: unknown, [key = '', ...rest]: ValuePath): unknown => {
      if (typeof value !== 'object' || value === null) return value ?? undefined;
      const { [key]: inner, ...others } = value as Record<string, unknown>;
      const kept = rest.length > 0 ? prune(inner, rest) : undefined;
      if (kept !== undefined) return { ...others, [key]: kept };
      return Object.keys(others).length > 0 ? others : undefined;
    };
    return prune(this.#document.toJS(), path);
  }

  #replacement({ path, after }: ValueEdit): Replacement {
    // The pairs on the way to the value, as far as they exist.
    const trail: { map: YAMLMap; pair: Pair }[] = [];
    let node: unknown = this.#root;
    for (const key of path) {
      const pair = isMap(node) && node.items.find((item) => isScalar(item.key) && item.key.value === key);
      if (!pair) break;
      trail.push({ map: node as YAMLMap, pair });
      node = pair.value;
    }

    const last = trail.at(-1);
    const missing = path.slice(trail.length);
    if (last && after === '') return this.#removal(trail.findLast(({ map }) => map.items.length > 1) ?? last);
    if (missing.length > 0 && isMap(node)) return this.#addition(node, missing, after);
    const [start, end] = rangeOf(node);
    const value = missing.reduceRight((inner, key) => `{ "${key}": ${String(inner)} }`, after);
    return {
      start,
      end,
      text: `${isNull(node) && this.text[start - 1] === ':' ? ' ' : ''}${value}${this.text[end] === '#' ? ' ' : ''}`,
    };
  }

  #addition(map: YAMLMap, keys: ValuePath, value: string): Replacement {
    const [start, end] = rangeOf(map);
    const [firstKey] = rangeOf(map.items[0]?.key);
    if (map.flow) {
      const pair = `${keys.map((key) => `"${key}": `).join('{ ')}${value}${' }'.repeat(keys.length - 1)}`;
      if (map.items.length === 0) return { start: start + 1, end: start + 1, text: pair };
      const [, at] = rangeOf(map.items.at(-1)?.value);
      const gap = /\s*$/.exec(this.text.slice(start, firstKey))?.[0] ?? '';
      return { start: at, end: at, text: `,${gap || ' '}${pair}` };
    }
    const newline = this.text.includes('\r\n') ? '\r\n' : '\n';
    const indent = this.text.slice(this.#lineStart(firstKey), firstKey);
    const lines = `${keys.map((key, depth) => `${indent}${'  '.repeat(depth)}${key}:`).join(newline)} ${value}`;
    // After the whole of the last line, which may end in a comment.
    const at = this.text[end - 1] === '\n' ? end : this.#lineEnd(end);
    return { start: at, end: at, text: this.text[at - 1] === '\n' ? lines + newline : newline + lines };
  }

  #removal({ map, pair }: { map: YAMLMap; pair: Pair }): Replacement {
    const [[start], [, end]] = [rangeOf(pair.key), rangeOf(pair.value)];
    if (!map.flow) return { start: this.#lineStart(start), end: this.#lineEnd(end - 1), text: '' };
    const index = map.items.indexOf(pair);
    const [previous, next] = [map.items[index - 1], map.items[index + 1]];
    if (previous) return { start: rangeOf(previous.value)[1], end, text: '' };
    return { start, end: next ? rangeOf(next.key)[0] : end, text: '' };
  }

  #lineStart(at: number): number {
    return this.text.slice(0, at).lastIndexOf('\n') + 1;
  }

  #lineEnd(at: number): number {
    return this.text.indexOf('\n', at) + 1 || this.text.length;
  }
}
