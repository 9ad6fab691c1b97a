import { asBoolean, asNumber, innerTypes } from './convert.js';
import { undecided } from './interruptions.js';
import { Mapping, plain, Sequence, toNumber, toText, Unknown, type Evaluated, type Type } from './value.js';

/**
 * A computed fraction such as 10 / 3, which Terraform holds to 512 bits. Its exact digits are unknown
 * here, but it can be rounded or compared unless it is too near the boundary.
 */
export class Approximation extends Unknown {
  constructor(readonly near: number) {
    super('a fraction to more digits than schedfix keeps');
  }
}

const TOLERANCE = 1e-9;

/** A number, and how far Terraform's more precise value may be from it. */
export function estimate(value: Evaluated): { near: number; margin: number } {
  const near = value instanceof Approximation ? value.near : asNumber(value);
  const isExact = !(value instanceof Approximation) && fitsExactly(near);
  return { near, margin: isExact ? 0 : TOLERANCE * Math.max(1, Math.abs(near)) };
}

/** Whole numbers and short binary fractions such as 0.25, on which arithmetic does not round. */
function fitsExactly(number: number): boolean {
  return Number.isSafeInteger(number) || (Math.abs(number) < 2 ** 20 && Number.isInteger(number * 1024));
}

type Operator = (left: Evaluated, right: Evaluated) => Evaluated;

function arithmetic(operate: (left: number, right: number) => number): Operator {
  return (...operands) => {
    const [left, right] = [estimate(operands[0]), estimate(operands[1])];
    const result = operate(left.near, right.near);
    // Beyond this, rounding could pass a fraction off as a whole number.
    if (![left.near, right.near, result].every((number) => Math.abs(number) < 2 ** 40)) undecided();
    return left.margin + right.margin === 0 && fitsExactly(result) ? result : new Approximation(result);
  };
}

function comparison(holds: (difference: number) => boolean): Operator {
  return (left, right) => {
    if (!(left instanceof Approximation || right instanceof Approximation))
      return holds(asNumber(left) - asNumber(right));
    const [first, second] = [estimate(left), estimate(right)];
    const difference = first.near - second.near;
    return Math.abs(difference) > first.margin + second.margin ? holds(difference) : undecided();
  };
}

export const add = arithmetic((left, right) => left + right);
const remainder = arithmetic((left, right) => left - right * (Math.trunc(left / right) + 0));

/** Three-valued AND: any `false` wins over `undefined`. */
function allHold(verdicts: readonly (boolean | undefined)[]): boolean | undefined {
  if (verdicts.includes(false)) return false;
  return verdicts.includes(undefined) ? undefined : true;
}

/** Values of different types are never equal: an empty `map(string)` is not `{}`. */
export function equals(first: Evaluated, second: Evaluated): boolean | undefined {
  const [left, right] = [plain(first), plain(second)];
  if (left instanceof Unknown || right instanceof Unknown) return undefined;
  if (left instanceof Sequence && right instanceof Sequence) {
    if (left.items.length !== right.items.length) return false;
    const items = left.items.map((item, index) => equals(item, right.items[index] ?? null));
    return allHold([sameType(left.type, right.type), ...items]);
  }
  if (left instanceof Mapping && right instanceof Mapping) {
    if (left.members.size !== right.members.size) return false;
    const members = [...left.members].map(
      ([key, member]) => right.members.has(key) && equals(member, right.members.get(key) ?? null),
    );
    return allHold([sameType(left.type, right.type), ...members]);
  }
  if (typeof left === typeof right || typeof left === 'object' || typeof right === 'object')
    return left === right;
  // Terraform 0.11 converted the operands, so that 1 was "1" and true. Later versions do not.
  const asOld = (value: Evaluated): unknown => toNumber(value) ?? { true: 1, false: 0 }[toText(value) ?? ''];
  return asOld(left) === asOld(right) ? undefined : false;
}

function sameType(left: Type, right: Type): boolean | undefined {
  if (left.kind === 'any' || right.kind === 'any') return undefined;
  if (left.kind !== right.kind) return false;
  if (left.kind === 'object' && right.kind === 'object') {
    const others = right.attributes;
    const attributes = [...left.attributes].map(([name, type]) => {
      const other = others.get(name);
      return other ? sameType(type, other) : false;
    });
    return others.size === attributes.length && allHold(attributes);
  }
  const [own, others] = [innerTypes(left), innerTypes(right)];
  return own.length === others.length && allHold(own.map((type, at) => sameType(type, others[at] ?? type)));
}

export const UNARY_OPERATORS = new Map<string, (operand: Evaluated) => Evaluated>([
  ['!', (operand) => !asBoolean(operand)],
  [
    '-',
    (operand) => (operand instanceof Approximation ? new Approximation(-operand.near) : -asNumber(operand)),
  ],
]);

export const BINARY_OPERATORS = new Map<string, Operator>([
  ['==', (left, right) => equals(left, right) ?? undecided()],
  ['!=', (left, right) => !(equals(left, right) ?? undecided())],
  ['<', comparison((difference) => difference < 0)],
  ['<=', comparison((difference) => difference <= 0)],
  ['>', comparison((difference) => difference > 0)],
  ['>=', comparison((difference) => difference >= 0)],
  ['+', add],
  ['-', arithmetic((left, right) => left - right)],
  ['*', arithmetic((left, right) => left * right)],
  ['/', arithmetic((left, right) => left / right)],
  [
    '%',
    (left, right) => (estimate(left).margin + estimate(right).margin ? undecided() : remainder(left, right)),
  ],
]);
