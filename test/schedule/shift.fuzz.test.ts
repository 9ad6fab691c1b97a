import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shift as step } from '../../src/migrate/operations/shift.js';
import { Unmet } from '../../src/migrate/operations/operation.js';
import { parseExpression } from '../../src/schedule/expression.js';
import { occurrences } from '../../src/schedule/occurrences.js';
import { shiftCron } from '../../src/schedule/shift.js';

function shift(text, minutes) {
  const kind = text.startsWith('cron(') ? 'target-action' : 'group-schedule';
  return { kind, ...shiftCron(kind, text, parseExpression(kind, text), minutes) };
}

test.for([
  ['0 13 * * MON-FRI', -300, '0 8 * * MON-FRI'],
  ['0 2 * * MON-FRI', -300, '0 21 * * SUN-THU'],
  ['0 2 * * 1-5', -300, '0 21 * * 0-4'],
  ['0 23 * * 5,6,7', 60, '0 0 * * 1,6,7'],
  ['00 03 * * Mon,Wed', -300, '00 22 * * Sun,Tue'],
  ['0 22 * * fri-sat', 180, '0 1 * * sun,sat'],
  ['cron(0 2 ? * 2-6 *)', -300, 'cron(0 21 ? * 1-5 *)'],
  ['cron(0 2 ? * 1 *)', -300, 'cron(0 21 ? * 7 *)'],
  ['cron(15 0 8 * * ? *)', 330, 'cron(15 30 13 * * ? *)'],
  ['45 8,20 * * *', 345, '30 2,14 * * *'],
  ['*/15 8-17 * * *', -600, '*/15 0-7,22-23 * * *'],
  ['0 */6 * * *', -300, '0 1-19/6 * * *'],
  ['*/10 * * * *', 330, '*/10 * * * *'],
  ['0 2 15 * *', -300, '0 21 14 * *'],
  ['0 2 1 JAN *', -300, '0 21 31 DEC *'],
  ['cron(0 2 1 * ? *)', -300, 'cron(0 21 L * ? *)'],
  ['cron(0 23 L * ? *)', 60, 'cron(0 0 1 * ? *)'],
  ['cron(0 2 1 1 ? 2028)', -300, 'cron(0 21 31 12 ? 2027)'],
  ['cron(0 12 ? * 6#3 *)', -300, 'cron(0 7 ? * 6#3 *)'],
])('%s, %i minutes on, is %s', ([text, minutes, expected]) => {
  expect(shift(text, minutes).text).toBe(expected);
});

test.for([
  ['0 2,14 * * MON-FRI', -300, 'others would not'],
  ['0,30 8 * * *', 330, 'different minutes'],
  ['0 2 1 * *', -300, 'AWS would not take'],
  ['0 2 1,15 * *', -300, 'end of a month'],
  ['0 2 * 6 MON', -300, 'out of its months'],
  ['cron(0 2 ? * 6#3 *)', -300, 'off the day'],
])('%s, %i minutes on, cannot be said', ([text, minutes, reason]) => {
  expect(shift(text, minutes).refusal).toContain(reason);
});

const NAMES = ['SUN', 'MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT'];

function field(min, max, word = String) {
  const value = fc.integer({ min, max });
  const range = fc.tuple(value, value).map((ends) =>
    ends
      .sort((a, b) => a - b)
      .map(word)
      .join('-'),
  );
  const step = fc.integer({ min: 2, max: Math.ceil(max / 2) });
  return fc.oneof(
    { weight: 4, arbitrary: value.map(word) },
    fc.array(fc.oneof(value.map(word), range), { minLength: 1, maxLength: 2 }).map(String),
    fc.tuple(fc.oneof(fc.constant('*'), range), step).map((parts) => parts.join('/')),
  );
}

const often = (text, other) => fc.oneof({ weight: 2, arbitrary: fc.constant(text) }, other);
const weekday = (sunday) =>
  fc.oneof(
    field(sunday, 7),
    field(0, 6, (day) => NAMES[day]),
  );
const date = fc.oneof(field(1, 31), fc.constantFrom('1', '28', '29', '30', '31'));
const minute = fc.constantFrom('0', '30', '45', '0,30', '*/20', '50-52');
const month = often('*', field(1, 12));

