import { expect, test } from 'vitest';
import { action, DAILY, END, group, PAST, planOf, schedule, scheduler, sizes, START } from './builders.js';
import { findingsOf, testRule } from './tester.js';

const MARCH = '2027-03-01T00:00:00Z';
const ALONE = { planned: 'none', live: 'unknown' };
const NIGHT = { schedule: '0 20 * * *', startTime: null, ...sizes(0, 0, 0) };
const night = (values = {}, rest = {}) => schedule({ name: 'night', both: { ...NIGHT, ...values }, ...rest });
const day = (values = {}, rest = {}) => schedule({ name: 'day', both: values, ...rest });
const floor = (name, expression, minSize, values = {}, parent = { minSize: 1 }) =>
  action({ name, both: { schedule: expression, ...sizes(minSize, null), ...values }, parent });
const [MORNING, EVENING] = ['cron(0 8 * * ? *)', 'cron(0 20 * * ? *)'];
const [JANUARY, FEBRUARY] = ['at(2027-01-10T08:00:00)', 'at(2027-02-10T08:00:00)'];

const switching = (name, desiredCapacity, disabled = false) =>
  scheduler({
    name,
    both: {
      schedule: `cron(0 ${desiredCapacity ? 7 : 19} * * ? *)`,
      resizes: 'database:reports',
      desiredCapacity,
      disabled,
    },
  });

testRule('one-way-schedule', {
  silent: {
    'on a database that is started by hand': switching('stop', 0),
    'on a database that is started again': [switching('stop', 0), switching('start', 1)],
    'on a night and a day': [night(), day()],
    'on a day and a night': [day({}, { parent: {} }), night()],
    'when the day outlasts the night': [night({ endTime: MARCH }), day()],
    'when the last run before a shared end is the day': [
      night({ endTime: '2027-03-01T12:00:00Z' }),
      day({ endTime: '2027-03-01T12:00:00Z' }),
    ],
    'when the day is paused for a month': [night(), day({ startTime: '2027-01-25T08:00:00Z' })],
    'when an unmanaged action raises it': night({}, { neighbours: new Map([['console', DAILY]]) }),
    'when a maximum lets policies raise it': [night(), day(sizes(0, 9))],
    "when the other action's sizes are computed": [night(), day({}, { stored: null })],
    "on the way down to a size above the target's own": [floor('a', EVENING, 2), floor('b', MORNING, 10)],
    'on a baseline that has outlived a sale': [
      floor('a', EVENING, 2),
      floor('b', MORNING, 10, { endTime: PAST }),
    ],
    'on a desired capacity that a lower minimum lets fall': [day({}, { parent: {} }), night(sizes(0, null))],
    'on a pair of one-offs': [floor('a', JANUARY, 10), floor('b', FEBRUARY, 1)],
    "when the target's own size is not known": floor('a', MORNING, 5, {}, 'unknown'),
    'on a past run whose size is no longer in force': floor('a', 'at(2026-01-10T08:00:00)', 5),
    'while it is dormant': night({ startTime: START }),
    'while scaling is suspended': night({}, { parent: { suspended: true } }),
    'on a zero that is an omitted size': night({}, { declared: { maxSize: 'omitted' } }),
    'on a plan that changes something else': [
      night({}, ALONE),
      ...planOf(group, {}, { maxSize: 40 }, { name: 'web' }),
    ],
  },
  usual: { severity: 'warning', field: 'maxSize' },
  firing: {
    'on a database whose start is disabled': {
      given: [switching('stop', 0), switching('start', 1, true)],
      severity: 'warning',
      field: 'desiredCapacity',
      says: 'leaves the database stopped, and no schedule starts it again',
    },
    'mildly on a shutdown alone': { given: night(), severity: 'info', says: 'no schedule raises it again.' },
    'mildly on a rise alone': {
      given: floor('a', MORNING, 5),
      severity: 'info',
      field: 'minSize',
      says: 'sets the minimum to 5, and no schedule lowers it again.',
    },
    'mildly on steps that only go up': {
      given: [floor('a', FEBRUARY, 10), floor('b', JANUARY, 5)],
      severity: 'info',
      field: 'minSize',
      says: 'lowers it again.',
    },
    'when the day has ended, and AWS has deleted it': {
      given: [night(), day({ endTime: PAST }, { live: 'missing' })],
      says: '"day" does not run again',
    },
    'when the day ends first': {
      given: [night(), day({ endTime: END })],
      says: 'last time at 2030-02-28T08:00:00Z',
    },
    'when the last run before a shared end is the night': {
      given: [night({ endTime: MARCH }), day({ endTime: MARCH })],
      says: 'last time at 2027-02-28T08:00:00Z',
    },
    'when the day is dormant': {
      given: [night(), day({ startTime: START })],
      says: `not run until ${START}`,
    },
    'when the way down names a year that runs out': {
      given: [floor('a', MORNING, 10), floor('b', 'cron(0 20 * * ? 2026)', 1)],
      field: 'minSize',
      says: 'last time at 2026-12-31T20:00:00Z',
    },
    'when both have ended, and AWS shows the zero': {
      given: [
        action({
          both: { schedule: EVENING, endTime: '2026-12-01T00:00:00Z', ...sizes(0, 0) },
          parent: sizes(0, 0),
        }),
        action({ name: 'b', both: { endTime: '2026-12-01T00:00:00Z' } }),
      ],
      says: 'stays at zero',
    },
    'on a plan that deletes the day': {
      given: [night({}, ALONE), day({}, { live: 'unknown', isPriorOnly: true, isDeleted: true })],
      says: '"day" does not run again',
    },
    'mildly on an unmanaged shutdown, reported on the group': {
      given: [
        group({ name: 'web' }),
        schedule({ both: sizes(0, null), neighbours: new Map([['console', { ...DAILY, ...NIGHT }]]) }),
      ],
      severity: 'info',
      field: null,
      says: 'The unmanaged action "console"',
    },
  },
});

test('two actions that lead to one zero make one finding', () => {
  const [dusk, dawn] = [night(), day(sizes(0, 0, 0))];
  const fleets = [
    [dusk, dawn],
    [dawn, dusk],
  ];
  expect(fleets.flatMap((fleet) => findingsOf('one-way-schedule', fleet))).toMatchObject([
    { address: 'day' },
  ]);
});
