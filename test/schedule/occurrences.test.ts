import { describe, expect, it } from 'vitest';
import {
  countOccurrences,
  isOccurrence,
  nextOccurrence,
  occurrences,
  whyNotEvaluated,
} from '../../src/schedule/occurrences.js';

const GROUP = 'group-schedule';
const TARGET = 'target-action';
const NOW = '2027-01-01T00:00:00Z';
const on = (schedule, timeZone = null, startTime = null) => ({ schedule, timeZone, startTime });

it.each([
  [GROUP, '0 8 * * 1', null, '2027-01-04T08:00:00Z'],
  [TARGET, 'cron(0 8 ? * 1 *)', null, '2027-01-03T08:00:00Z'],
  [TARGET, 'cron(45 07 * * ? *)', 'Asia/Jakarta', '2027-01-01T00:45:00Z'],
  [GROUP, '0 0 * * *', null, '2027-01-02T00:00:00Z'],
  [GROUP, '0 0 29 2 *', null, '2028-02-29T00:00:00Z'],
  [GROUP, '0 0 30 2 *', null, null],
  [TARGET, 'cron(0 0 1W 5 ? *)', null, '2027-05-03T00:00:00Z'],
  [TARGET, 'cron(0 0 LW * ? *)', null, '2027-01-29T00:00:00Z'],
  [TARGET, 'cron(0 0 1 1 ? 2199)', 'Asia/Tokyo', '2198-12-31T15:00:00Z'],
  [TARGET, 'cron(0 0 1 1 ? 2020)', null, null],
  [TARGET, 'at(2027-07-01T09:00:00)', 'Europe/Berlin', '2027-07-01T07:00:00Z'],
  [TARGET, 'at(2026-07-01T09:00:00)', null, null],
])('finds the next run of a %s %j in %s', (kind, schedule, zone, next) => {
  expect(nextOccurrence(kind, on(schedule, zone), NOW)).toBe(next);
});

it('counts a rate from its start, whatever the zone', () => {
  const rate = on('rate(7 hours)', 'Nowhere', '2026-12-31T20:00:00Z');
  expect([...occurrences(TARGET, rate, NOW, '2027-01-01T10:00:00Z')].map(({ at }) => at)).toEqual([
    '2027-01-01T03:00:00Z',
    '2027-01-01T10:00:00Z',
  ]);
});

it('counts every minute of five years', () => {
  expect(countOccurrences(GROUP, on('* * * * *', 'Europe/Berlin'), NOW, '2032-01-01T00:00:00Z')).toBe(
    1826 * 1440,
  );
});

it.each([
  [on(null), /no expression/],
  [on('rate(1 hour)'), /no start time/],
  [on('cron(0 8 * * ? *)', 'Nowhere'), /"Nowhere" is not known/],
  [on('cron(0 8 L-2 * ? *)'), /does not document/],
])('does not guess at %j', (recurrence, why) => {
  expect(occurrences(TARGET, recurrence, NOW, NOW)).toBeNull();
  expect(countOccurrences(TARGET, recurrence, NOW, NOW)).toBeNull();
  expect(isOccurrence(TARGET, recurrence, NOW)).toBeNull();
  expect(whyNotEvaluated(TARGET, recurrence)).toMatch(why);
});

describe('daylight saving', () => {
  const nightly = on('30 2 * * *', 'Europe/Berlin');

  it('gives a skipped time as an uncertain run at the jump', () => {
    expect([...occurrences(GROUP, nightly, '2027-03-27T12:00:00Z', '2027-03-29T12:00:00Z')]).toEqual([
      { at: '2027-03-28T01:00:00Z', uncertain: true },
      { at: '2027-03-29T00:30:00Z', uncertain: false },
    ]);
  });

  it('gives a repeated time once, as uncertain', () => {
    expect([...occurrences(GROUP, nightly, '2027-10-30T12:00:00Z', '2027-10-31T12:00:00Z')]).toEqual([
      { at: '2027-10-31T00:30:00Z', uncertain: true },
    ]);
  });

  it.each([
    ['2027-03-28T00:30:00Z', null],
    ['2027-03-28T01:30:00Z', null],
    ['2027-10-31T00:30:00Z', null],
    ['2027-10-31T01:30:00Z', null],
    ['2027-10-31T05:30:00Z', false],
    ['2027-11-01T01:30:00Z', true],
  ])('judges %s as %s', (at, verdict) => {
    expect(isOccurrence(GROUP, nightly, at)).toBe(verdict);
  });
});
