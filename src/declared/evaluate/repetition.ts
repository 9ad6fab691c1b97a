import type { Key } from '../address.js';
import { expressionOf, type Body } from '../syntax/tree.js';
import { evaluate, type Names } from './expression.js';
import { entriesOf, Namespace, toBoolean, toNumber, type Evaluated } from './value.js';

/** A larger `count` is taken as unknown, so that a slip cannot exhaust memory. */
const MAX_COUNT = 10_000;

export type Repetition = 'count' | 'for_each' | 'single';

/** A block's instances, each with its `each.value`. */
export type Instances = ReadonlyMap<Key, Evaluated>;

export function repetitionOf(body: Body): Repetition {
  if (expressionOf(body, 'count')) return 'count';
  return expressionOf(body, 'for_each') ? 'for_each' : 'single';
}

export function repetitionOfKey(key: Key): Repetition {
  if (key === undefined) return 'single';
  return typeof key === 'number' ? 'count' : 'for_each';
}

/** `undefined` where it is unknown which instances there are. */
export function instancesOf(body: Body, names: Names): Instances | undefined {
  const repetition = repetitionOf(body);
  if (repetition === 'single') {
    // OpenTofu's alternative to a count of 0 or 1.
    const [enabled] = body.blocks.flatMap((block) =>
      block.type === 'lifecycle' ? (expressionOf(block, 'enabled') ?? []) : [],
    );
    const exists = enabled ? toBoolean(evaluate(enabled, names)) : true;
    return exists === undefined ? undefined : new Map(exists ? [[undefined, undefined]] : []);
  }

  const value = evaluate(expressionOf(body, repetition), names);
  if (repetition === 'for_each') {
    const entries = Array.isArray(value) ? undefined : entriesOf(value);
    return entries && new Map(entries);
  }
  const count = toNumber(value);
  if (count === undefined || !Number.isInteger(count) || count < 0 || count > MAX_COUNT) return undefined;
  return new Map(Array.from({ length: count }, (_, index) => [index, undefined]));
}

/** Adds `count` or `each` to the names. `eachValue` waits until it is read, so that only its readers rest on it. */
export function withRepetition(names: Names, key: Key, eachValue: () => Evaluated): Names {
  return (name) => {
    if (name === 'count' && typeof key === 'number') return new Map([['index', key]]);
    if (name !== 'each' || typeof key !== 'string') return names(name);
    return new Namespace((member) => {
      if (member === 'key') return key;
      return member === 'value' ? eachValue() : undefined;
    });
  };
}
