import { expect, test } from 'vitest';
import { fromGroup } from '../../src/kinds/group-schedule/shapes.js';
import { declareIn, schedule as block } from '../declared/support.js';
import { action, group, PAST, planOf, schedule, sizes } from './builders.js';
import { findingsOf, testRule } from './tester.js';

const suspended = { suspended: true };

/** The first of a pair that moves a group between `own` and `other`. */
const pair = (own, other, halted) =>
  [
    ['a', own, '0 8 * * *'],
    ['b', other, '0 20 * * *'],
  ].map(([name, set, cron]) =>
    schedule({ name, both: { ...set, schedule: cron, startTime: null }, parent: { halted } }),
  );
const [DAY, NIGHT] = [sizes(2, 9, 3), sizes(0, 0, 0)];

testRule('suspended-schedule', {
  silent: {
    'when AWS has resumed what state calls suspended': [
      schedule({ parent: {} }),
      group({ name: 'web', both: suspended }),
    ],
    'on an action that has ended': action({ both: { endTime: PAST }, parent: suspended }),
    'on one that is gone': schedule({ live: 'missing', parent: suspended }),
    'on a scale-up while Terminate is suspended': pair(DAY, NIGHT, 'Terminate'),
    'on a scale-down while Launch is suspended': pair(NIGHT, DAY, 'Launch'),
    'on an action that only raises the maximum': pair(sizes(null, 40), sizes(null, 30), 'Launch,Terminate'),
    'on one that only lowers the minimum': pair(sizes(1, null), sizes(4, null), 'Launch,Terminate'),
  },
  usual: { severity: 'warning', field: null },
  firing: {
    'on a scale-up while Launch is suspended': {
      given: pair(DAY, NIGHT, 'Launch,Terminate'),
      says: ['Launch is suspended', 'no instance is started'],
    },
    'on a scale-down while Terminate is suspended': {
      given: pair(NIGHT, DAY, 'Terminate'),
      says: ['Terminate is suspended', 'no instance is stopped'],
    },
    'on a raised minimum while Launch is suspended': {
      given: pair(sizes(4, null), sizes(1, null), 'Launch'),
      says: 'Launch is suspended',
    },
    'on a group that is only declared': {
      given: () =>
        declareIn({
          'main.tf':
            'resource "aws_autoscaling_group" "web" {\n name = "web"\n max_size = 4\n suspended_processes = ["AZRebalance", "Terminate"]\n}\n' +
            block('scheduled_action_name = "a"\nautoscaling_group_name = "web"\nrecurrence = "0 8 * * *"'),
        }).then((all) => all.map((resource) => ({ ...schedule({ stored: null }), ...resource })).reverse()),
      says: 'Terminate is suspended',
    },
    'on a target': { given: action({ parent: suspended }), says: 'ScheduledScalingSuspended' },
    'on a stored group': {
      given: [schedule({ live: 'unknown' }), group({ name: 'web', both: suspended })],
      says: 'ScheduledActions',
    },
  },
});

test('AWS lists the processes in any order, among others', () => {
  const SuspendedProcesses = ['Terminate', 'AZRebalance', 'Launch'].map((ProcessName) => ({ ProcessName }));
  expect(fromGroup({ SuspendedProcesses }).values).toMatchObject({
    suspended: false,
    halted: 'Launch,Terminate',
  });
});

test.each([
  [{}, { suspended: true }, ['Scheduled scaling is suspended']],
  [{}, { halted: 'Launch' }, ['Launch is suspended']],
  [{ halted: 'Launch' }, { halted: 'Launch,Terminate' }, ['Terminate is suspended']],
  [{ suspended: true }, { maxSize: 40 }, []],
])('a plan that takes a group from %j to %j answers only for what it suspends', (before, changes, starts) => {
  const subjects = [
    schedule({ live: 'unknown', planned: 'none', both: { startTime: '2027-01-20T08:00:00Z' } }),
    ...planOf(group, before, changes, { name: 'web' }),
  ];
  expect(findingsOf('suspended-schedule', subjects).map(({ message }) => message)).toEqual(
    starts.map((start) => `${start} on this action's group once this plan is applied.`),
  );
});
