import { firstIndex, memo } from '../model/collections.js';
import { DAY, MINUTE, toInstant, toMillis } from '../model/instant.js';
import type { Instant } from '../model/values.js';
import { zoneRules, type ZoneRules } from './iana.js';

export interface Zone extends ZoneRules {
  /** Milliseconds ahead of UTC. */
  readonly offsetAt: (time: number) => number;
}

/** The moment at which a zone's offset changes. All in milliseconds. */
export interface ClockChange {
  readonly at: number;
  readonly before: number;
  readonly after: number;
}

/** Matches IANA's names for UTC, such as `Etc/UTC` and `GMT`, and the empty string of an unset zone. */
const UTC_NAME = /^(?:(?:Etc\/)?(?:UTC|UCT|Universal|Zulu|Greenwich|GMT(?:[+-]?0)?)|)$/;

const UTC: Zone = { id: 'UTC', isPlace: false, changes: [], offsets: [0], offsetAt: () => 0 };
const zones = memo<Zone | null>(1000);

function isUtc(name: string | null): boolean {
  return name === null || UTC_NAME.test(name);
}

/** How many changes have come by `time`. */
function periodAt({ changes }: ZoneRules, time: number): number {
  return firstIndex(changes.length, (index) => (changes[index] ?? 0) > time);
}

/** `null` for a name that is not IANA's, which AWS refuses. UTC is answered without loading the data. */
export function findZone(name: string | null): Zone | null {
  if (name === null || isUtc(name)) return UTC;
  return zones(name, () => {
    const rules = zoneRules(name);
    return rules && { ...rules, offsetAt: (time) => rules.offsets[periodAt(rules, time)] ?? 0 };
  });
}

/**
 * Unset, UTC and its aliases are one zone, and so are any other zone's aliases. Europe/Oslo is not Europe/Berlin,
 * though IANA links them: either country can change its rules alone.
 */
export function sameZone(a: string | null, b: string | null): boolean {
  if (a === b) return true;
  if (isUtc(a) || isUtc(b)) return isUtc(a) && isUtc(b);
  const [first, second] = [findZone(a), findZone(b)];
  return first !== null && first.id === second?.id && !(first.isPlace && second.isPlace);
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

/** A zone's changes after `after`, up to and including `until`, in order. */
export function clockChanges(zone: Zone, after: number, until: number): ClockChange[] {
  const { changes, offsets } = zone;
  const found: ClockChange[] = [];
  for (let index = periodAt(zone, after); index < changes.length; index++) {
    const at = changes[index] ?? Infinity;
    if (at > until) break;
    found.push({ at, before: offsets[index] ?? 0, after: offsets[index + 1] ?? 0 });
  }
  return found;
}

/** The change, if any, that can touch a day since the epoch, whether that day is local or UTC. */
export function clockChangeNear(zone: Zone, day: number): ClockChange | null {
  return clockChanges(zone, (day - 1) * DAY, (day + 2) * DAY)[0] ?? null;
}
