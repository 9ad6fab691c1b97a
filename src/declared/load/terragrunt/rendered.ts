// Terragrunt computes what the text alone cannot give, such as `get_env("ZONE")`. It renders the files on disk, so
// its result holds for an edited or regenerated unit only where the expression is unchanged.
import { isDeepStrictEqual } from 'node:util';
import { fromJson, literal, type Expression } from '../../../hcl/tree.js';
import { dig, isObject } from '../../../state/json/values.js';
import {
  formulaOf,
  Mapping,
  memberOf,
  Sequence,
  toPrimitive,
  Unknown,
  type Evaluated,
} from '../../evaluate/value.js';
import { callOf, memberIn, objectOf, unknownFrom } from './closed.js';
import type { UnitReader } from './reading.js';

/** Stands for a value that only Terragrunt can work out. */
export const UNKNOWN = Symbol('unknown');

/** A value as plain data. Each unknown part is taken from the same place in `fallback`, if `fallback` has it. */
export function toJson(value: Evaluated, fallback?: unknown): unknown {
  if (value instanceof Sequence)
    return value.items.map((item, index) =>
      toJson(item, Array.isArray(fallback) ? fallback[index] : undefined),
    );
  if (value instanceof Mapping)
    return Object.fromEntries(
      [...value.members].map(([key, item]) => [key, toJson(item, dig(fallback, key))]),
    );
  const primitive = toPrimitive(value);
  return primitive !== undefined ? primitive : fallback === undefined ? UNKNOWN : fallback;
}

/** A closed expression, and its value. */
interface Version {
  readonly expression: Expression;
  readonly value: Evaluated;
  readonly reading: UnitReader;
}

export function versionOf(expression: Expression, reading: UnitReader): Version {
  return { expression, value: reading.valueOf(expression), reading };
}

function partOf({ expression, value, reading }: Version, key: string | number): Version {
  return {
    expression:
      typeof key === 'string'
        ? memberIn(expression, key)
        : { type: 'index', of: expression, key: literal(key) },
    value: memberOf(value, key) ?? null,
    reading,
  };
}

function digestOf({ expression, value, reading }: Version): string {
  return formulaOf(value) ?? reading.digestOf(expression);
}

/**
 * The expression of `now`, with Terragrunt's `rendered` value in place of each part that evaluating `before` leaves
 * unknown or gets wrong. Such a part cannot be edited, and is unknown if it has changed since `before`.
 */
export function withRendered(now: Version, before: Version, rendered: unknown): Expression {
  const { expression } = now;
  if (isDeepStrictEqual(toJson(before.value), rendered)) return expression;
  const inner = (key: string | number, part: unknown): Expression =>
    withRendered(partOf(now, key), partOf(before, key), part);

  if (now.value instanceof Mapping && before.value instanceof Mapping && isObject(rendered)) {
    const [kept, old] = [now.value.members, before.value.members];
    if (isDeepStrictEqual(new Set(old.keys()), new Set(Object.keys(rendered)))) {
      const patches = [...old]
        .filter(([key, value]) => kept.has(key) && !isDeepStrictEqual(toJson(value), rendered[key]))
        .map(([key]) => [key, inner(key, rendered[key])] as const);
      return { ...callOf('merge', expression, objectOf(patches)), at: expression.at };
    }
  }
  const isAsLong = ({ value }: Version, { length }: readonly unknown[]): boolean =>
    value instanceof Sequence && !value.isSet && value.items.length === length;
  if (Array.isArray(rendered) && isAsLong(now, rendered) && isAsLong(before, rendered))
    return { type: 'tuple', items: rendered.map((item, index) => inner(index, item)), at: expression.at };

  if (digestOf(now) === digestOf(before)) return fromJson(rendered);
  return before.value instanceof Unknown ? expression : unknownFrom(expression);
}
