import { action, END, NEXT, PAST, schedule, START } from './builders.js';
import { testRule } from './tester.js';

const MONDAY = '2026-12-28T08:00:00Z';
const JUST_BEFORE = '2026-12-28T07:59:00Z';
const BETWEEN_RUNS = '2026-12-28T05:00:00Z';
const pausedBy = (to) => [{ run: 'r1', field: 'startTime', from: null, to, isRepair: false }];

testRule('paused-action', {
  silent: {
    'on a start that is the next occurrence': schedule({ both: { startTime: NEXT } }),
    'on a weekly schedule that waits for its day': schedule({
      both: { schedule: '0 8 * * MON', startTime: MONDAY },
    }),
    'on a one-off': [schedule({ both: { schedule: null, startTime: MONDAY } })],
    'on an at()': action({ both: { schedule: 'at(2026-12-28T08:00:00)' } }),
    'on a pause that a standing run made': schedule({
      both: { startTime: MONDAY },
      written: pausedBy(MONDAY),
    }),
    "on a run's pause that before-up has moved to a new recurrence": schedule({
      both: { startTime: MONDAY },
      written: pausedBy(BETWEEN_RUNS),
    }),
    'on a start that the source declares': action({
      both: { startTime: MONDAY },
      declared: { startTime: MONDAY },
    }),
    'on an applied window whose source was not read': action({ both: { startTime: MONDAY, endTime: END } }),
    'on a start between two runs whose source was not read': action({ both: { startTime: BETWEEN_RUNS } }),
    'on a start between two runs that skips none': action({
      live: { startTime: '2026-12-26T05:00:00Z' },
      declared: { startTime: 'omitted' },
    }),
    'on a stored pause that AWS no longer has': schedule({ stored: { startTime: MONDAY } }),
    'after its end': schedule({ both: { startTime: MONDAY, endTime: PAST } }),
    'on what is dormant': schedule({ both: { startTime: START } }),
  },
  usual: { severity: 'info', field: 'startTime', says: [`until ${MONDAY}`, 'skips 2 runs'] },
  firing: {
    'on a start that was moved in AWS': { given: schedule({ live: { startTime: MONDAY } }) },
    'on a stored start, offline': { given: schedule({ stored: { startTime: MONDAY }, live: 'unknown' }) },
    'on a start that the source omits': {
      given: action({ live: { startTime: JUST_BEFORE }, declared: { startTime: 'omitted' } }),
    },
    'on a start between two runs that only AWS has': { given: action({ live: { startTime: BETWEEN_RUNS } }) },
    'on a start between two runs that a repair has copied to state': {
      given: action({ both: { startTime: BETWEEN_RUNS }, declared: { startTime: 'omitted' } }),
    },
    "on a run's pause that someone has made longer": {
      given: schedule({ live: { startTime: MONDAY }, written: pausedBy('2026-12-27T08:00:00Z') }),
    },
  },
});
