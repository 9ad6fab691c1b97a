import { sha256 } from '../model/hash.js';
import type { Plan } from '../model/plan.js';
import { compareText } from '../model/text.js';

function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([left], [right]) => compareText(left, right)));
}

/** Names a plan by its content, however its file is laid out. A journal finds its plan by it. */
export function planId({ createdAt, entries }: Plan): string {
  return sha256(JSON.stringify({ createdAt, entries }, withSortedKeys)).slice(0, 12);
}
