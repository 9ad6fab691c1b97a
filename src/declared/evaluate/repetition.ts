import type { Key } from '../address.js';
import { expressionOf, type Body } from '../../hcl/tree.js';
import { evaluate } from './expression.js';
import { withName, type Names } from './names.js';
import {
  Mapping,
  Namespace,
  Sequence,
  sortedMembers,
  toBoolean,
  toNumber,
  toPrimitive,
  Unknown,
  unknownIn,
  type Evaluated,
} from './value.js';

/** A larger `count` is taken as unknown, so that a typo cannot exhaust memory. */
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

export function instancesOf(body: Body, names: Names): Instances | Unknown {
  const repetition = repetitionOf(body);
  // OpenTofu's alternative to a count of 0 or 1.
  const [enabled] = body.blocks.flatMap((block) =>
    block.type === 'lifecycle' ? (expressionOf(block, 'enabled') ?? []) : [],
  );
  const expression = repetition === 'single' ? enabled : expressionOf(body, repetition);
  const value = expression ? evaluate(expression, names) : true;
  const { read, expected } = READERS[repetition];
  return read(value) ?? unknownIn(value) ?? new Unknown(expected);
}

const READERS: Record<Repetition, { expected: string; read: (value: Evaluated) => Instances | undefined }> = {
  single: {
    expected: 'true or false',
    read(value) {
      const exists = toBoolean(value);
      return exists === undefined ? undefined : new Map(exists ? [[undefined, null]] : []);
    },
  },
  count: {
    expected: `a whole number up to ${MAX_COUNT.toLocaleString('en')}`,
    read(value) {
      const length = toNumber(value) ?? -1;
      if (!Number.isInteger(length) || length < 0 || length > MAX_COUNT) return undefined;
      return new Map(Array.from({ length }, (_, index) => [index, null]));
    },
  },
  for_each: {
    expected: 'a map, or a set of strings',
    read(value) {
      if (value instanceof Mapping) return new Map(sortedMembers(value));
      const keys = value instanceof Sequence && value.isSet ? value.items.map(toPrimitive) : [null];
      return keys.every((key) => typeof key === 'string')
        ? new Map(keys.map((key) => [key, key]))
        : undefined;
    },
  },
};

/** Adds `count` or `each` to the names. `eachValue` is lazy, so only expressions that read it depend on its variables. */
export function withRepetition(names: Names, key: Key, eachValue: () => Evaluated): Names {
  if (key === undefined) return names;
  if (typeof key === 'number') return withName(names, 'count', new Mapping(new Map([['index', key]])));
  return withName(names, 'each', new Namespace('each', (member) => (member === 'key' ? key : eachValue())));
}
