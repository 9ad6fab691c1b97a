import { afterEach, describe, expect, it, vi } from 'vitest';
import { isValidZone, offsetMinutes, sameZone } from '../../src/schedule/zone.js';

afterEach(() => vi.restoreAllMocks());

describe('sameZone', () => {
  it.each([
    [null, 'UTC'],
    ['Etc/UTC', 'GMT'],
    ['Zulu', 'Etc/GMT+0'],
    ['+00:00', null],
    ['Asia/Kolkata', 'Asia/Calcutta'],
    ['US/Pacific', 'America/Los_Angeles'],
    ['Europe/Kyiv', 'Europe/Kiev'],
    ['Nowhere', 'Nowhere'],
  ])('takes %s and %s as one', (a, b) => {
    expect([sameZone(a, b), sameZone(b, a)]).toEqual([true, true]);
  });

  it.each([
    [null, 'Europe/London'],
    ['UTC', 'Atlantic/Reykjavik'],
    ['Europe/Berlin', 'Europe/Paris'],
    ['Nowhere', 'Elsewhere'],
    ['Nowhere', null],
  ])('tells %s from %s', (a, b) => {
    expect([sameZone(a, b), sameZone(b, a)]).toEqual([false, false]);
  });

  it('compares with UTC without starting Intl', () => {
    const format = vi.spyOn(Intl, 'DateTimeFormat');
    expect([
      sameZone('Asia/Seoul', null),
      sameZone('Asia/Seoul', 'Asia/Seoul'),
      isValidZone('Etc/UTC'),
    ]).toEqual([false, true, true]);
    expect(format).not.toHaveBeenCalled();
  });
});

describe('isValidZone', () => {
  it.each([
    'UTC',
    'Asia/Kolkata',
    'Etc/GMT+9',
    'europe/berlin',
    '+02:00',
    '-0800',
    'GMT+2',
    'EST5EDT',
    'America/Newly_Split',
  ])('raises no alarm for %s', (zone) => {
    expect(isValidZone(zone)).toBe(true);
  });

  it.each([
    'Europe/Berln',
    'Mars/Olympus',
    'CEST',
    'America/New York',
    'Pacific Standard Time',
    'Etc/GMT+25',
    'Berlin',
  ])('refuses %s', (zone) => {
    expect(isValidZone(zone)).toBe(false);
  });
});

it.each([
  [null, '2027-01-01T00:00:00Z', 0],
  ['Europe/Berlin', '2027-03-28T00:59:59Z', 60],
  ['Europe/Berlin', '2027-03-28T01:00:00Z', 120],
  ['Europe/London', '2027-01-01T00:00:00Z', 0],
  ['America/St_Johns', '2027-01-01T00:00:00Z', -210],
  ['Etc/GMT+9', '2027-01-01T00:00:00Z', -540],
  ['+05:45', '2027-01-01T00:00:00Z', 345],
])('gives the offset of %s at %s', (zone, at, minutes) => {
  expect(offsetMinutes(zone, at)).toBe(minutes);
});
