import type { EditSite, TextRange } from '../../model/block.js';
import { firstIndex, groupBy, once } from '../../model/collections.js';
import type { ValuePath } from '../../model/plan.js';
import { parseHcl } from '../../hcl/hcl.js';
import { parseJsonValues } from '../../hcl/json.js';
import type { WithTree } from '../../hcl/parser.js';
import { childrenOf, type Body, type Expression, type Source } from '../../hcl/tree.js';

/** A block, an argument, a key with its value, or an operand. */
export interface OutlineItem extends TextRange {
  readonly path: ValuePath;
  readonly valueStart: number;
  readonly type: 'file' | 'block' | Expression['type'];
  readonly parent: OutlineItem | undefined;
  readonly members: OutlineItem[];
}

/** A file as nested items, each with a path that survives edits to the other items. */
export class Outline {
  readonly text: string;
  readonly isJson: boolean;
  readonly file: OutlineItem;
  private lineEnds: number[] | undefined;
  private knownMask: string | undefined;
  private readonly items: OutlineItem[] = [];
  private readonly byPath = once(() => new Map(this.items.map((item) => [JSON.stringify(item.path), item])));
  private readonly byEnd = once(() => groupBy(this.items, ({ end }) => end));

  static of(source: Source, withTree: WithTree): Outline | { readonly errorLine: number } {
    const body = source.file.endsWith('.json')
      ? parseJsonValues(source)
      : parseHcl(source, () => true, withTree);
    return 'errorLine' in body ? body : new Outline(source, body, withTree);
  }

  private constructor(
    private readonly source: Source,
    body: Body,
    private readonly withTree: WithTree,
  ) {
    this.text = source.text;
    this.isJson = source.file.endsWith('.json');
    this.file = this.add(undefined, [], this.isJson ? 'object' : 'file', { start: 0, end: this.text.length });
    this.addBody(this.file, body);
  }

  /** `text` with its strings and comments blanked out, so that a search finds only structure. Offsets are the same. */
  get mask(): string {
    return (this.knownMask ??= this.isJson ? this.text : maskOf(this.text, this.withTree));
  }

  /** `undefined` if the text does not parse. */
  withText(text: string): Outline | undefined {
    const outline = Outline.of({ ...this.source, text }, this.withTree);
    return 'errorLine' in outline ? undefined : outline;
  }

  find(path: ValuePath): OutlineItem | undefined {
    return this.byPath().get(JSON.stringify(path));
  }

  /** The path of a site's literal, or the path that its key would have. */
  pathOf({ end, key, isBeside, run }: EditSite): ValuePath | undefined {
    const items: OutlineItem[] = this.byEnd().get(end) ?? [];
    if (key === undefined)
      return items.find(({ type }) => type === 'literal' || (run !== undefined && type === 'template'))?.path;
    if (isBeside) return items[0]?.parent && [...items[0].parent.path, key];
    // JSON may wrap a block in a list.
    const container = items
      .map((item) => (item.type === 'tuple' ? item.members[0] : item))
      .findLast((item) => item?.type === 'block' || item?.type === 'object');
    return container && [...container.path, key];
  }

  /** The source text of the value at a path, or `''` if there is none. */
  valueAt(path: ValuePath): string {
    const item = this.find(path);
    return item ? this.text.slice(item.valueStart, item.end) : '';
  }

  textOf({ start, end }: TextRange): string {
    return this.text.slice(start, end);
  }

  lineOf({ start }: TextRange): number {
    const ends = (this.lineEnds ??= Array.from(this.text.matchAll(/\n/g), ({ index }) => index));
    return firstIndex(ends.length, (line) => (ends[line] ?? start) >= start) + 1;
  }

  private add(
    parent: OutlineItem | undefined,
    steps: ValuePath,
    type: OutlineItem['type'],
    span: TextRange,
    valueStart = span.start,
  ): OutlineItem {
    const path = parent?.path.concat(steps) ?? steps;
    const item = { path, type, parent, start: span.start, valueStart, end: span.end, members: [] };
    parent?.members.push(item);
    this.items.push(item);
    return item;
  }

  private addBody(parent: OutlineItem, body: Body): void {
    for (const { name, start, expression } of body.arguments) this.addValue(parent, name, expression, start);
    for (const block of body.blocks)
      this.addBody(this.add(parent, [block.type, ...block.labels], 'block', block), block);
  }

  private addValue(parent: OutlineItem, name: string | number, expression: Expression, start?: number): void {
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
    else for (const [index, child] of childrenOf(expression).entries()) this.addValue(item, index, child);
  }
}

/** In a mask, a comment that runs to the end of its line. */
export const LINE_COMMENT = '#';
/** In a mask, a comment in `/*`, which is one token however many lines it has. */
const INLINE_COMMENT = '@';

const VERBATIM = ['comment', 'string_lit', 'quoted_template', 'heredoc_template'];

/** HCL with its strings, heredocs and comments blanked out, leaving the lines that `terraform fmt` sees. */
function maskOf(text: string, withTree: WithTree): string {
  // Without escapes, templates and heredocs, a pattern finds the same tokens as a second parse would.
  if (!/\\|[$%]\{|<</.test(text)) return text.replace(/"[^"]*"|(?:#|\/\/)[^\r\n]*|\/\*[^]*?\*\//g, blank);
  return withTree(text, (root) => {
    let mask = '';
    for (const { startIndex, endIndex } of root.descendantsOfType(VERBATIM)) {
      if (startIndex < mask.length) continue;
      mask +=
        text.slice(mask.length, startIndex) + blank(text.slice(startIndex, endIndex).replace(/\r$/, ''));
    }
    return mask + text.slice(mask.length);
  });
}

function blank(token: string): string {
  if (token.startsWith('/*')) return INLINE_COMMENT.repeat(token.length);
  if (token.startsWith('#') || token.startsWith('//')) return LINE_COMMENT.repeat(token.length);
  if (token.startsWith('<<')) return 'x'.repeat(token.length);
  // A quoted string spans lines only inside an interpolation, which counts as a bracket.
  return `(${token.slice(1, -1).replace(/[^\r\n]/g, 'x')})`;
}
