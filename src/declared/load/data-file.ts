// A YAML or JSON file as an expression, so that a value is followed into the file as into any object.
import type { Node, Pair } from 'yaml';
import { literal, OPAQUE, type Expression, type Source } from '../../hcl/tree.js';
import { cached } from '../../model/collections.js';
import { parseYaml, yamlPackage } from '../evaluate/functions/encodings.js';

/** The offset by which a slot names a node. Nested block mappings all end at one offset, so their start is taken. */
export function markOf(node: Node): number {
  const [start = 0, end = 0] = node.range ?? [];
  return 'items' in node && !node.flow ? start : end;
}

/** `isTemplate` is for `templatefile()`, which replaces what stands in `${ }` and `%{ }`. */
export function parseDataFile({ file, text: saved }: Source, isTemplate: boolean): Expression | undefined {
  const { isAlias, isMap, isNode, isScalar, isSeq, visit } = yamlPackage();
  // An editor counts from after the byte order mark.
  const text = saved.replace(/^\uFEFF/, '');
  const document = parseYaml(text);
  if (!document) return undefined;

  const lineStarts = Array.from(text.matchAll(/\r\n?|\n/g), ({ index }) => index);
  const lines = new Map<unknown, number>();
  let passed = 0;
  visit(document, (_, node) => {
    while (isNode(node) && (lineStarts[passed] ?? Infinity) < (node.range?.[0] ?? 0)) passed++;
    lines.set(node, passed + 1);
  });

  const expressions = new Map<unknown, Expression>();
  const read = (node: unknown): Expression =>
    cached(expressions, node, () => {
      if (isAlias(node)) return read(node.resolve(document));
      if (!isNode(node)) return literal(null);
      const at = { file, start: node.range?.[0] ?? 0, end: markOf(node), line: lines.get(node) ?? 1 };
      if (isSeq(node)) return { type: 'tuple', items: node.items.map(read), at };
      if (isMap(node)) {
        const isMerge = ({ key }: Pair): boolean => isScalar(key) && typeof key.value === 'symbol';
        const entries = node.items
          .filter((pair) => !isMerge(pair))
          .map(({ key, value }) => [read(key), read(value)] as const);
        // In `<<: [*a, *b]` the first wins, and the mapping's own keys win over both.
        const inherited = node.items
          .filter(isMerge)
          .flatMap(({ value }) => (isSeq(value) ? value.items : value));
        const own: Expression = { type: 'object', entries, at };
        if (inherited.length === 0) return own;
        return { type: 'call', name: 'merge', operands: [...inherited.map(read).reverse(), own], at };
      }
      const value = isScalar(node) ? node.value : undefined;
      if (typeof value === 'string')
        return { ...(isTemplate && /[$%]\{/.test(value) ? OPAQUE : literal(value)), at };
      const isPrimitive = typeof value === 'number' || typeof value === 'boolean' || value === null;
      return { ...(isPrimitive ? literal(value) : OPAQUE), at };
    });
  return read(document.contents);
}
