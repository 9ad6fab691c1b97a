// Hours of the week, as a person writes them: `Mon-Fri 08:00-18:00`.
import { DAY, HOUR, MINUTE } from '../model/instant.js';
import { findZone, timesAt } from './zone.js';

export interface During {
  /** The days on which the hours begin, from 0 for Sunday. */
  readonly weekdays: readonly number[];
  /** Milliseconds after that day's midnight. An end on the next day is over 24 hours after it. */
  readonly begins: number;
  readonly ends: number;
}

/** In milliseconds. `until` is exclusive. */
export interface Period {
  readonly from: number;
  readonly until: number;
}

const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const SHAPE = /^([a-z,-]+)? ?(?:(\d\d?):([0-5]\d)-(\d\d?):([0-5]\d))?$/;

function parseDays(range: string): number[] | null {
  const ends = range
    .split('-')
    .map((name) => (name.length < 3 ? -1 : DAYS.findIndex((day) => day.startsWith(name))));
  const [first = -1, last = first] = ends;
  if (ends.length > 2 || ends.includes(-1)) return null;
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, index) => (first + index) % 7);
}

/** Reads days, hours or both. `null` for any other text. */
export function parseDuring(text: string): During | null {
  const plain = text
    .trim()
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/ ?\p{Dash} ?/gu, '-')
    .replace(/ ?, ?/g, ',');
  const [matched, days = 'sun-sat', fromHour = 0, fromMinute = 0, toHour = 24, toMinute = 0] =
    SHAPE.exec(plain) ?? [];
  const ranges = days.split(',').map(parseDays);
  const begins = Number(fromHour) * HOUR + Number(fromMinute) * MINUTE;
  const ends = Number(toHour) * HOUR + Number(toMinute) * MINUTE;
  if (!matched || ranges.includes(null) || begins >= DAY || ends > DAY || begins === ends) return null;
  return {
    weekdays: ranges.flatMap((range) => range ?? []),
    begins,
    ends: ends < begins ? ends + DAY : ends,
  };
}

/** The instants that a local time can stand for. A time that daylight saving skips is read under the offsets before and after. */
function readings(local: number, zone: string): number[] {
  const times = timesAt(local, zone);
  return times.length > 0
    ? times
    : [-DAY, DAY].map((side) => local - (findZone(zone)?.offsetAt(local + side) ?? 0));
}

/** In order, the periods that touch `span`. Where a clock change leaves a choice, a period is the shorter one. */
export function periodsOf({ weekdays, begins, ends }: During, zone: string, span: Period): Period[] {
  const periods: Period[] = [];
  for (let day = (Math.floor(span.from / DAY) - 2) * DAY; day < span.until + DAY; day += DAY) {
    if (!weekdays.includes(new Date(day).getUTCDay())) continue;
    const from = Math.max(span.from, ...readings(day + begins, zone));
    const until = Math.min(span.until, ...readings(day + ends, zone));
    if (from < until) periods.push({ from, until });
  }
  return periods;
}
