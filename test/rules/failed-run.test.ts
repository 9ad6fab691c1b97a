import { action, PAST, schedule } from './builders.js';
import { testRule } from './tester.js';

const failedRun = { at: PAST, reason: 'Max bound, 0' };

testRule('failed-run', {
  silent: {
    'with no failure in the history': schedule(),
  },
  usual: { severity: 'error', field: null },
  firing: {
    'quoting AWS': { given: schedule({ failedRun }), says: [PAST, '"Max bound, 0"', 'next run'] },
    'on the last run of an action': {
      given: action({ failedRun, both: { endTime: PAST } }),
      says: 'no further run',
    },
  },
});
