// A chart's time axis on the clock of a zone.
import { DAY, HOUR, MINUTE, toInstant } from '../../../model/instant.js';
import { clockChanges, findZone, offsetText, timesAt } from '../../../schedule/zone.js';
import { clockText, dayText } from '../../timeline/clock.js';
import type { ChartPeriod, View } from './types.js';

const WEEK = 7 * DAY;
const FIRST_MONDAY = 4 * DAY;
const STEPS = [
  ...[1, 5, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12, 24, 48].map((hours) => hours * HOUR),
  ...[1, 2, 4, 8, 16].map((weeks) => weeks * WEEK),
];

function offsetAt(time: number, zone: string): number {
  return findZone(zone)?.offsetAt(time) ?? 0;
}

/** A zone's local time, as a UTC timestamp with the same digits: 08:00 in Berlin gives 08:00Z. */
export function wallClock(time: number, zone: string): number {
  return time + offsetAt(time, zone);
}

/** The same time of day, some days on. */
export function dayAfter(time: number, days: number, zone: string): number {
  return timesAt(wallClock(time, zone) + days * DAY, zone)[0] ?? time + days * DAY;
}

export function timeText(time: number, zone: string): string {
  return clockText(toInstant(time), zone);
}

/** `UTC-05:00`, which tells the two passes of a repeated hour apart. */
export function utcOffsetText(time: number, zone: string): string {
  const offset = offsetAt(time, zone);
  return offset === 0 ? 'UTC' : `UTC${offsetText(offset)}`;
}

function hoursAndMinutes(time: number): string {
  return toInstant(time).slice(11, 16);
}

/** The shortest round length of time that takes up at least `pixels`. */
export function stepOf({ from, until, width }: View, pixels: number): number {
  return STEPS.find((step) => (step / (until - from)) * width >= pixels) ?? 52 * WEEK;
}

/** The multiple of `step` on the zone's clock that `round` leads to. */
export function roundTime(time: number, step: number, zone: string, round = Math.round): number {
  const offset = offsetAt(time, zone);
  return round((time + offset) / step) * step - offset;
}

/** The round times in view, `step` apart on the zone's clock. Weeks start on Monday. */
export function ticks({ from, until, zone }: View, step: number): number[] {
  const first = Math.floor((wallClock(from, zone) - HOUR - FIRST_MONDAY) / step);
  const last = Math.ceil((wallClock(until, zone) + HOUR - FIRST_MONDAY) / step);
  return Array.from({ length: last - first + 1 }, (_, index) => FIRST_MONDAY + (first + index) * step)
    .flatMap((wall) => timesAt(wall, zone))
    .filter((time) => time >= from && time < until)
    .sort((a, b) => a - b);
}

/** `detail` is a tick's date at midnight, and else its time. */
export function tickText(
  time: number,
  zone: string,
): { weekday: string; detail: string; isMidnight: boolean } {
  const wall = wallClock(time, zone);
  const day = dayText(toInstant(wall));
  const isMidnight = wall % DAY === 0;
  const detail = isMidnight ? day.slice(4).replace(/^0/, '') : hoursAndMinutes(wall);
  return { weekday: day.slice(0, 3), detail, isMidnight };
}

export interface ClockMark {
  readonly at: number;
  readonly text: string;
}

export function clockMarks({ from, until }: ChartPeriod, name: string): ClockMark[] {
  const zone = findZone(name);
  return (zone ? clockChanges(zone, from - 1, until) : []).map(({ at, before, after }) => {
    const move = `${after > before ? 'forward' : 'back'} from ${hoursAndMinutes(at + before)} to ${hoursAndMinutes(at + after)}`;
    return { at, text: `${name}: clocks go ${move} on ${dayText(toInstant(at + before))}` };
  });
}
