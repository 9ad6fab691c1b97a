import { action, END, PAST, schedule } from './builders.js';
import { testRule } from './tester.js';

const overdue = { stored: { endTime: PAST } };

testRule('overdue-action', {
  silent: {
    'when AWS has the end': action({ both: { endTime: PAST } }),
    'while the end is ahead': action({ stored: { endTime: END } }),
    'with no live value': action({ ...overdue, live: 'unknown' }),
    'when the configuration omits the end': schedule({ ...overdue, declared: { endTime: 'omitted' } }),
    'on an at() that has run': action({ ...overdue, both: { schedule: 'at(2026-01-01T00:00:00)' } }),
  },
  usual: { severity: 'error', field: 'endTime' },
  firing: {
    'on a target action': {
      given: action(overdue),
      says: [PAST, 'due 15 times', 'capacity stays', 'register-scalable-target'],
      repairs: [`aws endTime: null -> ${PAST} (opt-in)`],
    },
    'with no repair once the configuration has extended it': {
      given: action({ ...overdue, declared: { endTime: END } }),
      says: `now ends it at ${END}: apply`,
      repairs: [],
    },
    'with advice on a group schedule': { given: schedule(overdue), says: 'AWS refuses an end in the past' },
  },
});