const groupCron = fc
  .tuple(minute, field(0, 23), often('*', date), month, fc.oneof(fc.constant('*'), weekday(0)))
  .map((fields) => fields.join(' '));
const targetDays = fc.oneof(
  fc.tuple(fc.oneof(date, fc.constantFrom('*', 'L', '15W')), month, fc.constant('?')),
  fc.tuple(fc.constant('?'), month, fc.oneof(weekday(1), fc.constantFrom('2#1', '6L'))),
);
const targetCron = fc
  .tuple(minute, field(0, 23), targetDays, often('*', fc.constantFrom('2028', '2027-2028')))
  .map((fields) => `cron(${fields.flat().join(' ')})`);
/** Zones that keep one offset all year, by that offset in minutes. */
const ZONES = {
  [-660]: 'Etc/GMT+11',
  [-570]: 'Pacific/Marquesas',
  [-480]: 'Etc/GMT+8',
  [-300]: 'Etc/GMT+5',
  0: 'UTC',
  60: 'Etc/GMT-1',
  330: 'Asia/Kolkata',
  345: 'Asia/Kathmandu',
  540: 'Asia/Tokyo',
  780: 'Etc/GMT-13',
};
const offsets = fc.constantFrom(...Object.keys(ZONES).map(Number));

function runs(kind, schedule, offset) {
  const all = occurrences(
    kind,
    { schedule, timeZone: ZONES[offset], startTime: null },
    '2026-12-20T00:00:00Z',
    '2029-03-10T00:00:00Z',
  );
  return Array.from(all, ({ at }) => at).join();
}

test('a rewritten cron gives the same instants, or there is a reason', () => {
  const numRuns = Number(process.env.FUZZ_RUNS ?? 400);
  let rewritten = 0;
  fc.assert(
    fc.property(fc.oneof(groupCron, targetCron), offsets, offsets, (text, from, to) => {
      fc.pre(
        parseExpression(text.startsWith('cron(') ? 'target-action' : 'group-schedule', text).type === 'cron',
      );
      const shifted = shift(text, to - from);
      if (shifted.refusal) return void expect(shifted.refusal).toMatch(/^\w/);
      rewritten++;
      expect(runs(shifted.kind, shifted.text, to) === runs(shifted.kind, text, from), shifted.text).toBe(
        true,
      );
    }),
    { seed: Number(process.env.FUZZ_SEED ?? 15), numRuns },
  );
  expect(rewritten).toBeGreaterThan(numRuns / 2);
});

test('the step shift moves every run by its minutes, or there is a reason', () => {
  const numRuns = Number(process.env.FUZZ_RUNS ?? 200);
  const [from, until] = [Date.parse('2026-12-20T00:00:00Z'), Date.parse('2028-03-10T00:00:00Z')];
  const iso = (time) => new Date(time).toISOString().replace('.000', '');
  const minutes = fc.oneof(fc.constantFrom(-30, 15, 60, -120), fc.integer({ min: -1439, max: 1439 }));
  let moved = 0;
  fc.assert(
    fc.property(fc.oneof(groupCron, targetCron), offsets, minutes, (schedule, offset, minutes) => {
      const kind = schedule.startsWith('cron(') ? 'target-action' : 'group-schedule';
      fc.pre(minutes !== 0 && parseExpression(kind, schedule).type === 'cron');
      const values = { schedule, timeZone: ZONES[offset], startTime: null, endTime: null };
      const runsOf = (timing, by) =>
        Array.from(
          occurrences(kind, timing, iso(from + by), iso(until + by)),
          ({ at }) => Date.parse(at) - by,
        ).join();
      const typed = `${minutes < 0 ? '-' : ''}${Math.floor(Math.abs(minutes) / 60)}h${Math.abs(minutes) % 60}m`;
      try {
        const shifted = step.apply({ values, shift: 0, notes: [] }, typed, kind, iso(from)).values;
        expect(runsOf(shifted, minutes * 60_000) === runsOf(values, 0), shifted.schedule).toBe(true);
        moved++;
      } catch (error) {
        if (!(error instanceof Unmet)) throw error;
      }
    }),
    { seed: Number(process.env.FUZZ_SEED ?? 24), numRuns },
  );
  expect(moved).toBeGreaterThan(numRuns / 3);
});
