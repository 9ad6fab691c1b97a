// Rewrites a cron so that it names the same instants on a clock that is some minutes ahead.
import { DATES, HOURS, MINUTES, MONTHS, WEEKDAY_NAMES, type FieldSpec } from '../kinds/cron-field.js';
import { actionSpec } from '../kinds/index.js';
import { unique } from '../model/collections.js';
import type { Cron } from '../model/expression.js';
import type { ActionKind } from '../model/resource.js';
import { parseExpression } from './expression.js';

/** A step's `shift`, such as `-30m` or `+1h15m`. */
export const SHIFT = /^([+-]?)(?=\d)(?:(\d+)h)? ?(?:(\d+)m)?$/;

export function minutesOf(shift: string): number {
  const [, sign, hours = 0, minutes = 0] = SHIFT.exec(shift) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

const MINUTES_A_DAY = 24 * 60;
/** A common year and a leap year, which between them have every length of month. */
const SAMPLE_YEARS = [2027, 2028];

type CronFieldTexts = Record<'minute' | 'hour' | 'date' | 'month' | 'weekday' | 'year', string>;

/** No single cron expression gives the shifted runs. The message says why. */
class Inexpressible extends Error {}

function ascending(values: Iterable<number>): number[] {
  return unique(values).sort((a, b) => a - b);
}

function same(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a.length === b.length && a.every((value, index) => value === b[index]);
}

/** Spells ascending values in the style of the field `like`: its names or digits, padding, ranges and steps. */
function spell(
  values: readonly number[],
  spec: Pick<FieldSpec, 'min' | 'max' | 'names'>,
  like: string,
): string {
  const word = (value: number): string => {
    const name = /[a-z]/i.test(like) && spec.names?.[value - spec.min];
    if (!name) return String(value).padStart(/(?<!\d)0\d/.test(like) ? 2 : 1, '0');
    if (!/[a-z]/.test(like)) return name;
    return (/[A-Z]/.test(like) ? name : name.toLowerCase()).charAt(0) + name.slice(1).toLowerCase();
  };
  const [first = 0, second = first] = values;
  const [step, last] = [second - first, values.at(-1) ?? first];
  if (like.includes('/') && step > 1 && values.every((value, index) => value === first + index * step))
    return first === spec.min && last + step > spec.max
      ? `*/${step}`
      : `${word(first)}-${word(last)}/${step}`;
  if (!like.includes('-')) return values.map(word).join(',');

  const starts = values.filter((value) => !values.includes(value - 1));
  const ends = values.filter((value) => !values.includes(value + 1));
  return starts
    .map((start, index) =>
      unique([start, ends[index] ?? start])
        .map(word)
        .join('-'),
    )
    .join(',');
}

/** Keeps the original text, `like`, where the values have not changed. */
function respell(before: readonly number[], after: readonly number[], spec: FieldSpec, like: string): string {
  return same(before, after) ? like : spell(after, spec, like);
}

function shiftWeekdays(weekdays: readonly number[], days: number, sunday: number, like: string): string {
  const shifted = weekdays.map((weekday) => (weekday + days + 7) % 7);
  // Unix cron has Sunday at both ends of the week, and an author who wrote 7 gets 7.
  const isSundayLast = sunday === 0 && like.includes('7');
  const numbers = shifted.map((weekday) => (isSundayLast && weekday === 0 ? 7 : weekday + sunday));
  // A step is left out, since the two Sundays make it ambiguous.
  return spell(ascending(numbers), { min: sunday, max: 7, names: WEEKDAY_NAMES }, like.replaceAll('/', ','));
}

/** The days of a year that a list of dates, or the last date, picks in some months. */
function daysOf(year: number, months: readonly number[], dates: readonly number[] | 'last'): Date[] {
  return months.flatMap((month) =>
    dates === 'last'
      ? new Date(Date.UTC(year, month, 0))
      : dates
          .map((date) => new Date(Date.UTC(year, month - 1, date)))
          .filter((day) => day.getUTCMonth() === month - 1),
  );
}

function shiftDates(
  cron: Cron,
  dates: readonly number[] | 'last',
  days: number,
  written: CronFieldTexts,
): Partial<CronFieldTexts> {
  const moved = SAMPLE_YEARS.map((year) =>
    daysOf(year, cron.months, dates).map((day) => new Date(day.setUTCDate(day.getUTCDate() + days))),
  );
  const keysOf = (all: readonly Date[]): number[] =>
    ascending(all.map((day) => day.getUTCMonth() * 100 + day.getUTCDate()));
  const months = ascending(moved.flat().map((day) => day.getUTCMonth() + 1));
  const listed = ascending(moved.flat().map((day) => day.getUTCDate()));
  const found = [listed, 'last' as const].find((candidate) =>
    SAMPLE_YEARS.every((year, index) =>
      same(keysOf(daysOf(year, months, candidate)), keysOf(moved[index] ?? [])),
    ),
  );
  if (!found || listed.length === 0) throw new Inexpressible('its dates would cross the end of a month');

  const years = unique(
    moved.flatMap((all, index) => all.map((day) => day.getUTCFullYear() - (SAMPLE_YEARS[index] ?? 0))),
  );
  if (cron.years && years.length > 1)
    throw new Inexpressible('some of its runs would cross into another year');
  const [carry = 0] = years;
  return {
    date: found === 'last' ? 'L' : spell(found, DATES, written.date.replace('L', '')),
    month: respell(cron.months, months, MONTHS, written.month),
    ...(cron.years &&
      carry !== 0 && {
        year: spell(
          cron.years.map((year) => year + carry),
          { min: 0, max: Infinity },
          written.year,
        ),
      }),
  };
}

/** The day fields of a cron whose runs all fall `days` later. */
function shiftDays(
  cron: Cron,
  days: number,
  sunday: number,
  written: CronFieldTexts,
): Partial<CronFieldTexts> {
  const rule = cron.days;
  if (rule.type === 'last-date') return shiftDates(cron, 'last', days, written);
  if (rule.type !== 'listed')
    throw new Inexpressible('its runs would cross midnight, off the day that "#", "L" or "W" picks');
  if (rule.dates && !rule.weekdays) return shiftDates(cron, rule.dates, days, written);
  const dates = rule.dates ? shiftDates(cron, rule.dates, days, written) : { month: written.month };
  if (cron.months.length < 12 || cron.years || dates.month !== written.month)
    throw new Inexpressible('its runs would cross midnight, and so out of its months or years');
  return { ...dates, weekday: shiftWeekdays(rule.weekdays ?? [], days, sunday, written.weekday) };
}

function runsEveryDay({ days, months, years }: Cron): boolean {
  if (days.type !== 'listed' || months.length < 12 || years) return false;
  return (!days.dates && !days.weekdays) || days.weekdays?.length === 7 || days.dates?.length === 31;
}

function shiftFields(cron: Cron, minutes: number, sunday: number, written: CronFieldTexts): CronFieldTexts {
  const times = cron.hours.flatMap((hour) => cron.minutes.map((minute) => hour * 60 + minute + minutes));
  const onClock = times.map((time) => (time + 2 * MINUTES_A_DAY) % MINUTES_A_DAY);
  const newHours = ascending(onClock.map((time) => Math.floor(time / 60)));
  const newMinutes = ascending(onClock.map((time) => time % 60));
  if (newHours.length * newMinutes.length !== times.length)
    throw new Inexpressible('its runs would fall on different minutes in different hours');

  const [days = 0, ...others] = runsEveryDay(cron)
    ? []
    : unique(times.map((time) => Math.floor(time / MINUTES_A_DAY)));
  if (others.length > 0)
    throw new Inexpressible('some of its runs would cross midnight, and others would not');
  return {
    ...written,
    minute: respell(cron.minutes, newMinutes, MINUTES, written.minute),
    hour: respell(cron.hours, newHours, HOURS, written.hour),
    ...(days !== 0 && shiftDays(cron, days, sunday, written)),
  };
}

/**
 * Rewrites `text`, which parses as `cron`, for a clock that is `minutes` ahead. Fields that need no change stay as written.
 * `refusal` is a clause that says why that cannot be done.
 */
export function shiftCron(
  kind: ActionKind,
  text: string,
  cron: Cron,
  minutes: number,
): { text: string } | { refusal: string } {
  const [, opening = '', body = '', closing = ''] = /^(\s*(?:cron\(\s*)?)(.*?)(\s*\)?\s*)$/s.exec(text) ?? [];
  const words = body.split(/\s+/);
  const seconds = words.length === 7 ? words.splice(0, 1) : [];
  const [minute = '', hour = '', date = '', month = '', weekday = '', year = ''] = words;
  try {
    const fields = shiftFields(cron, minutes, actionSpec(kind).dialect.sunday, {
      minute,
      hour,
      date,
      month,
      weekday,
      year,
    });
    const shifted = opening + [...seconds, ...Object.values(fields)].filter(Boolean).join(' ') + closing;
    // Only one of the dialects has "L", and each limits an expression's length.
    if (parseExpression(kind, shifted).type !== 'cron')
      throw new Inexpressible(`AWS would not take "${shifted}"`);
    return { text: shifted };
  } catch (error) {
    if (!(error instanceof Inexpressible)) throw error;
    return { refusal: error.message };
  }
}
