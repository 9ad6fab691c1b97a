import { action, BERLIN, NEXT, planOf, schedule } from './builders.js';
import { testRule } from './tester.js';

const OFF = '2026-12-26T10:00:00Z';
const WEEKLY = { schedule: '0 8 * * WED', startTime: '2026-12-30T08:00:00Z' };
const PAUSED = { startTime: '2027-02-01T08:00:00Z' };
const HELD = { startTime: '2027-02-01T07:59:00Z' };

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
    'on a new expression whose next run is the kept start': planOf(schedule, {}, { schedule: '0 8 * * SAT' }),
    'on a new size for a weekly schedule': planOf(schedule, WEEKLY, { minSize: 2 }),
    'on a pause whose start fits the new expression': planOf(schedule, PAUSED, {
      schedule: '0 8 * * MON-FRI',
    }),
    "on a target action's pause that fits too": planOf(action, HELD, { schedule: 'cron(0 8 ? * MON *)' }),
    'on a declared first run': planOf(
      schedule,
      WEEKLY,
      { schedule: '0 8 * * *' },
      { declared: { startTime: WEEKLY.startTime } },
    ),
    'on a new hour that costs no run': planOf(action, {}, { schedule: 'cron(0 9 * * ? *)' }),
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
    'on a weekly schedule that becomes daily': {
      given: planOf(schedule, WEEKLY, { schedule: '0 8 * * *' }),
      says: [`skip 4 runs from ${NEXT}`, '-replace=a'],
      repairs: [],
    },
    "on a pause's declared start at the old hour": {
      given: planOf(schedule, PAUSED, { schedule: '0 9 * * *' }, { declared: PAUSED }),
      says: ['one more run at the old time', 'Set the start to 2027-02-01T09:00:00Z'],
      repairs: [],
    },
    "on a target action's pause at the old hour": {
      given: planOf(action, HELD, { schedule: 'cron(0 9 * * ? *)' }, { declared: HELD }),
      says: ['AWS may count', 'Set the start to 2027-02-01T08:59:00Z'],
      repairs: [],
    },
    "on a new hour that has just passed, before today's run": {
      given: planOf(action, { schedule: 'cron(0 13 * * ? *)' }, { schedule: 'cron(0 11 * * ? *)' }),
      field: 'schedule',
      says: ['now would skip a run', 'Try again from 2026-12-25T13:15:00Z'],
      repairs: [],
    },
    'in a plan': {
      given: schedule({ stored: { startTime: OFF }, live: 'unknown', planned: 'update' }),
      says: 'that this apply sends',
    },
  },
});
