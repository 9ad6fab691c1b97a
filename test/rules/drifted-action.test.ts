import { action, END, PAST, schedule } from './builders.js';
import { testRule } from './tester.js';

testRule('drifted-action', {
  silent: {
    'on a start': schedule({ stored: { startTime: PAST } }),
    'on an alias of the zone': schedule({
      stored: { timeZone: 'Asia/Calcutta' },
      live: { timeZone: 'Asia/Kolkata' },
    }),
    'on case and spacing': schedule({
      stored: { schedule: '0 8  * * mon' },
      live: { schedule: '0 8 * * MON' },
    }),
    'when one side lacks the value': action({ stored: { endTime: END } }),
    'with no live value': schedule({ live: 'unknown' }),
  },
  usual: { severity: 'warning' },
  firing: {
    'with no copy of an expression that a lost zone was not meant for': {
      given: schedule({ stored: { schedule: '0 9 * * *', timeZone: 'Europe/Berlin' } }),
      field: 'schedule',
      says: 'Refresh, then apply',
      repairs: [],
    },
    'on a size of 0': {
      given: schedule({ stored: { minSize: 0 } }),
      field: 'minSize',
      says: 'without a refresh sees nothing',
      repairs: ['state minSize: 0 -> 1 (opt-in)'],
    },
    'after a failed update': {
      given: schedule({ stored: { schedule: '0 9 * * *' }, tool: 'pulumi', initErrors: ['refused'] }),
      field: 'schedule',
      says: 'AWS never took',
      repairs: ['state schedule: 0 9 * * * -> 0 8 * * * (opt-in)'],
    },
  },
});
