// The expressions that several services share: `at(...)`, `rate(...)` and `cron(...)`.
import type { At, Cron, DayRule, Rate, Unusable } from '../model/expression.js';
import { parseInstant } from '../model/instant.js';
import {
  cronFields,
  DATES,
  HOURS,
  MINUTES,
  MONTHS,
  nameWeekdays,
  parseField,
  parseValue,
  Rejection,
  SECONDS,
  undocumented,
  WEEKDAY_NAMES,
  type FieldSpec,
} from './cron-field.js';
import type { Dialect, MixUp } from './kind.js';

const WEEKDAYS: FieldSpec = {
  label: 'weekday',
  min: 1,
  max: 7,
  cycle: 7,
  names: WEEKDAY_NAMES,
  hint: ' Sunday is 1 here.',
};
const YEARS: FieldSpec = { label: 'year', min: 1970, max: 2199 };

/** How one service departs from the others. */
interface DialectOptions
  extends Pick<Dialect, 'service' | 'maxLength'>, Partial<Pick<Dialect, 'settlesClockChanges'>> {
  readonly noun: string;
  /** What the service does with a cron of five or seven fields, in place of six. */
  readonly otherLengths: 'taken' | Unusable['type'];
  readonly lacksOneOffs?: true;
  /** The unit of a rate is singular for 1, and else plural. */
  readonly heedsPlurals?: true;
}

export function wrappedDialect(options: DialectOptions): Dialect {
  const { service, maxLength, settlesClockChanges = false } = options;
  return {
    service,
    maxLength,
    settlesClockChanges,
    sunday: 1,
    parse: (text) => parse(text, options),
    findMixUp: (text) => findMixUp(text, service),
  };
}

function parse(text: string, options: DialectOptions): Cron | Rate | At {
  const forms = options.lacksOneOffs ? ['rate', 'cron'] : ['at', 'rate', 'cron'];
  const [, form = '', body = ''] = /^(\w+)\s*\(([^()]*)\)$/.exec(text) ?? [];
  if (!forms.includes(form) || !text.startsWith(`${form}(`))
    throw new Rejection(
      forms.includes(form.toLowerCase()) ? 'unknown' : 'invalid',
      `A ${options.noun}'s schedule is spelled ${forms
        .slice(0, -1)
        .map((name) => `${name}(...)`)
        .join(', ')} or cron(...).`,
    );
  if (form === 'at') return parseAt(body.trim());
  return form === 'rate'
    ? parseRate(body.trim(), options)
    : parseCron(body.split(/\s+/).filter(Boolean), options);
}

function parseAt(local: string): At {
  const reason = 'at() takes a real local time as yyyy-mm-ddThh:mm:ss, with no offset.';
  if (!/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d$/.test(local)) {
    // A lenient date parser would take a missing zero or ignore a suffix.
    throw new Rejection(/^\d{4}-\d\d?-\d\d?T\d\d?:\d/.test(local) ? 'unknown' : 'invalid', reason);
  }
  if (parseInstant(`${local}Z`) === `${local}Z`) return { type: 'at', local };
  throw new Rejection(local.endsWith('T24:00:00') ? 'unknown' : 'invalid', reason);
}

function parseRate(body: string, { heedsPlurals }: DialectOptions): Rate {
  const [, digits, word, plural] = /^(\d+)\s*(minute|hour|day)(s)?$/i.exec(body) ?? [];
  const amount = Number(digits);
  const unit = (['minute', 'hour', 'day'] as const).find((candidate) => candidate === word?.toLowerCase());
  if (unit === undefined || amount === 0) {
    throw new Rejection('invalid', 'rate() takes a whole number above 0, then minutes, hours or days.');
  }
  if (heedsPlurals && Boolean(plural) === (amount === 1))
    throw new Rejection('invalid', `Write "rate(${amount} ${unit}${plural ? '' : 's'})".`);
  if (amount > 2 ** 31) throw new Rejection('unknown', 'The rate is too long to evaluate.');
  return { type: 'rate', amount, unit };
}

