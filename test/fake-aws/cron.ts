import { CronExpressionParser } from 'cron-parser';
import moment from 'moment-timezone';
import { instant, type Instant } from './clock.js';
import type { TargetAction } from './records.js';

const RATE_UNITS: Record<string, number> = { minute: 60_000, hour: 3_600_000, day: 86_400_000 };

const ZONES = new Set(moment.tz.names());
const WALL = 'YYYY-MM-DDTHH:mm:ss';

export function isZone(zone: string): boolean {
  return ZONES.has(zone);
}

/** cron-parser would take a zone's rules from Node, which has old ones. So cron-parser walks the wall clock, as if that were UTC. */
function occurrence(cron: string, zone: string | null, from: number, way: 'next' | 'prev'): Instant | null {
  const name = zone ?? 'UTC';
  if (!isZone(name)) return null;
  try {
    const currentDate = `${moment.tz(from, name).format(WALL)}Z`;
    const walls = CronExpressionParser.parse(cron, { currentDate, tz: 'UTC' });
    for (;;) {
      const run = moment.tz(moment.utc(walls[way]().toDate()).format(WALL), name).valueOf();
      if (way === 'next' ? run > from : run < from) return instant(run);
    }
  } catch {
    return null;
  }
}

/** A group schedule's recurrence as cron-parser reads it, or `null` where AWS refuses it. */
function unixCron(recurrence: string): string | null {
  const fields = recurrence.trim().toUpperCase().split(/\s+/);
  const extended = /[?#]|(?<![A-Z])[LWH](?![A-Z])/.test(fields.join(' '));
  return fields.length !== 5 || extended ? null : fields.join(' ').replace(/-SUN/g, '-7');
}

/** `null` for a recurrence that is invalid or never occurs. */
export function nextRecurrence(recurrence: string, zone: string | null, after: Instant): Instant | null {
  const cron = unixCron(recurrence);
  return cron && occurrence(cron, zone, Date.parse(after), 'next');
}

export function lastRecurrence(recurrence: string, zone: string | null, until: Instant): Instant | null {
  const cron = unixCron(recurrence);
  return cron && occurrence(cron, zone, Date.parse(until) + 1000, 'prev');
}

/** The fields of `cron(...)`, always with seconds first and the year last. */
function awsCronFields(expression: string): string[] | null {
  const fields = /^cron\((.+)\)$/.exec(expression)?.[1]?.trim().split(/\s+/) ?? [];
  if (fields.length === 5) fields.push('*');
  if (fields.length === 6) fields.unshift('0');
  return fields.length === 7 && (fields[3] === '?') !== (fields[5] === '?') ? fields : null;
}

function rateMillis(expression: string): number | null {
  const [, amount, unit = ''] = /^rate\(([1-9]\d*) (minute|hour|day)s?\)$/.exec(expression) ?? [];
  return amount ? Number(amount) * (RATE_UNITS[unit] ?? 0) : null;
}

const AT = /^at\((\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)\)$/;

export function isTargetExpression(expression: string): boolean {
  return AT.test(expression) || rateMillis(expression) !== null || awsCronFields(expression) !== null;
}

/** `null` for anything but an `at(...)` with a real date. */
export function oneTimeRun(expression: string, zone: string): Instant | null {
  if (!AT.test(expression) || !isZone(zone)) return null;
  const run = moment.tz(expression.slice(3, -1), WALL, true, zone);
  return run.isValid() ? instant(run.valueOf()) : null;
}

function cronField(value: string, special?: string): RegExp {
  const term = `(\\*|(${value})(-(${value}))?)(/\\d+)?`;
  return new RegExp(`^(${term}(,${term})*${special ? `|${special}` : ''})$`, 'i');
}

const DAY = '0?[1-9]|[12]\\d|3[01]';
const WEEKDAY = '[1-7]|SUN|MON|TUE|WED|THU|FRI|SAT';
const EVENTBRIDGE_FIELDS = [
  cronField('[0-5]?\\d'),
  cronField('[01]?\\d|2[0-3]'),
  cronField(DAY, `\\?|L(W|-(${DAY}))?|(${DAY})W`),
  cronField('0?[1-9]|1[0-2]|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC'),
  cronField(WEEKDAY, `\\?|L|(${WEEKDAY})(L|#[1-5])`),
  cronField('19[7-9]\\d|2[01]\\d\\d'),
];

/** A `rate(...)`, or a `cron(...)` of exactly six fields, each in range, with one `?`. */
export function isEventBridgeRecurrence(expression: string): boolean {
  const fields = /^cron\((.+)\)$/.exec(expression)?.[1]?.trim().split(/\s+/);
  if (!fields) return rateMillis(expression) !== null;
  const inRange = fields.every((field, index) => EVENTBRIDGE_FIELDS[index]?.test(field));
  return fields.length === 6 && inRange && (fields[2] === '?') !== (fields[4] === '?');
}

/** A target action's latest run. One whose cron has a `W`, or a list or range of years, never runs. */
export function lastTargetRun(action: TargetAction, now: Instant): Instant | null {
  const expression = action.schedule ?? '';
  const from = action.startTime ?? action.createdAt;
  const until = Date.parse(action.endTime !== null && action.endTime < now ? action.endTime : now);
  const rate = rateMillis(expression);
  const run = rate
    ? instant(Date.parse(from) + Math.floor((until - Date.parse(from)) / rate) * rate)
    : lastCalendarRun(expression, action.timeZone, until);
  return run !== null && run >= from ? run : null;
}

function lastCalendarRun(expression: string, zone: string | null, until: number): Instant | null {
  const at = AT.exec(expression);
  const fields = at ? [...at.slice(2).reverse(), '?', at[1]] : awsCronFields(expression);
  if (!fields) return null;
  const [second, minute, hour, day, month, weekday = '', year] = fields;
  const unixWeekday = weekday.replace(/(?<![#/])[1-7]/g, (digit) => String(Number(digit) - 1));
  const cron = [second, minute, hour, day, month, unixWeekday].join(' ').replaceAll('?', '*');
  const run = occurrence(cron, zone, until + 1000, 'prev');
  if (run === null || year === '*') return run;
  const localYear = moment.tz(run, zone ?? 'UTC').format('YYYY');
  return localYear === year ? run : null;
}
