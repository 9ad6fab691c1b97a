import { action, group, PAST, schedule } from './builders.js';
import { testRule } from './tester.js';

const suspended = { suspended: true };

testRule('suspended-schedule', {
  silent: {
    'when AWS has resumed what state calls suspended': [
      schedule({ parent: {} }),
      group({ name: 'web', both: suspended }),
    ],
    'on an action that has ended': action({ both: { endTime: PAST }, parent: suspended }),
    'on one that is gone': schedule({ live: 'missing', parent: suspended }),
  },
  usual: { severity: 'warning', field: null },
  firing: {
    'on a target': { given: action({ parent: suspended }), says: 'ScheduledScalingSuspended' },
    'on a stored group': {
      given: [schedule({ live: 'unknown' }), group({ name: 'web', both: suspended })],
      says: 'ScheduledActions',
    },
  },
});
