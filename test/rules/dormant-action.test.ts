import { action, PAST, schedule, START } from './builders.js';
import { testRule } from './tester.js';

testRule('dormant-action', {
  silent: {
    'on a daily schedule': schedule(),
    'on a yearly one that has just run': schedule({
      both: { schedule: '0 8 25 12 *', startTime: '2027-12-25T08:00:00Z' },
    }),
    'on a start that is eleven months away': action({ both: { startTime: '2027-11-25T00:00:00Z' } }),
    'after its end': action({ both: { endTime: PAST } }),
    'when AWS has lost the start, and so runs it': action({ stored: { startTime: START } }),
    'when the expression is computed': action({ stored: null, declared: { startTime: START } }),
  },
  usual: { severity: 'info', field: 'startTime' },
  firing: {
    'on a start that is itself the first run': {
      given: schedule({ both: { startTime: START } }),
      says: [`until ${START}`, 'placeholder'],
    },
    'on the first occurrence in a window': {
      given: action({ both: { startTime: START }, live: 'unknown' }),
      says: 'until 2030-02-01T08:00:00Z',
    },
    'on a year in the expression': {
      given: action({ both: { schedule: 'cron(0 8 * * ? 2072)' } }),
      field: 'schedule',
      says: 'until 2072-01-01T08:00:00Z',
    },
  },
});
