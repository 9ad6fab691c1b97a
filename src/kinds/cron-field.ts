import type { Unusable } from '../model/expression.js';

export interface FieldSpec {
  readonly label: string;
  readonly min: number;
  readonly max: number;
  /** The names of `min` and the values after it. */
  readonly names?: readonly string[];
  /** After how many values the field starts again. Without it, a range cannot wrap. */
  readonly cycle?: number;
  /** Added to the reason when a number is out of range. */
  readonly hint?: string;
}

export const WEEKDAY_NAMES = ['SUN', 'MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT'];
const MONTH_NAMES = ['JAN', 'FEB', 'MAR', 'APR', 'MAY', 'JUN', 'JUL', 'AUG', 'SEP', 'OCT', 'NOV', 'DEC'];

export const SECONDS: FieldSpec = { label: 'second', min: 0, max: 59, cycle: 60 };
export const MINUTES: FieldSpec = { label: 'minute', min: 0, max: 59, cycle: 60 };
export const HOURS: FieldSpec = { label: 'hour', min: 0, max: 23, cycle: 24 };
export const DATES: FieldSpec = { label: 'day of the month', min: 1, max: 31, cycle: 31 };
export const MONTHS: FieldSpec = { label: 'month', min: 1, max: 12, cycle: 12, names: MONTH_NAMES };

/** Ends a parse from any depth. `parseExpression` turns it into its result. */
export class Rejection extends Error {
  readonly type: Unusable['type'];

  constructor(type: Unusable['type'], reason: string) {
    super(reason);
    this.type = type;
  }
}

/** The sorted values of a list of numbers, names, ranges and steps. */
export function parseField(text: string, spec: FieldSpec): number[] {
  const values = new Set(text.split(',').flatMap((item) => parseItem(item, spec)));
  return [...values].sort((a, b) => a - b);
}

export function parseValue(text: string, spec: FieldSpec): number {
  const { label, min, max, names = [], hint = '' } = spec;
  if (/^\d+$/.test(text)) {
    const value = Number(text);
    if (value >= min && value <= max) return value;
    throw new Rejection('invalid', `The ${label} must be from ${min} to ${max}, not ${text}.${hint}`);
  }
  const name = text.toUpperCase();
  if (names.includes(name)) return min + names.indexOf(name);
  // Cron libraries differ on these: many read only a name's first three letters, or a number's digits.
  if (names.includes(name.slice(0, 3)) || /^(?:[\d*]|[LW]+$|$)/.test(name)) throw undocumented(text, spec);
  throw new Rejection('invalid', `"${text}" is no ${label}.`);
}

export function undocumented(text: string, { label }: FieldSpec): Rejection {
  return new Rejection('unknown', `AWS does not document "${text}" in the ${label} field.`);
}

function parseItem(item: string, spec: FieldSpec): number[] {
  const [, from, to, stepText] = /^([^/-]+)(?:-([^/-]+))?(?:\/(\d+))?$/.exec(item) ?? [];
  const step = Number(stepText ?? 1);
  if (from === undefined || step === 0) throw undocumented(item, spec);

  const everything = from === '*' && to === undefined;
  const first = everything ? spec.min : parseValue(from, spec);
  const open = everything || stepText !== undefined;
  let last = to === undefined ? (open ? spec.max : first) : parseValue(to, spec);
  if (last < first) {
    if (spec.cycle === undefined) throw undocumented(item, spec);
    last += spec.cycle;
  }

  const values = [];
  for (let value = first; value <= last; value += step) {
    values.push(spec.min + ((value - spec.min) % (spec.cycle ?? Infinity)));
  }
  return values;
}

/** Replaces weekday numbers with names. `MON` means the same in both dialects, while `1` is Monday in one and Sunday in the other. */
export function nameWeekdays(field: string, sunday: number): string {
  return field.replace(
    /(?<![/#\d])[0-7](?!\d)/g,
    (digit) => WEEKDAY_NAMES[(Number(digit) - sunday) % 7] ?? digit,
  );
}

/** The fields of a cron in either dialect, or `null` if there are too few or too many for one. */
export function cronFields(text: string): string[] | null {
  const fields = (/^cron\s*\((.*)\)$/i.exec(text)?.[1] ?? text).trim().split(/\s+/);
  return fields.length >= 5 && fields.length <= 7 ? fields : null;
}
