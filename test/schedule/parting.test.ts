import { expect, it } from 'vitest';
import { firstPartedRun, partings } from '../../src/schedule/parting.js';
import { findZone } from '../../src/schedule/zone.js';

const HOUR = 3_600_000;
const NOW = '2027-01-10T00:00:00Z';
const [WEST, EAST] = ['America/Los_Angeles', 'America/New_York'];

it.each([
  [WEST, EAST, 3, ['2027-03-14T07:00 2027-03-14T10:00', '2027-11-07T06:00 2027-11-07T09:00']],
  [EAST, 'Europe/London', 5, ['2027-03-14T07:00 2027-03-28T01:00', '2027-10-31T01:00 2027-11-07T06:00']],
  ['Europe/London', 'Europe/Berlin', 1, []],
  ['UTC', 'Europe/Berlin', 2, ['2027-01-10T00:00 2027-03-28T01:00', '2027-10-31T01:00 2028-01-01T00:00']],
])('finds when %s and %s are not %i hours apart', (from, to, hours, expected) => {
  const span = { from: Date.parse(NOW), until: Date.parse('2028-01-01T00:00:00Z') };
  const text = (time) => new Date(time).toISOString().slice(0, 16);
  const found = partings(findZone(from), findZone(to), hours * HOUR, span);
  expect(found.map((part) => `${text(part.from)} ${text(part.until)}`)).toEqual(expected);
});

it.each([
  ['a run between the two changes', '0 1 * * *', '0 4 * * *', {}, '2027-03-14T08:00:00Z'],
  ['no run between them', '0 8 * * *', '0 11 * * *', {}, null],
  ['a run only in the autumn', '0 0 * 11 *', '0 3 * 11 *', {}, '2027-11-07T07:00:00Z'],
  ['an end before them', '0 1 * * *', '0 4 * * *', { endTime: '2027-03-14T07:30:00Z' }, null],
  ['an end that has passed', '0 1 * * *', '0 4 * * *', { endTime: '2026-03-20T00:00:00Z' }, null],
  [
    'a start after the spring',
    '0 0 * * *',
    '0 3 * * *',
    { startTime: '2027-04-01T07:00:00Z' },
    '2027-11-07T07:00:00Z',
  ],
])('dates the first run that differs after a move to New York, with %s', (_, was, is, window, expected) => {
  const old = { schedule: was, timeZone: WEST, startTime: null, endTime: null, ...window };
  const moved = { ...old, schedule: is, timeZone: EAST };
  expect(firstPartedRun('group-schedule', old, moved, 3 * HOUR, NOW)).toBe(expected);
});
