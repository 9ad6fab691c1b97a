// Where each pair of a mapping, or item of a list, starts and ends.
import { isCollection, isMap, isPair } from 'yaml';
import type { ValuePath } from '../../model/plan.js';
import type { Siblings } from '../editor.js';
import { keyOf, rangeOf } from './members.js';

/** A block collection's range includes the comments after it, so the end of its last scalar is used. */
function endOf(text: string, node: unknown): number {
  if (isPair(node)) return endOf(text, node.value ?? node.key);
  if (isCollection(node) && !node.flow) return endOf(text, node.items.at(-1));
  const { start, end } = rangeOf(node);
  return start + text.slice(start, end).trimEnd().length;
}

export function siblingsIn(
  text: string,
  node: unknown,
  path: ValuePath,
  parent: unknown,
): Siblings | undefined {
  if (!isCollection(node)) return undefined;
  const { start, end } = rangeOf(node);
  const members = node.items.map((item, index) => {
    if (isPair(item))
      return { path: [...path, keyOf(item)], start: rangeOf(item.key).start, end: endOf(text, item) };
    const at = rangeOf(item).start;
    const dash = node.flow ? at : text.slice(0, at).search(/-\s+(?:&\S+\s+)?$/);
    return { path: [...path, index], start: dash === -1 ? at : dash, end: endOf(text, item) };
  });
  if (node.flow) return { members, inside: { start: start + 1, end: end - 1 }, style: 'json' };
  const keyEnd = rangeOf(isMap(parent) && parent.items.find(({ value }) => value === node)?.key).end;
  const colon = keyEnd > 0 ? (/^[ \t]*:(?:[ \t]+&\S+)?/.exec(text.slice(keyEnd))?.[0] ?? '') : '';
  return { members, inside: { start: keyEnd + colon.length, end: endOf(text, node) }, style: 'indented' };
}
