import { memo } from './collections.js';
import type { Instant } from './values.js';

export const MINUTE = 60_000;

const RFC_3339 = /^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)?([Zz]|[+-]\d\d:\d\d)$/;
const LAST_INSTANT = Date.UTC(9999, 11, 31, 23, 59, 59);

/** Formatting is slow, and a fleet's schedules run at the same few times. */
const instants = memo<Instant>(4000);

export function toInstant(time: Date | number): Instant {
  return instants(Number(time), () => `${new Date(time).toISOString().slice(0, 19)}Z`);
}

export function toMillis(instant: Instant): number {
  return Date.parse(instant);
}

export function earliest(times: readonly (Instant | null)[]): Instant | null {
  return times.filter((at) => at !== null).sort()[0] ?? null;
}

/** Reads an RFC 3339 time. Gives `null` for bad text, and for a time without an offset, which names no instant. */
export function parseInstant(text: string): Instant | null {
  const [, date, clock, offset] = RFC_3339.exec(text) ?? [];
  if (!date || !clock || !offset) return null;
  const millis = Date.parse(`${date}T${clock}${offset.toUpperCase()}`);
  if (Number.isNaN(millis) || millis > LAST_INSTANT) return null;
  // Date.parse rolls 30 February over into March.
  return toInstant(Date.parse(date)).startsWith(date) ? toInstant(millis) : null;
}

export const SECOND = 1000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
