import { action, BERLIN, END, PAST, schedule, sizes, START } from './builders.js';
import { testRule } from './tester.js';

const cron = (name, expression, values = {}) =>
  schedule({ name, both: { schedule: expression, startTime: null, ...values } });
const starting = (name, startTime, rest = {}, build = schedule) =>
  build({ name, stored: null, declared: { startTime }, ...rest });
const SMALL = sizes(0, 2, 1);

testRule('colliding-actions', {
  silent: {
    'on different starts': [starting('a', START), starting('b', END)],
    'on one start on two groups': [
      starting('a', START),
      starting('b', START, { identity: { group: 'api', name: 'b' } }),
    ],
    'on one window for two target actions': [
      starting('a', START, {}, action),
      starting('b', START, {}, action),
    ],
    'on one start that has passed': [starting('a', PAST), starting('b', PAST)],
    'on two managers of one action': [starting('a', START), starting('a', START, { address: 'twin' })],
    'a minute apart': [cron('a', '0 8 * * *'), cron('b', '1 8 * * *', SMALL)],
    'on weekdays and weekends': [cron('a', '0 8 * * 1-5'), cron('b', '0 8 * * 0,6', SMALL)],
    'on different months': [cron('a', '0 8 * 1-6 *'), cron('b', '0 8 * 7-12 *', SMALL)],
    'on equal sizes': [cron('a', '0 8 * * *'), cron('b', '0 8 * * 1')],
    'when each sets another size': [
      cron('a', '0 8 * * *', sizes(1, null)),
      cron('b', '0 8 * * *', sizes(null, 20)),
    ],
    'when they meet only in a repeated hour': [
      cron('a', '30 2 31 10 *', { timeZone: BERLIN }),
      cron('b', '30 2 * * 0', { timeZone: BERLIN, ...SMALL }),
    ],
  },
  usual: { severity: 'warning', field: 'schedule' },
  firing: {
    'on one declared start': {
      given: [starting('a', START), starting('b', START)],
      severity: 'error',
      field: 'startTime',
      says: ['same start as "b"', 'already exists'],
    },
    'on a holiday that falls on a weekday': {
      given: [cron('a', '0 8 * * 1-5'), cron('b', '0 8 1 1 *', SMALL)],
      says: '"b", first at 2027-01-01T08:00:00Z',
    },
    'on zones that line up in summer, across midnight': {
      given: [cron('a', '0 23 * * 0'), cron('b', '0 1 * * 1', { timeZone: BERLIN, ...SMALL })],
      says: 'first at 2027-03-28T23:00:00Z',
    },
    "on a one-off at another's run": {
      given: [cron('a', '0 8 * * *'), cron('b', null, { startTime: '2027-02-02T08:00:00Z', ...SMALL })],
      says: 'first at 2027-02-02T08:00:00Z',
    },
    'on a rate': {
      given: [
        action(),
        action({ name: 'b', both: { schedule: 'rate(2 hours)', startTime: PAST, minSize: 4 } }),
      ],
      says: 'first at 2026-12-26T08:00:00Z',
    },
  },
});
