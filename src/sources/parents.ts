// Tells whether a path still leads through the objects and list items that it led through when an edit was planned.
import type { ValuePath } from '../model/plan.js';
import type { SourceFile } from './editor.js';

/** The keys whose value names an item of a list. */
export const ITEM_NAMES = ['name', 'id', 'scheduledActionName'];

/** An item's name, or else its position, such as `2 of 3`, which any insertion or removal changes. */
function markOfItem(file: SourceFile, list: ValuePath, index: number): string {
  const names = ITEM_NAMES.map(
    (key) => /^["']?([\w.-]+)["']?$/.exec(file.valueAt([...list, index, key]))?.[1],
  );
  const name = names.find(Boolean);
  if (name !== undefined) return name;
  let last = index;
  while (file.valueAt([...list, last + 1]) !== '') last++;
  return `${index + 1} of ${last + 1}`;
}

/** The keys and items above a value, as far as the file has them: `config`, `shop:hours`, `2 of 3`. */
export function parentsOf(file: SourceFile, path: ValuePath): string[] {
  const parents: string[] = [];
  for (const [depth, step] of path.entries()) {
    const isKeyOfValue = depth === path.length - 1 && typeof step === 'string';
    if (isKeyOfValue || file.valueAt(path.slice(0, depth + 1)) === '') break;
    parents.push(typeof step === 'number' ? markOfItem(file, path.slice(0, depth), step) : step);
  }
  return parents;
}

/** The parents that a path has in both files. An edit may add a mapping, or remove one that it empties. */
export function sharedParents(one: SourceFile, other: SourceFile, path: ValuePath): string[] {
  return parentsOf(one, path).slice(0, parentsOf(other, path).length);
}

export function hasParents(file: SourceFile, path: ValuePath, parents: readonly string[]): boolean {
  const present = parents.length > 0 ? parentsOf(file, path) : [];
  return parents.every((parent, depth) => parent === present[depth]);
}
