// Adds or removes one pair of a YAML or JSON mapping, in the style of its neighbours. No replacement covers a
// comment or another pair, so their text, which may be secret, is never stored for undo.
import { isNode, isScalar, type Pair, type YAMLMap } from 'yaml';
import { MERGE_KEY } from '../../declared/evaluate/yaml.js';
import type { Replacement, TextRange } from '../../model/block.js';
import type { ValuePath } from '../../model/plan.js';
import { kinOf } from '../kin.js';

export function rangeOf(node: unknown): TextRange {
  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  return { start, end };
}

export function keyOf({ key }: Pair): string {
  return isScalar(key) ? (key.source ?? String(key.value)) : String(key);
}

/** The pair that a new key goes after. To Terraform, a `<<` wins over the keys before it. */
export function kinIn({ items }: YAMLMap, key: string): Pair | undefined {
  const open = items.slice(items.findLastIndex((pair) => keyOf(pair) === MERGE_KEY) + 1);
  const kin = kinOf(key, open.map(keyOf));
  return open.find((pair) => keyOf(pair) === kin) ?? items.at(-1);
}

/** With several `keys`, the nested mappings are added too. */
export function addPair(text: string, map: YAMLMap, keys: ValuePath, value: string): Replacement[] {
  const kin = kinIn(map, String(keys[0]));
  const key = rangeOf(kin?.key);
  const quote = kin ? (/^["']/.exec(text.slice(key.start, key.end))?.[0] ?? '') : '"';
  const names = keys
    .map(String)
    .map((name) => (/^\w[\w:./-]*\w$/.test(name) ? quote + name + quote : `"${name}"`));
  if (map.flow) {
    const space = kin && /:\S/.test(text.slice(key.end, key.end + 2)) ? '' : ' ';
    const pair = `${names.map((name) => `${name}:${space}`).join(`{${space}`)}${value}${`${space}}`.repeat(names.length - 1)}`;
    return kin ? besideInFlow(text, kin, pair, space) : [insert(rangeOf(map).start + 1, pair)];
  }
  // Indent by the key's column, since the first key of a list item follows a dash.
  const indent = ' '.repeat(key.start - lineStart(text, key.start));
  const lines = names.map((name, depth) => `${newline(text)}${indent}${'  '.repeat(depth)}${name}:`);
  return [insert(lineEnd(text, kin ? extentOf(text, kin).end : 0), `${lines.join('')} ${value}`)];
}

function besideInFlow(text: string, kin: Pair, pair: string, space: string): Replacement[] {
  const { start, end } = extentOf(text, kin);
  const [head, tail] = [text.slice(lineStart(text, start), start), text.slice(end, lineEnd(text, end))];
  if (head.trim() !== '' || !/^\s*,?\s*(#.*)?$/.test(tail)) return [insert(end, `,${space}${pair}`)];
  const line = newline(text) + head + pair;
  if (tail.trimStart().startsWith(',')) return [insert(end + tail.length, `${line},`)];
  return tail === '' ? [insert(end, `,${line}`)] : [insert(end, ','), insert(end + tail.length, line)];
}

export function removePair(text: string, { items, flow }: YAMLMap, pair: Pair): Replacement[] {
  const { start, end } = extentOf(text, pair);
  const index = items.indexOf(pair);
  const [previous, next] = [items[index - 1], items[index + 1]].map((one) => one && extentOf(text, one));
  const isBare = (from: number, to: number): boolean => !text.slice(from, to).includes('#');
  const opensLine = text.slice(lineStart(text, start), start).trim() === '';
  if (next && (flow || !opensLine) && isBare(end, next.start)) return [remove(start, next.start)];
  if (flow && previous && isBare(previous.end, start)) return [remove(previous.end, end)];

  // The comment on the pair's line stays.
  const afterComma = end + (/^[ \t]*,?[ \t]*/.exec(text.slice(end, lineEnd(text, end)))?.[0].length ?? 0);
  if (!opensLine || afterComma < lineEnd(text, end)) return [remove(start, afterComma)];
  const lineBreak = /^(\r\n?|\n)?/.exec(text.slice(afterComma, afterComma + 2))?.[0] ?? '';
  return [remove(lineStart(text, start), afterComma + lineBreak.length)];
}

/** From a pair's key to the last character of its value. A block's own range takes in its last line break. */
function extentOf(text: string, { key, value }: Pair): TextRange {
  const { start } = rangeOf(key);
  return { start, end: start + text.slice(start, rangeOf(value ?? key).end).trimEnd().length };
}

function lineStart(text: string, at: number): number {
  let start = at;
  while (start > 0 && !/[\r\n]/.test(text.charAt(start - 1))) start--;
  return start;
}

function lineEnd(text: string, at: number): number {
  return at + text.slice(at).search(/[\r\n]|$/);
}

function newline(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? '\n';
}

function insert(at: number, text: string): Replacement {
  return { start: at, end: at, text };
}

function remove(start: number, end: number): Replacement {
  return { start, end, text: '' };
}
