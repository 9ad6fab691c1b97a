import { compareText } from '../../model/text.js';
import type { Primitive } from '../syntax/tree.js';

/** What an expression comes to. `undefined` is unknown, and a known collection may hold unknown items. */
export type Evaluated =
  undefined | Primitive | Evaluated[] | Set<string> | Map<string, Evaluated> | Namespace | NameOf;

/** Something whose members are worked out on demand: `var`, `local`, a module or a resource. */
export class Namespace {
  constructor(readonly get: (key: string) => Evaluated) {}
}

/** An unknown value that is made from the time of the apply, as is any part of it. */
export const FROM_CLOCK: Namespace = new Namespace(() => FROM_CLOCK);

/** An attribute that names a resource. It remembers the resource on its way through variables and outputs. */
export class NameOf {
  constructor(
    readonly type: string,
    readonly address: string,
    readonly name: string | undefined,
    /** An ARN stands for the name in an argument that takes either, but its text is unknown. */
    readonly isArn: boolean,
  ) {}
}

export function toPrimitive(value: Evaluated): Primitive | undefined {
  if (value instanceof NameOf) return value.isArn ? undefined : value.name;
  return typeof value === 'object' && value !== null ? undefined : value;
}

export function toText(value: Evaluated): string | undefined {
  return toPrimitive(value)?.toString();
}

export function toNumber(value: Evaluated): number | undefined {
  if (typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value)) return Number(value);
  return typeof value === 'number' && Number.isFinite(value) ? value : undefined;
}

export function toBoolean(value: Evaluated): boolean | undefined {
  if (value === true || value === 'true') return true;
  return value === false || value === 'false' ? false : undefined;
}

export function toSet(value: Evaluated): Set<string> | undefined {
  if (value instanceof Set) return value;
  const items = Array.isArray(value) ? value.map(toPrimitive) : [undefined];
  return items.every((item) => typeof item === 'string') ? new Set(items) : undefined;
}

/** A collection's keys and values, in the order in which Terraform visits them. */
export function entriesOf(value: Evaluated): [string | number, Evaluated][] | undefined {
  if (Array.isArray(value)) return [...value.entries()];
  if (!(value instanceof Map || value instanceof Set)) return undefined;
  return [...value.entries()].sort(([left], [right]) => compareText(left, right));
}

export function memberOf(value: Evaluated, key: Evaluated): Evaluated {
  const name = toText(key);
  if (name === undefined) return undefined;
  if (Array.isArray(value)) return value[toNumber(key) ?? -1];
  return value instanceof Map || value instanceof Namespace ? value.get(name) : undefined;
}
