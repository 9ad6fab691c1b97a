import { END, scheduler, START } from './builders.js';
import { testRule } from './tester.js';

const start = { startTime: START, offsetDates: '2030-02-01T01:00:00+01:00' };

testRule('unsettled-date', {
  silent: {
    'on dates in UTC': scheduler({ declared: { startTime: START, endTime: END, offsetDates: 'omitted' } }),
    'when changes to the date are ignored': scheduler({ declared: start, ignored: ['startTime'] }),
  },
  usual: { severity: 'warning' },
  firing: {
    'on a start': {
      given: scheduler({ declared: { ...start, endTime: END } }),
      field: 'startTime',
      says: [`Write "${START}"`, 'may fail'],
    },
    'on an end': {
      given: scheduler({ declared: { endTime: END, offsetDates: '2030-03-01T00:00:00+00:00' } }),
      field: 'endTime',
      says: `Write "${END}"`,
    },
  },
});
