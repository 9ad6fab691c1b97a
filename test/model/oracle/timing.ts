// When a daily action runs. The estate has no other expressions, and no zone with daylight saving.
import type { Values } from './types.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const ZONES: Record<string, number> = { UTC: 0, 'Africa/Lagos': 1, 'America/Sao_Paulo': -3 };

const modulo = (value: number, base: number) => ((value % base) + base) % base;

export const instant = (millis: number) => `${new Date(millis).toISOString().slice(0, 19)}Z`;

const utcHour = ({ schedule, timeZone }: Values) =>
  Number(/\b0 (\d+) /.exec(schedule)?.[1]) - Number(ZONES[timeZone]);

/** The hour in `zone` at which the action runs. */
export const hourIn = (zone: string, values: Values) => modulo(utcHour(values) + Number(ZONES[zone]), 24);

/** The first time at or after `from` that the expression names. */
export const occurrence = (values: Values, from: number) => from + modulo(utcHour(values) * HOUR - from, DAY);

export const startOf = ({ startTime }: Values) => (startTime === null ? 0 : Date.parse(startTime));

export const nextRun = (values: Values, now: number) => occurrence(values, Math.max(now, startOf(values)));

export const isPaused = (values: Values, now: number) => nextRun(values, now) > occurrence(values, now);

export const startsLater = (values: Values, now: number) => startOf(values) > now;

/** How much later each run comes, by the shorter way round the clock: 07:00 to 09:00 is two hours. */
export const shift = (from: Values, to: Values) => (modulo(utcHour(to) - utcHour(from) + 12, 24) - 12) * HOUR;

export function runsWithin(values: Values, now: number, days: number) {
  const end = Math.min(now + days * DAY, values.endTime === null ? Infinity : Date.parse(values.endTime));
  const runs = [];
  for (let at = nextRun(values, now); at < end; at += DAY) runs.push(at);
  return runs;
}
