// What a person may mean by a zone's name.
import { once } from '../model/collections.js';
import { didYouMean } from '../model/text.js';
import { zoneNames } from './iana.js';
import { findZone } from './zone.js';

/** What people write for a zone, in lower case. Some of the abbreviations stand for several. */
const NICKNAMES: Readonly<Record<string, string>> = {
  UTC: 'z ut',
  'America/Los_Angeles': 'pst pdt pt pacific',
  'America/Denver': 'mdt mt mountain',
  'America/Chicago': 'cst cdt ct central',
  'America/New_York': 'edt et eastern',
  'America/Anchorage': 'akst akdt',
  'America/Halifax': 'ast adt',
  'America/Sao_Paulo': 'brt',
  'Europe/London': 'bst uk',
  'Europe/Lisbon': 'west',
  'Europe/Berlin': 'cest mez mesz',
  'Europe/Athens': 'eest',
  'Europe/Moscow': 'msk',
  'Africa/Johannesburg': 'sast',
  'Asia/Kolkata': 'ist india +05:30',
  'Europe/Dublin': 'ist',
  'Asia/Jerusalem': 'ist idt',
  'Asia/Shanghai': 'cst china',
  'Asia/Hong_Kong': 'hkt',
  'Asia/Singapore': 'sgt',
  'Asia/Jakarta': 'wib',
  'Asia/Seoul': 'kst',
  'Asia/Tokyo': 'jst',
  'Australia/Perth': 'awst',
  'Australia/Adelaide': 'acst acdt',
  'Australia/Sydney': 'aest aedt aet',
  'Pacific/Auckland': 'nzst nzdt',
};
const WHOLE_HOURS = /^(?:utc?|gmt)?_?([+-])(\d\d?)(?::?00)?$/;

const byLowerCase = once(() => new Map(zoneNames().map((name) => [name.toLowerCase(), name])));

/**
 * Corrects the letter case of a typed zone: `europe/berlin` gives `Europe/Berlin`. Not for an
 * action's own zone, which AWS gets as written.
 */
export function ianaSpelling(typed: string): string {
  return findZone(typed) ? typed : (byLowerCase().get(typed.toLowerCase()) ?? typed);
}

/** A sentence, with a space before it, that says what to write for a name that is not IANA's. */
export function zoneAdvice(typed: string): string {
  const names = zoneNames();
  const plain = typed
    .trim()
    .toLowerCase()
    .replace(/( standard| daylight)? time$/, '')
    .replaceAll(' ', '_');

  const [, sign, hours] = WHOLE_HOURS.exec(plain) ?? [];
  const fixed = `Etc/GMT${sign === '+' ? '-' : '+'}${Number(hours)}`;
  if (Number(hours) === 0) return ' Did you mean UTC?';
  if (names.includes(fixed))
    return ` Give a place, such as Europe/Berlin, or ${fixed} for that offset all year: IANA reverses the sign.`;

  const meant = [
    names.filter((name) => name.toLowerCase() === plain),
    Object.keys(NICKNAMES).filter((name) => NICKNAMES[name]?.split(' ').includes(plain)),
    names.filter((name) => name.toLowerCase().endsWith(`/${plain}`)),
  ].find((found) => found.length > 0);
  if (meant) return ` Did you mean ${meant.join(' or ')}?`;
  // Any three letters are near to some short name, such as PRC.
  const places = names.filter((name) => name.includes('/'));
  return didYouMean(typed, places) || ' Give an IANA name, such as America/New_York.';
}
