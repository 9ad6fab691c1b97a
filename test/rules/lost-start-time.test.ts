import { action, PAST, schedule, START } from './builders.js';
import { testRule } from './tester.js';

const lost = { stored: { startTime: START } };

testRule('lost-start-time', {
  silent: {
    'when AWS has the start': action({ both: { startTime: START } }),
    'once the start has passed': action({ stored: { startTime: PAST } }),
    'when the configuration omits it': action({ ...lost, declared: { startTime: 'omitted' } }),
    'on a group schedule': schedule({ live: { startTime: null } }),
    'on an at() that has run': action({ ...lost, both: { schedule: 'at(2026-01-01T00:00:00)' } }),
  },
  usual: { severity: 'error', field: 'startTime' },
  firing: {
    'on a stored start': {
      given: action(lost),
      says: ['runs early', 'capacity stays'],
      repairs: [`aws startTime: null -> ${START}`],
    },
    'without saying that it runs early when no run comes before the start': {
      given: action({ ...lost, both: { schedule: 'at(2030-02-10T08:00:00)' } }),
      says: 'names no earlier run',
      repairs: [`aws startTime: null -> ${START}`],
    },
    'from the configuration alone': {
      given: action({ declared: { startTime: START } }),
      says: 'not applied yet',
      repairs: [`aws startTime: null -> ${START} (opt-in)`],
    },
  },
});
