import { distance } from 'fastest-levenshtein';
import { firstIndex, memo } from '../model/collections.js';
import { DAY, MINUTE, SECOND, toInstant, toMillis } from '../model/instant.js';
import type { Instant } from '../model/values.js';

export interface Zone {
  /** The same for all of a zone's aliases. Compare with it; never show it or write it back. */
  readonly id: string;
  /** Milliseconds ahead of UTC. */
  readonly offsetAt: (time: number) => number;
  /** `offsetAt` for the start of a day since the epoch, remembered. */
  readonly offsetOnDay: (day: number) => number;
}

const UTC_NAME = /^(?:(?:Etc\/)?(?:UTC|UCT|Universal|Zulu|Greenwich|GMT(?:[+-]?0)?)|Z|)$/i;
/** Joda-Time, whose names AWS documents, reads these. Java's own zones add the prefix. */
const OFFSET = /^(UTC|GMT|UT)?([+-])(\d\d?)(?::?([0-5]\d))?(?::?\d\d)?$/i;
const PLACE_NAME =
  /^(?:Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific)(?:\/[A-Z][\w-]+){1,2}$/;

const UTC = fixedZone(0);
const zones = memo<Zone | null>(1000);
let listed: ReadonlySet<string> | undefined;

/** `null` for a name whose offsets cannot be known here. UTC is answered without `Intl`, which is slow to start. */
export function findZone(name: string | null): Zone | null {
  if (name === null || UTC_NAME.test(name)) return UTC;
  return zones(name, () => {
    const [offset, prefix, sign, hours, minutes = '0'] = OFFSET.exec(name) ?? [];
    if (offset === undefined) return namedZone(name);
    // `GMT+2` is east of Greenwich in Java and west of it in POSIX.
    if (prefix) return null;
    const size = (Number(hours) * 60 + Number(minutes)) * MINUTE;
    return size < DAY ? fixedZone(sign === '-' ? 0 - size : size) : null;
  });
}

/** Unset, UTC and its aliases are one zone, and so are any other zone's aliases. */
export function sameZone(a: string | null, b: string | null): boolean {
  if (a === b) return true;
  // Intl knows no other names for UTC, so only a zero offset could still equal it.
  const isUtc = (name: string | null): boolean =>
    name === null || UTC_NAME.test(name) || (OFFSET.test(name) && findZone(name)?.id === UTC.id);
  if (isUtc(a) || isUtc(b)) return isUtc(a) && isUtc(b);
  const zone = findZone(a);
  return zone !== null && zone.id === findZone(b)?.id;
}

/**
 * `false` only where AWS would surely refuse the zone. Another case and an offset get the benefit of the
 * doubt. So does a place that Node does not know, which may be newer than its data, unless it is a typo.
 */
export function isValidZone(zone: string | null): boolean {
  if (zone === null || UTC_NAME.test(zone) || OFFSET.test(zone)) return true;
  // The list lacks aliases, but comes several times sooner than the first `findZone`.
  listed ??= new Set(Intl.supportedValuesOf('timeZone'));
  if (listed.has(zone) || findZone(zone)) return true;
  return PLACE_NAME.test(zone) && [...listed].every((known) => distance(known, zone) > 1);
}

/** Minutes ahead of UTC. It is 0 for a zone that `findZone` does not know. */
export function offsetMinutes(zone: string | null, at: Instant): number {
  return Math.round((findZone(zone) ?? UTC).offsetAt(toMillis(at)) / MINUTE);
}

/** An offset in milliseconds, as `+05:30`. */
export function offsetText(offset: number): string {
  return (offset < 0 ? '-' : '+') + toInstant(Math.abs(offset)).slice(11, 16);
}

/** When a zone's clock reads `local`: never if a clock change skips it, and twice if one repeats it. */
export function timesAt(local: number, name: string): number[] {
  const { offsetAt } = findZone(name) ?? UTC;
  const offsets = new Set([offsetAt(local - DAY), offsetAt(local + DAY)]);
  return [...offsets].filter((offset) => offsetAt(local - offset) === offset).map((offset) => local - offset);
}

function fixedZone(offset: number): Zone {
  return { id: String(offset), offsetAt: () => offset, offsetOnDay: () => offset };
}

function namedZone(timeZone: string): Zone | null {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    return null;
  }
  const ask = (time: number): number => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(time)) ?? [];
    const size = (Number(hours) * 60 + Number(minutes)) * MINUTE;
    return sign === '-' ? 0 - size : size;
  };
  const days = memo<number>(4000);
  const offsetOnDay = (day: number): number => days(day, () => ask(day * DAY));
  return {
    id: format.resolvedOptions().timeZone,
    offsetOnDay,
    offsetAt(time) {
      const day = Math.floor(time / DAY);
      const offset = offsetOnDay(day);
      return offset === offsetOnDay(day + 1) ? offset : ask(time);
    },
  };
}

/** The moment at which a zone's offset changes. All in milliseconds. */
export interface ClockChange {
  readonly at: number;
  readonly before: number;
  readonly after: number;
}

const changes = memo<number>(4000);

/** The change, if any, that can touch a day since the epoch, whether that day is local or UTC. */
export function clockChangeNear(zone: Zone, day: number): ClockChange | null {
  const before = zone.offsetOnDay(day - 1);
  const after = zone.offsetOnDay(day + 2);
  if (before === after) return null;

  let changeDay = day - 1;
  while (zone.offsetOnDay(changeDay + 1) === before) changeDay++;
  const start = changeDay * DAY;
  const at = changes(`${zone.id} ${changeDay}`, () => {
    const seconds = firstIndex(DAY / SECOND, (second) => zone.offsetAt(start + second * SECOND) !== before);
    return start + seconds * SECOND;
  });
  return { at, before, after };
}
