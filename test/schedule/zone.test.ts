import moment from 'moment-timezone';
import { describe, expect, it } from 'vitest';
import { zoneNames } from '../../src/schedule/iana.js';
import { zoneAdvice } from '../../src/schedule/zone-advice.js';
import { clockChanges, findZone, offsetMinutes, sameZone } from '../../src/schedule/zone.js';

describe('sameZone', () => {
  it.each([
    [null, 'UTC'],
    ['Etc/UTC', 'GMT'],
    ['Zulu', 'Etc/GMT+0'],
    ['Asia/Kolkata', 'Asia/Calcutta'],
    ['US/Pacific', 'America/Los_Angeles'],
    ['Europe/Kyiv', 'Europe/Kiev'],
    ['Singapore', 'Asia/Singapore'],
    ['Iceland', 'Atlantic/Reykjavik'],
    ['Nowhere', 'Nowhere'],
  ])('takes %s and %s as one', (a, b) => {
    expect([sameZone(a, b), sameZone(b, a)]).toEqual([true, true]);
  });

  it.each([
    [null, 'Europe/London'],
    ['UTC', 'Atlantic/Reykjavik'],
    ['Europe/Berlin', 'Europe/Paris'],
    ['Europe/Berlin', 'Europe/Oslo'],
    ['Asia/Singapore', 'Asia/Kuala_Lumpur'],
    ['Europe/Berlin', 'europe/berlin'],
    ['+00:00', null],
    ['Nowhere', 'Elsewhere'],
    ['Nowhere', null],
  ])('tells %s from %s', (a, b) => {
    expect([sameZone(a, b), sameZone(b, a)]).toEqual([false, false]);
  });
});

it.each([
  [null, '2027-01-01T00:00:00Z', 0],
  ['Europe/Berlin', '2027-03-28T00:59:59Z', 60],
  ['Europe/Berlin', '2027-03-28T01:00:00Z', 120],
  ['Europe/London', '2027-01-01T00:00:00Z', 0],
  ['America/St_Johns', '2027-01-01T00:00:00Z', -210],
  ['Etc/GMT+9', '2027-01-01T00:00:00Z', -540],
  ['EST5EDT', '2027-07-01T00:00:00Z', -240],
  ['Asia/Calcutta', '2027-01-01T00:00:00Z', 330],
  // Node 20's own rules are an hour off for these.
  ['America/Vancouver', '2027-01-15T00:00:00Z', -420],
  ['America/Edmonton', '2027-01-15T00:00:00Z', -360],
  ['Africa/Casablanca', '2027-01-15T00:00:00Z', 0],
])('gives the offset of %s at %s', (zone, at, minutes) => {
  expect(offsetMinutes(zone, at)).toBe(minutes);
});

it("reads every name and change as moment-timezone's own code does", () => {
  expect(zoneNames()).toEqual(moment.tz.names());
  for (const name of zoneNames()) {
    const { untils, offsets } = moment.tz.zone(name);
    const ahead = offsets.map((minutes) => 0 - Math.round(minutes * 60_000));
    const changes = untils
      .slice(0, -1)
      .map((at, index) => ({ at, before: ahead[index], after: ahead[index + 1] }))
      .filter(({ before, after }) => before !== after);
    expect(findZone(name).offsetAt(-Infinity), name).toBe(ahead[0]);
    expect(JSON.stringify(clockChanges(findZone(name), -Infinity, Infinity)), name).toBe(
      JSON.stringify(changes),
    );
  }
});

it.each([
  ['BST', 'Did you mean Europe/London?'],
  ['PST', 'Did you mean America/Los_Angeles?'],
  ['IST', 'Did you mean Asia/Kolkata or Europe/Dublin or Asia/Jerusalem?'],
  ['CEST', 'Did you mean Europe/Berlin?'],
  ['Pacific Standard Time', 'Did you mean America/Los_Angeles?'],
  ['europe/berlin', 'Did you mean Europe/Berlin?'],
  ['Europe/Berlin ', 'Did you mean Europe/Berlin?'],
  ['Europe/Berln', 'Did you mean Europe/Berlin?'],
  ['America/New York', 'Did you mean America/New_York?'],
  ['berlin', 'Did you mean Europe/Berlin?'],
  ['utc', 'Did you mean UTC?'],
  ['Z', 'Did you mean UTC?'],
  ['+00:00', 'Did you mean UTC?'],
  ['+05:30', 'Did you mean Asia/Kolkata?'],
  ['+01:00', 'or Etc/GMT-1 for that offset all year'],
  ['-0800', 'or Etc/GMT+8 for that offset all year'],
  ['GMT+2', 'or Etc/GMT-2 for that offset all year'],
  ['+05:45', 'Give an IANA name'],
  ['ART', 'Give an IANA name'],
  ['Mars/Olympus', 'Give an IANA name'],
  ['constructor', 'Give an IANA name'],
])('knows no zone "%s", and says: %s', (name, advice) => {
  expect(findZone(name)).toBeNull();
  expect(zoneAdvice(name)).toContain(advice);
});
