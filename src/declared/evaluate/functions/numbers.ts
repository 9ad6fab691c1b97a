import { asInteger, asNumber, asSequence, asText, listOf } from '../convert.js';
import { invalid, undecided } from '../interruptions.js';
import { add, Approximation, estimate } from '../operators.js';
import type { Evaluated } from '../value.js';
import type { Functions, Implementation } from './define.js';

/** Terraform's own limit for range(). */
const MAX_RANGE = 1024;

function rounding(round: (number: number) => number): Implementation {
  return (value) => {
    const { near, margin } = estimate(value);
    return round(near - margin) === round(near + margin) ? round(near) + 0 : undecided();
  };
}

function extreme(pick: (left: number, right: number) => number): Implementation {
  return (first, ...others) =>
    others.map(asNumber).reduce((left, right) => pick(left, right), asNumber(first));
}

function exact(value: Evaluated): number {
  const { near, margin } = estimate(value);
  return margin === 0 && !Object.is(near, -0) ? near : undecided();
}

function whole(number: number): number {
  return Number.isSafeInteger(number) ? number : undecided();
}

export const NUMBER_FUNCTIONS: Functions = {
  abs: (value) => Math.abs(asNumber(value)),
  ceil: rounding(Math.ceil),
  floor: rounding(Math.floor),
  log(value, base) {
    const result = Math.log(asNumber(value)) / Math.log(asNumber(base));
    return Number.isFinite(result) ? new Approximation(result) : undecided();
  },
  max: extreme(Math.max),
  min: extreme(Math.min),
  parseint(value, base) {
    const [text, radix] = [typeof value === 'number' ? invalid() : asText(value), asInteger(base)];
    if (radix < 2 || radix > 36 || typeof value === 'boolean') undecided();
    const digits = text.replace(/^[+-]/, '');
    const isValid = digits !== '' && Array.from(digits).every((digit) => Number.parseInt(digit, 36) < radix);
    return isValid ? whole(Number.parseInt(text, radix) + 0) : invalid();
  },
  pow: (base, power) => whole(whole(asNumber(base)) ** whole(asNumber(power))),
  range(first, ...others) {
    const [start = 0, end = 0, given] = (others.length > 0 ? [first, ...others] : [0, first]).map(exact);
    const step = given ?? (end < start ? -1 : 1);
    if (step === 0) undecided();
    const length = Math.ceil((end - start) / step);
    if (others.length > 2 || (end - start) * step < 0 || length > MAX_RANGE) invalid();
    return listOf(
      Array.from({ length }, (_, index) => start + index * step),
      { kind: 'number' },
    );
  },
  signum: (value) => Math.sign(asInteger(value)) + 0,
  sum(list) {
    const [first = invalid(), ...others] = asSequence(list).items;
    return others.reduce(add, asNumber(first));
  },
};
