import { expect, test } from 'vitest';
import { action, group, PAST, PLACE, schedule, sizes, START } from './builders.js';
import { findingsOf, testRule } from './tester.js';

function daily(name, hour, values) {
  return schedule({ name, both: { schedule: `0 ${hour} * * *`, startTime: null, ...values } });
}

const morning = daily('morning', 8, sizes(10, null));
const night = daily('night', 20, sizes(0, 2));

testRule('invalid-sizes', {
  silent: {
    'on equal sizes': schedule({ both: sizes(3, 3, 3) }),
    'when only an omitted size is at fault': schedule({
      stored: null,
      declared: sizes(50, 'omitted', 'omitted'),
      parent: {},
    }),
    'when the bound is not known': morning,
    'when its own maximum is computed': schedule({ stored: null, declared: { minSize: 50 }, parent: {} }),
    'when a computed maximum may make room': [
      { ...morning, parent: { status: 'found', values: { maxSize: 2 } } },
      schedule({ name: 'b', stored: null }),
    ],
    'when another action makes room first': [morning, night, daily('dawn', 6, sizes(0, 20))],
    'on a new action, with no ARN yet, for which an old one makes room': [
      { ...morning, place: { ...PLACE, account: null }, parentAddress: 'web' },
      daily('dawn', 6, sizes(0, 20)),
      group({ name: 'web', both: { maxSize: 2 } }),
    ],
    'when two runs tie': [morning, night, daily('tie', 20, sizes(0, 20))],
    'after an action that AWS refuses': [morning, daily('refused', 7, sizes(15, 0, 0))],
    'after an action that the on-demand base fails': [
      morning,
      night,
      group({ name: 'web', both: { onDemandBase: 3 } }),
    ],
    'after an action that starts years from now': [
      morning,
      daily('later', 20, { ...sizes(0, 2), startTime: START }),
    ],
    'after an action that is gone': [morning, { ...night, live: { status: 'missing' } }],
  },
  usual: { severity: 'error', field: 'minSize' },
  firing: {
    'among themselves': {
      given: schedule({ declared: sizes(1, 5, 9) }),
      field: 'desiredCapacity',
      says: 'desired capacity 9 is above the maximum 5',
    },
    'against the run before': { given: [morning, night], says: 'the maximum that "night" leaves' },
    'against a run that only AWS has': {
      given: {
        ...morning,
        neighbours: new Map([
          ['night', { ...night, identity: { ...night.identity, name: 'night' }, values: night.stored }],
        ]),
      },
      says: '"night"',
    },
    'against the minimum of the group': {
      given: [schedule({ both: sizes(null, 9, 1) }), group({ name: 'web', both: { minSize: 2 } })],
      field: 'desiredCapacity',
      says: 'own minimum',
    },
    'against the target, once the action that moved it has ended': {
      given: [action({ both: sizes(50, null), parent: {} }), action({ name: 'b', both: { endTime: PAST } })],
      says: 'the minimum 50 is above the maximum 30',
    },
  },
});

test('the verdict is the same at every hour, while live starts and bounds move', () => {
  const dawn = daily('dawn', 6, sizes(0, 20));
  for (let hour = 0; hour < 24; hour++) {
    const at = (time) => new Date(Date.UTC(2026, 11, 25, time)).toISOString().replace('.000', '');
    const asOfNow = (subject) => {
      const run = Number(subject.stored.schedule.split(' ')[1]);
      const stored = { ...subject.stored, startTime: at(run > hour ? run : run + 24) };
      return schedule({
        name: subject.address,
        both: stored,
        parent: { maxSize: hour >= 6 && hour < 20 ? 20 : 2 },
      });
    };
    expect(findingsOf('invalid-sizes', [morning, night].map(asOfNow), at(hour))).toHaveLength(1);
    expect(findingsOf('invalid-sizes', [morning, night, dawn].map(asOfNow), at(hour))).toEqual([]);
  }
});
