// Terraform silently ignores a key that nothing reads, so a misspelt key leaves its value unused.
import { distance } from 'fastest-levenshtein';
import type { Misspelling, Position } from '../../model/block.js';
import { cached } from '../../model/collections.js';
import type { ModuleScope } from '../evaluate/scope.js';
import type { Module } from '../module.js';
import { childrenOf, spell, type Body, type Expression } from '../../hcl/tree.js';
import { isUnsetLiteral, type Opening } from './follow.js';

/** A key that resembles a missing key which a module looked for, and that no module on the way reads. */
export function misspellingIn(
  openings: readonly Opening[],
  scope: ModuleScope,
): { misspelling: Misspelling; position: Position } | undefined {
  for (const { site, beside = [] } of openings) {
    const { key: expected, file } = site;
    for (const [written, lead] of beside) {
      if (expected && resembles(written, expected) && !isUnsetLiteral(lead) && !isRead(written, scope))
        return { misspelling: { written, expected }, position: { file, line: lead.line } };
    }
  }
  return undefined;
}

/** The providers themselves say both `min_size` and `min_capacity`, and both `start_time` and `start_date`. */
function gist(key: string): string {
  return key
    .toLowerCase()
    .replace(/[_-]/g, '')
    .replace(/capacity$/, 'size')
    .replace(/date$/, 'time');
}

export function resembles(written: string, expected: string): boolean {
  const [left, right] = [gist(written), gist(expected)];
  if (left === right) return true;
  // `zone2` is not a typo of `zone`, and in a short word one changed letter makes another word.
  if (right.length < 5 || left[0] !== right[0] || /\d/.test(left + right)) return false;
  const letters = (word: string): string => Array.from(word).sort().join('');
  const allowed = right.length >= 10 || letters(left) === letters(right) ? 2 : 1;
  return distance(left, right) <= allowed && left.startsWith('min') === right.startsWith('min');
}

const keysByModule = new WeakMap<Module, Set<string>>();

function isRead(key: string, { module, caller }: ModuleScope): boolean {
  const keys = cached(keysByModule, module, () => {
    const blocks = [...module.resources.values(), ...module.calls.values()].map(({ body }) => body);
    return new Set([module.locals, ...blocks, ...module.outputs.values()].flatMap(keysReadIn));
  });
  return keys.has(key) || (caller !== undefined && isRead(key, caller.scope));
}

function keysReadIn(body: Body): string[] {
  return [
    ...body.arguments.flatMap(({ expression }) => keysReadBy(expression)),
    ...body.blocks.flatMap(keysReadIn),
  ];
}

/** Any text may be looked up, as in `lookup(plan, "zone")`. The keys of an object are written, not read. */
function keysReadBy(expression: Expression): string[] {
  if (expression.type === 'literal') return typeof expression.value === 'string' ? [expression.value] : [];
  if (expression.type === 'object') return expression.entries.flatMap(([, value]) => keysReadBy(value));
  const inner = childrenOf(expression).flatMap(keysReadBy);
  // `var.timezone` and `local.timezone` are no keys.
  const isKey = expression.type === 'attribute' && !/^(var|local)$/.test(spell(expression.of) ?? '');
  return isKey ? [expression.name, ...inner] : inner;
}
