import { firstIndex } from '../model/collections.js';
import type { At, Cron, Rate } from '../model/expression.js';
import { DAY, HOUR, MINUTE, SECOND } from '../model/instant.js';
import { cronDays } from './calendar.js';
import { clockChangeNear, type Zone } from './zone.js';

/** Rising times in milliseconds, computed on demand: counting or skipping them costs no walk. */
export interface Series {
  readonly length: number;
  readonly at: (index: number) => number;
  readonly uncertain: boolean;
}

const UNITS = { minute: MINUTE, hour: HOUR, day: DAY };

/** The part of a series from `from` up to, and without, `to`. */
export function between(series: Series, from: number, to: number): Series {
  const first = firstIndex(series.length, (index) => series.at(index) >= from);
  const end = firstIndex(series.length, (index) => series.at(index) >= to);
  return { ...series, length: Math.max(0, end - first), at: (index) => series.at(first + index) };
}

export function rateSeries({ amount, unit }: Rate, start: number, to: number): Series {
  const period = amount * UNITS[unit];
  const length = Math.max(0, Math.floor((to - start) / period) + 1);
  return { length, at: (index) => start + index * period, uncertain: false };
}

/** `isSettled`: a skipped time has no run, and a repeated one has one. */
export function atSeries({ local }: At, zone: Zone, isSettled: boolean): Series[] {
  const time = Date.parse(`${local}Z`);
  const clock = { length: 1, at: () => time, uncertain: false };
  return inZone(clock, zone, { day: Math.floor(time / DAY), repeats: false, isSettled, runsAt: () => false });
}

/** A cron's runs on every local day that can reach from `from` to `to`. */
export function* cronSeries(
  cron: Cron,
  zone: Zone,
  from: number,
  to: number,
  isSettled: boolean,
): Generator<Series> {
  // As in Unix cron, only a schedule that runs in every hour also runs in the second pass of a repeated one.
  const repeats = !isSettled && cron.hours.length === 24;
  const runsAt = (time: number): boolean => {
    const day = Math.floor(time / DAY);
    return !cronDays(cron, day, day).next().done && between(clockTimes(cron, day), time, time + 1).length > 0;
  };
  for (const day of cronDays(cron, Math.floor(from / DAY) - 1, Math.floor(to / DAY) + 1)) {
    yield* inZone(clockTimes(cron, day), zone, { day, repeats, isSettled, runsAt });
  }
}

/** One day's runs as the local clock shows them. */
function clockTimes({ hours, minutes, seconds }: Cron, day: number): Series {
  const perHour = minutes.length * seconds.length;
  return {
    length: hours.length * perHour,
    uncertain: false,
    at: (index) =>
      day * DAY +
      (hours[Math.floor(index / perHour)] ?? 0) * HOUR +
      (minutes[Math.floor(index / seconds.length) % minutes.length] ?? 0) * MINUTE +
      (seconds[index % seconds.length] ?? 0) * SECOND,
  };
}

interface LocalDay {
  readonly day: number;
  /** Whether a repeated clock time runs twice. */
  readonly repeats: boolean;
  /** AWS documents what it does at a change of the clock. */
  readonly isSettled: boolean;
  /** Whether the schedule has a run at a clock time, on any day. */
  readonly runsAt: (time: number) => boolean;
}

/** Turns one day's clock times into instants. Unless that is settled, skipped times become one uncertain run at the jump. */
function inZone(clock: Series, zone: Zone, { day, repeats, isSettled, runsAt }: LocalDay): Series[] {
  const change = clockChangeNear(zone, day);
  if (!change) return [shifted(clock, zone.offsetAt(day * DAY))];

  const { at, before, after } = change;
  const from = at + Math.min(before, after);
  const to = at + Math.max(before, after);
  const affected = { ...between(clock, from, to), uncertain: !isSettled };
  const middle = [];
  if (after < before) {
    middle.push(shifted(affected, before));
    if (repeats) middle.push(shifted(affected, after));
  } else if (!isSettled && affected.length > 0 && !runsAt(to)) {
    middle.push({ length: 1, at: () => at, uncertain: true });
  }
  return [
    shifted(between(clock, -Infinity, from), before),
    ...middle,
    shifted(between(clock, to, Infinity), after),
  ];
}

function shifted(clock: Series, offset: number): Series {
  return { ...clock, at: (index) => clock.at(index) - offset };
}
