import { action, END, PAST, schedule } from './builders.js';
import { testRule } from './tester.js';

const ended = { stored: { endTime: PAST }, live: 'missing' };

testRule('expired-action', {
  silent: {
    'while AWS still has it': schedule({ stored: { endTime: PAST } }),
    'on a target action': action({ ...ended, live: 'unknown' }),
    'when the configuration has a new end': schedule({ ...ended, declared: { endTime: END } }),
    'when the configuration omits the end': schedule({ ...ended, declared: { endTime: 'omitted' } }),
    'when creating it takes a new end from the clock': schedule({
      ...ended,
      fromClock: ['endTime'],
      ignored: ['endTime'],
    }),
    'on a passed end in the configuration that is ignored, while the stored one is ahead': schedule({
      stored: { endTime: END },
      live: 'unknown',
      declared: { endTime: PAST },
      ignored: ['endTime'],
    }),
    'when a recurrence that was deleted from the configuration is still in state': schedule({
      live: 'unknown',
      declared: { schedule: 'omitted', startTime: PAST },
    }),
    'when a computed recurrence hides whether it is a one-off': schedule({
      stored: null,
      declared: { startTime: PAST },
    }),
  },
  usual: { severity: 'warning', field: 'endTime', repairs: ['state removed', 'configuration removed'] },
  firing: {
    'after its end': {
      given: schedule(ended),
      says: ['AWS has deleted it', 'Given end time is in the past'],
    },
    'after its single run, by the clock': {
      given: schedule({ stored: { schedule: null, startTime: PAST }, live: 'unknown' }),
      field: 'startTime',
      says: 'Given start time is in the past',
    },
    'on an edit that gives a running schedule a passed end': {
      given: schedule({ live: 'unknown', declared: { endTime: PAST } }),
      says: 'The next apply will send that time',
      repairs: [],
    },
    'as an error in a plan that creates it': {
      given: schedule({
        stored: null,
        declared: { schedule: '0 8 * * *', endTime: PAST },
        planned: 'create',
      }),
      severity: 'error',
      says: 'This apply will try to create it',
      repairs: [],
    },
    'in a plan that sends an end which state has kept': {
      given: schedule({ ...ended, live: 'unknown', declared: { endTime: 'omitted' }, planned: 'update' }),
      severity: 'error',
      says: 'This apply will send that time',
      repairs: [],
    },
  },
});
