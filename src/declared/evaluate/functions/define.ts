import { asSequence, asText, convert, listOf } from '../convert.js';
import type { Runtime } from '../names.js';
import type { Evaluated, Sequence, Type } from '../value.js';

/**
 * One of Terraform's functions. Its `length` is the number of required operands, so an optional operand is a rest
 * parameter or has a default. It throws INVALID or UNDECIDED, mostly through helpers such as `asText`.
 */
export type Implementation = (this: Runtime, ...operands: Evaluated[]) => Evaluated;

export type Functions = Readonly<Record<string, Implementation>>;

export const STRING: Type = { kind: 'string' };

export function textList(items: readonly Evaluated[]): Sequence {
  return listOf(items, STRING);
}

/** An operand that must be a list of strings. An item may be null or unknown. */
export function itemsOfTextList(value: Evaluated): readonly Evaluated[] {
  return asSequence(convert(value, { kind: 'list', element: STRING })).items;
}

export function onText(transform: (text: string) => Evaluated): Implementation {
  return (value) => transform(asText(value));
}
