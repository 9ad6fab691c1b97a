import { sha256 } from '../model/hash.js';
import type { Plan } from '../model/plan.js';
import { compareText } from '../model/text.js';

function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([left], [right]) => compareText(left, right)));
}

/** A hash of the plan's content, whatever the file's layout. A journal refers to its plan by this id. */
export function planId({ createdAt, entries }: Plan): string {
  return sha256(JSON.stringify({ createdAt, entries }, withSortedKeys)).slice(0, 12);
}
