// IANA's time zone data, from moment-timezone's packed file. Node's own copy is as old as Node, and takes names that
// AWS refuses. The package's code stays unloaded: it unpacks through `moment`, which it changes for the whole program.
import { createRequire } from 'node:module';
import { MINUTE, SECOND } from '../model/instant.js';

/** All in milliseconds. */
export interface ZoneRules {
  /** The same for all names that IANA links. */
  readonly id: string;
  /** The name is a country's own, as Europe/Oslo is, and not another spelling, as US/Pacific is. */
  readonly isPlace: boolean;
  /** When the offset changes, in order. */
  readonly changes: readonly number[];
  /** Ahead of UTC: before the first change, and after each. */
  readonly offsets: readonly number[];
}

interface PackedFile {
  readonly version: string;
  /** `NAME|ABBREVIATIONS|OFFSETS|THE OFFSET OF EACH PERIOD|THE LENGTH OF EACH PERIOD`, in minutes and base 60. */
  readonly zones: readonly string[];
  /** `ZONE|LINK` */
  readonly links: readonly string[];
  /** `CODE|NAME NAME` */
  readonly countries: readonly string[];
}

interface Index {
  readonly release: string;
  readonly packed: ReadonlyMap<string, string>;
  readonly places: ReadonlySet<string>;
}

const DIGITS = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWX';

const require = createRequire(import.meta.url);
let loaded: Index | undefined;

function index(): Index {
  if (loaded) return loaded;
  const { version, zones, links, countries } =
    require('moment-timezone/data/packed/latest.json') as PackedFile;
  const packed = new Map(zones.map((zone) => [zone.slice(0, zone.indexOf('|')), zone]));
  for (const [zone = '', link = ''] of links.map((pair) => pair.split('|')))
    packed.set(link, packed.get(zone) ?? '');
  const places = new Set(countries.flatMap((country) => country.slice(3).split(' ')));
  return (loaded = { release: version, packed, places });
}

/** `-5R.s` is minus 353 minutes and 28 seconds. */
function millisOf(minutes: string): number {
  let [size, unit] = [0, MINUTE];
  for (const digit of minutes) {
    if (digit === '.') unit = SECOND;
    else if (digit !== '-') size = size * 60 + DIGITS.indexOf(digit);
  }
  return minutes.startsWith('-') ? 0 - size * unit : size * unit;
}

/** Such as `2026f`. */
export function ianaRelease(): string {
  return index().release;
}

export function zoneNames(): string[] {
  return [...index().packed.keys()].sort();
}

/** Unpacks the zone on each call, as far as `until`. `null` unless the name is IANA's, to the letter. */
export function zoneRules(name: string, until = Infinity): ZoneRules | null {
  const packed = index().packed.get(name);
  if (!packed) return null;
  const [id = '', , behindUtc = '', periods = '', lengths = ''] = packed.split('|');
  const known = behindUtc.split(' ').map((minutes) => 0 - millisOf(minutes));
  const offsetIn = (period: number): number => known[DIGITS.indexOf(periods.charAt(period))] ?? 0;
  const [changes, offsets]: [number[], number[]] = [[], [offsetIn(0)]];
  let end = 0;
  const spans = lengths.split(' ');
  for (let period = 0; period < periods.length - 1; period++) {
    end += millisOf(spans[period] ?? '');
    if (end > until) break;
    // Some periods differ only in their abbreviation.
    if (offsetIn(period + 1) === offsets.at(-1)) continue;
    changes.push(end);
    offsets.push(offsetIn(period + 1));
  }
  return { id, isPlace: index().places.has(name), changes, offsets };
}
