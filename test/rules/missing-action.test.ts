import { action, PAST, rule, schedule, scheduler } from './builders.js';
import { testRule } from './tester.js';

testRule('missing-action', {
  silent: {
    'on a Scheduler one-off that has deleted itself': scheduler({
      both: { schedule: 'at(2022-02-03T12:30:00)', deletesItself: true },
      live: 'missing',
    }),
    'on a rule that was not looked up': rule({ live: 'unknown' }),
    'once its block is removed': schedule({ live: 'missing', isRemoved: true }),
    'when AWS has it': schedule(),
    'when AWS was not asked': schedule({ live: 'unknown' }),
    'on one that has expired': schedule({ stored: { endTime: PAST }, live: 'missing' }),
  },
  usual: { severity: 'warning', field: null },
  firing: {
    'on a Scheduler schedule': { given: scheduler({ live: 'missing' }), says: 'is gone from AWS.' },
    'on a rule': { given: rule({ live: 'missing' }), says: 'is gone from AWS.' },
    'on a one-off from timestamp() that has run': {
      given: schedule({
        stored: { schedule: null, startTime: PAST },
        live: 'missing',
        fromClock: ['startTime'],
      }),
      says: [
        'This one-off has run',
        'each apply will make it again',
        'remove it from the configuration before',
      ],
    },
    'on an end from timestamp() that has passed': {
      given: schedule({ stored: { endTime: PAST }, live: 'missing', fromClock: ['endTime'] }),
      says: ['This action has ended', 'end_time is made from timestamp()'],
    },
    'on a recurring one from timestamp() that someone deleted': {
      given: schedule({ stored: { startTime: PAST }, live: 'missing', fromClock: ['startTime'] }),
      says: 'refresh and apply',
    },
    'with its group there': {
      given: schedule({ live: 'missing', parent: {} }),
      says: 'its group is still there',
    },
    'with its target gone': {
      given: action({ live: 'missing', parent: 'missing' }),
      says: 'so is its scalable target',
    },
    'with a start that would fail the creation': {
      given: schedule({ live: 'missing', declared: { startTime: PAST } }),
      says: 'remove its passed start',
    },
  },
});
