import { expect, test } from 'vitest';
import { parseDuring } from '../../src/schedule/during.js';
import { BERLIN, DAILY, group, NOW, planOf, replaced, schedule, sizes } from './builders.js';
import { findingsOf, testRule } from './tester.js';

const OFFICE = { select: { target: 'web' }, during: 'Mon-Fri 08:00-18:00', zone: BERLIN, minAtLeast: 2 };
const ALONE = { planned: 'none', live: 'unknown' };
const at = (expression, minSize) => ({
  schedule: expression,
  timeZone: BERLIN,
  startTime: null,
  ...sizes(minSize, null),
});
const [DAY, NIGHT] = [at('0 8 * * 1-5', 4), at('0 18 * * *', 0)];
const day = (values = {}, rest = {}) => schedule({ name: 'day', both: { ...DAY, ...values }, ...rest });
const night = (values = {}, rest = {}) => schedule({ name: 'night', both: { ...NIGHT, ...values }, ...rest });
const unapplied = (name, values) => schedule({ name, stored: null, declared: { ...DAILY, ...values } });
const LATE = { schedule: '0 9 * * 1-5' };

testRule('unmet-expectation', {
  expectations: [OFFICE],
  silent: {
    'when the runs fall on the edges of the hours': [night(), day()],
    'on another group': night({}, { identity: { group: 'batch', name: 'night' } }),
    'when the size is computed': [night({}, { live: 'unknown' }), day({}, { stored: null })],
    'when a run in the same minute may win': [night({ schedule: '0 8 * * *' }), day()],
    "on the group's own size, before a schedule known only from its configuration has run": [
      group({ name: 'web' }),
      unapplied('day', DAY),
      unapplied('night', NIGHT),
    ],
    'on a plan that leaves an old breach as it is': [
      night({}, ALONE),
      ...planOf(schedule, { ...DAY, ...LATE }, { minSize: 5 }, { name: 'day' }),
    ],
    'on a plan that mends it': [
      night({}, ALONE),
      ...planOf(schedule, { ...DAY, ...LATE }, DAY, { name: 'day' }),
    ],
  },
  usual: { severity: 'error', field: 'minSize' },
  firing: {
    'on a late morning': {
      given: [night(), day(LATE)],
      says: [
        'The minimum of the group "web" is 0 at 2026-12-28T07:00:00Z, as "night" sets it.',
        'at least 2 during Mon-Fri 08:00-18:00 in Europe/Berlin',
      ],
    },
    'on a morning in UTC, which is late from the spring on': {
      given: [night(), day({ schedule: '0 7 * * 1-5', timeZone: null })],
      says: 'at 2027-03-29T06:00:00Z',
    },
    'on a morning whose runs fail': { given: [night({ maxSize: 1 }), day()], says: 'is 0 at' },
    'on a shutdown that was made in the console': {
      given: day({}, { neighbours: new Map([['console', { ...DAILY, ...at('0 13 28 12 *', 0) }]]) }),
      field: null,
      says: 'at 2026-12-28T12:00:00Z, as "console" sets it',
    },
    "on the group's own size": {
      given: [group({ name: 'web' }), schedule({ both: sizes(null, 20) })],
      says: 'no action has set',
    },
    'on a plan that makes the morning late': {
      given: [night({}, ALONE), ...planOf(schedule, DAY, LATE, { name: 'day' })],
      says: 'With this plan applied, the minimum of the group "web" is 0 at 2026-12-28T07:00:00Z',
    },
    'on a plan that makes an old breach longer': {
      given: [
        night({}, ALONE),
        ...planOf(schedule, { ...DAY, ...LATE }, { schedule: '0 10 * * 1-5' }, { name: 'day' }),
      ],
      says: 'at 2026-12-28T08:00:00Z',
    },
    'on a plan that replaces the group, and so drops its schedules': {
      given: [
        ...replaced(group, { name: 'web', declared: sizes(0, 9) }),
        night({}, ALONE),
        day({}, ALONE),
      ].with(1, group({ name: 'web', both: { minSize: 4 }, isPriorOnly: true, isDeleted: true })),
      says: `is 0 at ${NOW}`,
    },
  },
});

test('each limit that fails is a finding of its own', () => {
  const found = findingsOf('unmet-expectation', [schedule()], NOW, [
    { minAtLeast: 2, maxAtMost: 8 },
    { maxAtMost: 9 },
  ]);
  expect(found.map(({ about }) => about)).toEqual([
    'a minimum of at least 2 at all times',
    'a maximum of at most 8 at all times',
  ]);
});

test('hours that pass midnight belong to the day on which they begin', () => {
  const [found] = findingsOf(
    'unmet-expectation',
    [night({ schedule: '0 3 * * *' }), day({ schedule: '0 7 * * *' })],
    NOW,
    [{ during: 'Sat 22:00-06:00', zone: BERLIN, minAtLeast: 1 }],
  );
  expect(found.message).toContain('at 2026-12-27T02:00:00Z');
});

test.for([
  ['Mon-Fri 08:00-18:00', [1, 2, 3, 4, 5], 8, 18],
  [' monday – FRIDAY  8:00 - 18:30 ', [1, 2, 3, 4, 5], 8, 18.5],
  ['Fri-Mon', [5, 6, 0, 1], 0, 24],
  ['Sat, Sun 12:00-24:00', [6, 0], 12, 24],
  ['22:00-06:00', [0, 1, 2, 3, 4, 5, 6], 22, 30],
])('reads the hours %s', ([text, weekdays, begins, ends]) => {
  expect(parseDuring(text)).toEqual({ weekdays, begins: begins * 3_600_000, ends: ends * 3_600_000 });
});

test.for([
  '',
  '1-5',
  'Mo-Fr',
  'Mon-',
  'weekdays',
  'Mon 8-18',
  '08:00',
  '08:00-08:00',
  '08:00-25:00',
  'Mon 8am-6pm',
])('refuses the hours "%s"', (text) => {
  expect(parseDuring(text)).toBeNull();
});
