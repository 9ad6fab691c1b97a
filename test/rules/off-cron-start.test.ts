import { BERLIN, schedule } from './builders.js';
import { testRule } from './tester.js';

const OFF = '2026-12-26T10:00:00Z';

testRule('off-cron-start', {
  silent: {
    'on the next run': schedule(),
    'on a later run': schedule({ both: { startTime: '2027-06-01T08:00:00Z' } }),
    'on a run in its zone': schedule({ both: { timeZone: BERLIN, startTime: '2026-12-26T07:00:00Z' } }),
    'on a run in a zone that AWS has lost': schedule({
      stored: { timeZone: BERLIN },
      live: { startTime: '2026-12-26T07:00:00Z' },
    }),
    'on a run in a lost zone, where AWS spells out UTC': schedule({
      stored: { timeZone: BERLIN },
      live: { timeZone: 'Etc/UTC', startTime: '2026-12-26T07:00:00Z' },
    }),
    'on a declared start': schedule({ both: { startTime: OFF }, declared: { startTime: OFF } }),
    'on a start that every apply takes from the clock': schedule({
      both: { startTime: OFF },
      fromClock: ['startTime'],
    }),
    'on a passed start': schedule({ both: { startTime: '2026-12-25T10:00:00Z' } }),
    'on a one-off': schedule({ both: { schedule: null, startTime: OFF } }),
    'in a skipped hour': schedule({
      both: { schedule: '30 2 * * *', timeZone: BERLIN, startTime: '2027-03-28T01:00:00Z' },
    }),
  },
  usual: { severity: 'warning', field: 'startTime', repairs: [`aws startTime: ${OFF} -> null (opt-in)`] },
  firing: {
    'on a start from the clock that is ignored, and so sent only once': {
      given: schedule({ both: { startTime: OFF }, fromClock: ['startTime'], ignored: ['startTime'] }),
      says: OFF,
    },
    'on the start of an old cron': {
      given: schedule({ both: { startTime: OFF } }),
      says: [OFF, '"0 8 * * *" in UTC'],
    },
    'in a plan': {
      given: schedule({ stored: { startTime: OFF }, live: 'unknown', planned: 'update' }),
      says: 'that this apply sends',
    },
  },
});
