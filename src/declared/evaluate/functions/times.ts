import { asText } from '../convert.js';
import { invalid, undecided } from '../interruptions.js';
import { CLOCK, Unknown, type Evaluated } from '../value.js';
import type { Functions } from './define.js';

const TIMESTAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;
const SECONDS: Readonly<Record<string, number>> = { h: 3600, m: 60, s: 1 };

interface Time {
  /** The wall-clock time, held as if it were UTC. */
  readonly wall: Date;
  /** Such as `-08:00`. */
  readonly offset: string;
}

function asTime(value: Evaluated): Time {
  const text = asText(value);
  const [, clock, offset] = TIMESTAMP.exec(text) ?? [];
  // Terraform's functions disagree on almost valid times, such as a one-digit hour.
  if (!clock || !offset) return /^\d{4}-\d\d-\d\dT/.test(text) ? undecided() : invalid();
  const wall = new Date(`${clock}Z`);
  if (Number.isNaN(wall.getTime()) || !wall.toISOString().startsWith(clock)) invalid();
  return { wall, offset: /^Z|.00:00/.test(offset) ? '+00:00' : offset };
}

function asSeconds(duration: Evaluated): number {
  const text = asText(duration);
  if (!/^[+-]?(0|(\d{1,9}(\.\d{1,3})?[hms])+)$/.test(text))
    return /^[-+\d.hmsunµμ]+$/.test(text) ? undecided() : invalid();
  const parts = [...text.matchAll(/([\d.]+)(.)/g)];
  const total = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (SECONDS[unit] ?? 0), 0);
  // Go's durations end at 292 years.
  if (!Number.isInteger(total) || total > 9e9) undecided();
  return text.startsWith('-') ? -total : total;
}

function dateParts({ wall, offset }: Time): Map<string, string> {
  const name = (options: Intl.DateTimeFormatOptions): string =>
    wall.toLocaleString('en', { ...options, timeZone: 'UTC' });
  const [year, hour] = [wall.toISOString().slice(0, 4), wall.getUTCHours()];
  const [month, weekday, compact] = [
    name({ month: 'long' }),
    name({ weekday: 'long' }),
    offset.replace(':', ''),
  ];
  const numbers = {
    M: wall.getUTCMonth() + 1,
    D: wall.getUTCDate(),
    h: hour,
    H: hour % 12 || 12,
    m: wall.getUTCMinutes(),
    s: wall.getUTCSeconds(),
  };
  const parts = new Map(
    Object.entries({
      YYYY: year,
      YY: year.slice(2),
      MMMM: month,
      MMM: month.slice(0, 3),
      EEEE: weekday,
      EEE: weekday.slice(0, 3),
      AA: hour < 12 ? 'AM' : 'PM',
      aa: hour < 12 ? 'am' : 'pm',
      ZZZZZ: offset,
      ZZZZ: compact,
      ZZZ: offset === '+00:00' ? 'UTC' : compact,
      Z: offset === '+00:00' ? 'Z' : offset,
    }),
  );
  for (const [letter, number] of Object.entries(numbers))
    parts.set(letter, String(number)).set(letter + letter, String(number).padStart(2, '0'));
  return parts;
}

function instantOf(value: Evaluated): number {
  const { wall, offset } = asTime(value);
  return Date.parse(wall.toISOString().replace('Z', offset));
}

export const TIME_FUNCTIONS: Functions = {
  formatdate(specification, time) {
    this.budget.spend(500);
    const parts = dateParts(asTime(time));
    return asText(specification).replace(/''|'(?:[^']|'')*'|([a-zA-Z])\1*|'/g, (token) => {
      if (!token.startsWith("'")) return parts.get(token) ?? invalid();
      if (token === "'") undecided();
      return token === "''" ? "'" : token.slice(1, -1).replaceAll("''", "'");
    });
  },
  plantimestamp: () => new Unknown(CLOCK),
  timeadd(time, duration) {
    const { wall, offset } = asTime(time);
    const later = new Date(wall.getTime() + 1000 * asSeconds(duration)).toISOString();
    return /^\d/.test(later) ? later.slice(0, 19) + (offset === '+00:00' ? 'Z' : offset) : undecided();
  },
  timecmp: (first, second) => Math.sign(instantOf(first) - instantOf(second)),
  timestamp: () => new Unknown(CLOCK),
};
