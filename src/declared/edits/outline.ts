import type { Slot, Span } from '../../model/block.js';
import type { ValuePath } from '../../model/plan.js';
import { parseHcl } from '../syntax/hcl.js';
import { parseJsonValues } from '../syntax/json.js';
import type { WithTree } from '../syntax/parser.js';
import { childrenOf, type Body, type Expression, type Source } from '../syntax/tree.js';
import { maskOf } from './mask.js';

/** A block, an argument, a key with its value, or an operand. */
export interface Item extends Span {
  readonly path: ValuePath;
  readonly valueStart: number;
  readonly type: 'file' | 'block' | Expression['type'];
  readonly parent: Item | undefined;
  readonly members: Item[];
}

/** A file as an edit sees it: nested items, each with a path that outlasts edits to the others. */
export class Outline {
  readonly text: string;
  readonly isJson: boolean;
  /** As long as `text`, with strings and comments blanked out so that its structure can be searched. */
  readonly mask: string;
  readonly file: Item;
  private readonly byPath = new Map<string, Item>();
  private readonly byEnd = new Map<number, Item[]>();

  /** `undefined` if the text does not parse. */
  static of(source: Source, withTree: WithTree): Outline | undefined {
    const isJson = source.file.endsWith('.json');
    const body = isJson ? parseJsonValues(source) : parseHcl(source, () => true, withTree);
    if ('errorLine' in body) return undefined;
    return new Outline(source.text, isJson, isJson ? source.text : maskOf(source.text, withTree), body);
  }

  private constructor(text: string, isJson: boolean, mask: string, body: Body) {
    this.text = text;
    this.isJson = isJson;
    this.mask = mask;
    this.file = this.add(undefined, [], isJson ? 'object' : 'file', { start: 0, end: text.length });
    this.addBody(this.file, body);
  }

  find(path: ValuePath): Item | undefined {
    return this.byPath.get(JSON.stringify(path));
  }

  /** The path of a slot's literal, or the one that its key would have. */
  pathOf({ end, key }: Slot): ValuePath | undefined {
    const items = this.byEnd.get(end) ?? [];
    if (key === undefined) return items.find(({ type }) => type === 'literal')?.path;
    // JSON may wrap a block in a list.
    const container = items
      .map((item) => (item.type === 'tuple' ? item.members[0] : item))
      .findLast((item) => item?.type === 'block' || item?.type === 'object');
    return container && [...container.path, key];
  }

  /** The source text of the value at a path, or nothing if there is none. */
  valueAt(path: ValuePath): string {
    const item = this.find(path);
    return item ? this.text.slice(item.valueStart, item.end) : '';
  }

  textOf({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  lineOf({ start }: Span): number {
    return this.text.slice(0, start).split('\n').length;
  }

  private add(
    parent: Item | undefined,
    steps: ValuePath,
    type: Item['type'],
    span: Span,
    valueStart = span.start,
  ): Item {
    const path = [...(parent?.path ?? []), ...steps];
    const item = { path, type, parent, start: span.start, valueStart, end: span.end, members: [] };
    parent?.members.push(item);
    this.byPath.set(JSON.stringify(path), item);
    this.byEnd.set(item.end, [...(this.byEnd.get(item.end) ?? []), item]);
    return item;
  }

  private addBody(parent: Item, body: Body): void {
    for (const { name, start, expression } of body.arguments) this.addValue(parent, name, expression, start);
    for (const block of body.blocks)
      this.addBody(this.add(parent, [block.type, ...block.labels], 'block', block), block);
  }

  private addValue(parent: Item, name: string | number, expression: Expression, start?: number): void {
    const { at = parent, type } = expression;
    const item = this.add(
      parent,
      [name],
      expression.at ? type : 'opaque',
      { start: start ?? at.start, end: at.end },
      at.start,
    );
    if (type === 'object')
      for (const [index, [key, value]] of expression.entries.entries())
        this.addValue(item, key.type === 'literal' ? String(key.value) : index, value, key.at?.start);
    else if (type !== 'template')
      for (const [index, child] of childrenOf(expression).entries()) this.addValue(item, index, child);
  }
}