function parseCron(fields: readonly string[], { otherLengths }: DialectOptions): Cron {
  const { length } = fields;
  const wrongLength = `cron() takes six fields (minute hour day month weekday year), not ${length}.`;
  if (length < 5 || length > 7 || (length !== 6 && otherLengths === 'invalid'))
    throw new Rejection('invalid', wrongLength);
  const [second = '', minute = '', hour = '', date = '', month = '', weekday = '', year = '*'] =
    fields.length === 7 ? fields : ['0', ...fields];
  // Six fields with seconds first and no year, as in Quartz, put a "?" in the month or the year.
  if (fields.length === 6 && (month === '?' || year === '?')) {
    throw new Rejection(
      'unknown',
      'This looks like seconds first and no year, but AWS documents minutes first.',
    );
  }
  if ((date === '?') === (weekday === '?')) {
    throw new Rejection(
      'invalid',
      'In cron(), exactly one of the day of the month and the weekday must be "?".',
    );
  }
  if (length !== 6 && otherLengths === 'unknown') throw new Rejection('unknown', wrongLength);
  return {
    type: 'cron',
    seconds: parseField(second, SECONDS),
    minutes: parseField(minute, MINUTES),
    hours: parseField(hour, HOURS),
    days: date === '?' ? parseWeekdays(weekday.toUpperCase()) : parseDates(date.toUpperCase()),
    months: parseField(month, MONTHS),
    years: year === '*' ? null : parseField(year, YEARS),
  };
}

function parseDates(text: string): DayRule {
  if (text === 'L') return { type: 'last-date' };
  if (text === 'LW') return { type: 'nearest-workday', date: 'last' };
  if (/^\d+W$/.test(text)) return { type: 'nearest-workday', date: parseValue(text.slice(0, -1), DATES) };
  return { type: 'listed', dates: text === '*' ? null : parseField(text, DATES), weekdays: null };
}

function parseWeekdays(text: string): DayRule {
  // Alone, L is the last day of the week.
  if (text === 'L') return { type: 'listed', dates: null, weekdays: [6] };
  const [, day, nth] = /^(\d+|[A-Z]{3})(?:L|#(\d+))$/.exec(text) ?? [];
  if (day !== undefined) {
    const weekday = parseValue(day, WEEKDAYS) - 1;
    if (nth === undefined) return { type: 'nth-weekday', weekday, nth: 'last' };
    return {
      type: 'nth-weekday',
      weekday,
      nth: parseValue(nth, { label: 'number after "#"', min: 1, max: 5 }),
    };
  }
  if (text.includes('#')) throw undocumented(text, WEEKDAYS);
  const weekdays = text === '*' ? null : parseField(text, WEEKDAYS).map((value) => value - 1);
  return { type: 'listed', dates: null, weekdays };
}

function findMixUp(text: string, service: string): MixUp | null {
  const fields = cronFields(text);
  if (!fields) return null;
  if (text.includes('?')) {
    const diagnosis = 'Only EC2 Auto Scaling takes a bare cron.';
    return /^cron\s*\(.*\)$/i.test(text) ? null : { diagnosis, spelling: `cron(${fields.join(' ')})` };
  }
  return {
    diagnosis: `This is the Unix cron dialect of EC2 Auto Scaling, not that of ${service}.`,
    spelling: fields.length < 7 ? translate(fields) : null,
  };
}

function translate([minute, hour, date, month, weekday = '', year]: readonly string[]): string | null {
  const spell = (...days: (string | undefined)[]): string =>
    `cron(${[minute, hour, ...days, year ?? '*'].join(' ')})`;
  if (weekday === '*') return spell(date, month, '?');
  // With a year, the author knew this dialect in part, and may have meant either numbering.
  if (date !== '*' || (year !== undefined && /\d/.test(weekday))) return null;
  return spell('?', month, weekday === '0-7' ? '*' : nameWeekdays(weekday, 0));
}
