import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { formatPosition, type Position } from '../../model/block.js';
import type { ValuePath } from '../../model/plan.js';
import { withoutLoneReturns } from '../../model/text.js';
import { YamlFile } from '../yaml/file.js';
import { keyOf } from '../yaml/members.js';
import { readText, unparsed } from './files.js';
import { computed, untraced, type Traced, type Untraced } from './traced.js';

export function secretAt(at: Position): Untraced {
  return untraced(
    at,
    `is a secret, at ${formatPosition(at)}, and no secret is edited. Make the change by hand.`,
  );
}

export function yamlNames(stem: string): string[] {
  return ['yaml', 'yml', 'json'].map((extension) => `${stem}.${extension}`);
}

/** The values of the first of these files that exists. A value reached through an alias is edited at its anchor. */
export async function readYaml(names: readonly string[], cwd: string): Promise<Traced | undefined> {
  const found = await Promise.all(names.map((name) => readText(name, cwd)));
  const source = found.find(Boolean);
  if (!source || 'reason' in source) return source;
  const editor = YamlFile.of(source.text, source.name);
  const lineCounter = new LineCounter();
  const document = parseDocument(withoutLoneReturns(source.text), { logLevel: 'silent', lineCounter });
  const top = { file: source.name, line: 1 };
  if (document.contents === null) return { type: 'literal', value: null, at: top };
  if (!editor) return unparsed(source);
  const file = { name: source.name, realPath: source.realPath, editor };
  const anchored = new Map<string, Traced>();

  const valueOf = (node: unknown, path: ValuePath, key: unknown): Traced => {
    const start = [key, node].find(isNode)?.range?.[0] ?? 0;
    const place = { at: { ...top, line: lineCounter.linePos(start).line }, home: { file, path } };
    if (isAlias(node)) return anchored.get(node.source) ?? computed(place.at);
    if (isSeq(node)) {
      const items = node.items.map((item, index) => [String(index), trace(item, [...path, index])] as const);
      return { type: 'collection', isList: true, members: new Map(items), ...place };
    }
    if (!isMap(node)) {
      const value = isScalar(node) ? node.value : null;
      const isPlain = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
      return isPlain || value === null ? { type: 'literal', value, ...place } : computed(place.at);
    }
    if (node.has('secure')) return secretAt(place.at);
    const members = new Map<string, Traced>();
    for (const pair of node.items) {
      const name = keyOf(pair);
      const member = trace(pair.value, [...path, name], pair.key);
      if (name !== '<<') members.set(name, member);
      else for (const [inner, value] of mergedBy(member)) if (!members.has(inner)) members.set(inner, value);
    }
    return { type: 'collection', members, ...place };
  };
  const trace = (node: unknown, path: ValuePath, key?: unknown): Traced => {
    const value = valueOf(node, path, key);
    if (isNode(node) && !isAlias(node) && node.anchor) anchored.set(node.anchor, value);
    return value;
  };
  return trace(document.contents, []);
}

/** What `<<: *a` or `<<: [*a, *b]` brings in. */
function mergedBy(value: Traced): [string, Traced][] {
  if (value.type !== 'collection') return [];
  return value.isList ? [...value.members.values()].flatMap(mergedBy) : [...value.members];
}
