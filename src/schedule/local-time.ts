// Times and zones as a person types them.
import { SchedfixError } from '../model/errors.js';
import { DAY, MINUTE, parseInstant, toInstant, toMillis } from '../model/instant.js';
import type { Instant } from '../model/values.js';
import { ianaSpelling, zoneAdvice } from './zone-advice.js';
import { findZone, offsetMinutes, offsetText, timesAt } from './zone.js';

const LOCAL_TIME = /^(\d{4}-\d\d-\d\d)(?:(?:T|\s+)(\d?\d:\d\d(?::\d\d)?))?$/i;

/** What is wrong with the name given as `--zone`, or `false`. */
export function whyNoZone(name: string): string | false {
  if (name !== '' && findZone(ianaSpelling(name))) return false;
  return `--zone "${name}" is not a known time zone.${zoneAdvice(name)}`;
}

/** Reads `--at`: a time with an offset, or else one on the clock of a zone. */
export function readTime(typed: string, zoneName: string): Instant {
  const text = typed.trim();
  const absolute = parseInstant(text);
  if (absolute !== null) return absolute;

  const [, date, clock = '00:00'] = LOCAL_TIME.exec(text) ?? [];
  const local = date && parseInstant(`${date}T${clock.replace(/^\d:/, '0$&')}Z`);
  if (!local)
    throw new SchedfixError(
      'usage',
      `--at "${typed}" is not a date and time. Write it as '2027-03-15 16:00', or with an offset as 2027-03-15T20:00:00Z.`,
    );

  const offsetAt = (time: number): number => offsetMinutes(zoneName, toInstant(time)) * MINUTE;
  const time = toMillis(local);
  const [offset, other] = timesAt(time, zoneName).map(offsetAt);
  if (offset === undefined)
    throw new SchedfixError(
      'usage',
      `${text} is skipped in ${zoneName}: the clocks go forward over it by ${(offsetAt(time + DAY) - offsetAt(time - DAY)) / MINUTE} minutes. Give a time before or after the change.`,
    );
  if (other !== undefined) {
    const [first, second] = [offset, other].map((one) => local.slice(0, -1) + offsetText(one));
    throw new SchedfixError(
      'usage',
      `${text} is repeated in ${zoneName}: the clocks go back over it. Give --at ${first} for the first, or ${second} for the second.`,
    );
  }
  return toInstant(time - offset);
}
