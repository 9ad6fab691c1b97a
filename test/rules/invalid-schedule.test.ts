import { action, BERLIN, DAILY, schedule } from './builders.js';
import { testRule } from './tester.js';

testRule('invalid-schedule', {
  silent: {
    'on a group cron': schedule({ declared: { schedule: '0/10 8 * * mon-sun', timeZone: BERLIN } }),
    'on a target cron': action({ declared: { schedule: 'cron(0 8 ? * 6L *)' } }),
    "on one of IANA's links": schedule({ declared: { timeZone: 'US/Pacific' } }),
    'on a value that AWS holds': schedule({ both: { schedule: 'odd', timeZone: 'Odd/Zone' } }),
    'on a value that AWS holds, in a plan': schedule({
      stored: { schedule: 'odd' },
      live: 'unknown',
      planned: 'update',
      neighbours: new Map([['a', { ...DAILY, schedule: 'odd' }]]),
    }),
    'once the configuration is corrected': schedule({
      stored: { schedule: 'odd' },
      declared: { schedule: '0 8 * * *' },
    }),
  },
  usual: { severity: 'error', field: 'schedule' },
  firing: {
    'on the target dialect in a group schedule': {
      given: schedule({ declared: { schedule: 'cron(0 8 * * ? *)' } }),
      says: 'dialect of Application Auto Scaling',
    },
    'on the group dialect in a target action': {
      given: action({ declared: { schedule: '0 8 * * 1-5' } }),
      says: 'dialect of EC2 Auto Scaling',
    },
    'on an abbreviation that Node would take': {
      given: action({ declared: { timeZone: 'BST' } }),
      field: 'timeZone',
      says: 'Did you mean Europe/London?',
    },
    'on a zone': {
      given: schedule({ declared: { timeZone: 'Europe/Berln' } }),
      field: 'timeZone',
      says: '"Europe/Berln"',
    },
  },
});
