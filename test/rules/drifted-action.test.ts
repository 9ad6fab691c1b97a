import { action, BERLIN, END, PAST, rule, schedule, scheduler } from './builders.js';
import { testRule } from './tester.js';

const EDIT = { schedule: '0 9 * * *', timeZone: BERLIN };

testRule('drifted-action', {
  silent: {
    'on a Scheduler zone that is only left out': scheduler({ stored: { timeZone: null } }),
    'on a target that is secret in state': scheduler({
      live: { resizes: 'database:reports', desiredCapacity: 0 },
    }),
    'on a rule that was switched off': rule({ live: { disabled: true } }),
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
    'on a zone that lost-timezone puts back': schedule({ stored: { timeZone: BERLIN } }),
    'with no live value': schedule({ live: 'unknown' }),
  },
  usual: { severity: 'warning' },
  firing: {
    'on a Scheduler zone that AWS has lost': {
      given: scheduler({ stored: { timeZone: BERLIN } }),
      field: 'timeZone',
      says: 'Refresh, then apply',
    },
    "on the count in a Scheduler schedule's input": {
      given: scheduler({
        both: { resizes: 'ecs-service:service/shop/web', desiredCapacity: 3 },
        live: { desiredCapacity: 1 },
      }),
      field: 'desiredCapacity',
      says: 'Refresh, then apply',
    },
    "on a rule's expression": {
      given: rule({ live: { schedule: 'rate(1 day)' } }),
      field: 'schedule',
      says: 'Refresh, then apply',
    },
    'with no copy of an expression that a lost zone was not meant for': {
      given: schedule({
        stored: { schedule: '0 9 * * *', timeZone: BERLIN },
        declared: { timeZone: BERLIN },
      }),
      field: 'schedule',
      says: 'Refresh, then apply',
      repairs: [],
    },
    'on an expression and a zone that a failed apply stored together': {
      given: schedule({ stored: EDIT, declared: EDIT }),
      field: 'schedule',
      says: 'the next apply then sends it',
      repairs: ['state schedule: 0 9 * * * -> 0 8 * * *, timeZone: Europe/Berlin -> Etc/UTC (opt-in)'],
    },
    'on a zone that AWS refused': {
      given: action({ stored: { timeZone: 'Europe/Berln' } }),
      field: 'timeZone',
      says: 'different time zone',
      repairs: ['state timeZone: Europe/Berln -> UTC (opt-in)'],
    },
    'on a zone that a failed apply stored, and that the source has dropped since': {
      given: schedule({ stored: { timeZone: BERLIN }, declared: { timeZone: 'omitted' } }),
      field: 'timeZone',
      says: 'different time zone',
      repairs: ['state timeZone: Europe/Berlin -> Etc/UTC (opt-in)'],
    },
    'on a stored zone, where the source and AWS both say UTC': {
      given: action({ stored: { timeZone: BERLIN }, declared: { timeZone: 'UTC' } }),
      field: 'timeZone',
      says: 'declares the live value',
      repairs: ['state timeZone: Europe/Berlin -> UTC (opt-in)'],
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
