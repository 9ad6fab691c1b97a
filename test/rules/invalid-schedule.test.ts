import { action, BERLIN, DAILY, rule, schedule, scheduler } from './builders.js';
import { testRule } from './tester.js';

testRule('invalid-schedule', {
  silent: {
    'on a Scheduler one-off in a zone': scheduler({
      declared: { schedule: 'at(2030-01-01T08:00:00)', timeZone: BERLIN },
    }),
    'on a plural that Scheduler takes': scheduler({ declared: { schedule: 'rate(1 hours)' } }),
    "on a rule's rate": rule({ declared: { schedule: 'rate(1 hour)' } }),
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
    'on a Scheduler cron with both day fields': {
      given: scheduler({ declared: { schedule: 'cron(0 8 * * MON *)' } }),
      says: 'AWS refuses the expression',
    },
    'on a Scheduler zone': {
      given: scheduler({ declared: { timeZone: 'Europe/Amsterdamm' } }),
      field: 'timeZone',
      says: 'Europe/Amsterdam',
    },
    'on a one-off in a rule': {
      given: rule({ declared: { schedule: 'at(2030-01-01T08:00:00)' } }),
      says: 'AWS refuses the expression',
    },
    "on a rule's wrong plural": {
      given: rule({ declared: { schedule: 'rate(1 hours)' } }),
      says: 'AWS refuses the expression',
    },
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
