import type { Budget } from '../budget.js';
import { asBoolean, asInteger, asText } from '../convert.js';
import { invalid, undecided } from '../interruptions.js';
import { estimate } from '../operators.js';
import { plain, Sequence, Unknown, type Evaluated } from '../value.js';
import { textList, type Functions } from './define.js';
import { toJson } from './encodings.js';
import { graphemes } from './strings.js';

/** A verb such as `%-08.2[1]f`. A malformed verb matches too, with no letter. */
const VERB = /%%|%(?:([-+ #0]*)([1-9]\d*)?(?:\.(\d+))?(?:\[([1-9]\d*)\])?([a-zA-Z]))?/g;
const BASES: Readonly<Record<string, number>> = { b: 2, o: 8, d: 10, x: 16, X: 16 };

interface Verb {
  readonly letter: string;
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
}

function padText(text: string, { flags, width }: Verb): string {
  const padding = (flags.includes('0') ? '0' : ' ').repeat(
    width && Math.max(0, width - graphemes(text).length),
  );
  return flags.includes('-') ? text + padding : padding + text;
}

function padNumber(number: number, digits: string, { flags, width }: Verb): string {
  if (/[ #]/.test(flags)) undecided();
  const sign = number < 0 ? '-' : flags.includes('+') ? '+' : '';
  if (flags.includes('-')) return flags.includes('0') ? undecided() : (sign + digits).padEnd(width);
  return flags.includes('0')
    ? sign + digits.padStart(width - sign.length, '0')
    : (sign + digits).padStart(width);
}

function formatValue(value: Evaluated, verb: Verb): string {
  const { letter, flags, precision } = verb;
  const base = BASES[letter];
  if (base && precision === undefined) {
    const digits = Math.abs(asInteger(value)).toString(base);
    return padNumber(asInteger(value), letter === 'X' ? digits.toUpperCase() : digits, verb);
  }
  switch (letter) {
    case 's':
    case 'q': {
      const text = precision ? graphemes(asText(value)).slice(0, precision).join('') : asText(value);
      return padText(letter === 'q' ? toJson(text) : text, verb);
    }
    case 't':
      return String(asBoolean(value));
    case 'f': {
      const [{ near, margin }, places] = [estimate(value), precision ?? 6];
      if (places > 6 || Math.abs(near) > 1e6 || Object.is(near, -0)) undecided();
      // Terraform rounds a tie to the even digit.
      const [low, high] = [-1, 1].map((side) => Math.abs(near + side * (margin || 1e-9)).toFixed(places));
      return low && low === high && Math.abs(near) >= margin ? padNumber(near, low, verb) : undecided();
    }
    case 'v': {
      const bare = plain(value);
      // From these sizes on, Terraform writes an exponent.
      if (typeof bare === 'number' && bare !== 0 && (Math.abs(bare) >= 1e6 || Math.abs(bare) < 1e-4))
        undecided();
      return padText(typeof bare === 'string' && !flags.includes('#') ? bare : toJson(bare), verb);
    }
    default:
      return undecided();
  }
}

function format(specification: string, values: readonly Evaluated[], budget: Budget): string {
  let [next, used, size] = [0, 0, 0];
  const fill = (
    whole: string,
    ...[flags = '', width, precision, position, letter]: (string | undefined)[]
  ): string => {
    if (whole === '%%') return '%';
    if (!letter) return undecided();
    next = position ? Number(position) : next + 1;
    used = Math.max(used, next);
    if (next > values.length) invalid();
    const verb = {
      letter,
      flags,
      width: Number(width ?? 0),
      precision: precision ? Number(precision) : undefined,
    };
    budget.allow(verb.width);
    const text = formatValue(values[next - 1] ?? null, verb);
    budget.allow((size += text.length));
    return text;
  };
  const text = specification.replace(VERB, fill);
  budget.spend(text.length);
  return used < values.length ? invalid() : text;
}

export const FORMAT_FUNCTIONS: Functions = {
  format(specification, ...values) {
    return format(asText(specification), values, this.budget);
  },
  formatlist(specification, ...values) {
    if (values.some((value) => value === null || value instanceof Unknown)) undecided();
    const lengths = values.flatMap((value) => (value instanceof Sequence ? value.items.length : []));
    const [length = 1] = lengths;
    if (lengths.some((other) => other !== length)) invalid();
    const text = asText(specification);
    const row = (index: number): Evaluated[] =>
      values.map((value) => (value instanceof Sequence ? (value.items[index] ?? null) : value));
    return textList(Array.from({ length }, (_, index) => format(text, row(index), this.budget)));
  },
};
