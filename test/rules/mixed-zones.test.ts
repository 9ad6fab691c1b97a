import { action, BERLIN, PAST, planOf, schedule } from './builders.js';
import { testRule } from './tester.js';

const zoned = (name, timeZone, values = {}, rest = {}) =>
  schedule({ name, both: { timeZone, ...values }, ...rest });
const ALONE = { planned: 'none', live: 'unknown' };

testRule('mixed-zones', {
  silent: {
    'on one zone': [zoned('a', BERLIN), zoned('b', BERLIN)],
    'on two spellings of UTC': [zoned('a', null), zoned('b', 'Etc/UTC')],
    'on aliases': [zoned('a', 'Asia/Calcutta'), zoned('b', 'Asia/Kolkata')],
    'on a one-off': [zoned('a', null, { schedule: null }), zoned('b', BERLIN)],
    'on one that has ended': [
      action({ both: { endTime: PAST } }),
      action({ name: 'b', both: { timeZone: BERLIN } }),
    ],
    'on a computed zone': [
      schedule({ stored: null, declared: { schedule: '0 8 * * *' } }),
      zoned('b', BERLIN),
    ],
    'on those in the usual zone': [zoned('a', null), zoned('b', null), zoned('c', BERLIN)],
    'on a plan that changes neither': [zoned('a', null, {}, ALONE), zoned('b', BERLIN, {}, ALONE)],
  },
  usual: { severity: 'info', field: 'timeZone', says: 'UTC for "a"; Europe/Berlin for "b"' },
  firing: {
    'on the one of a pair that has no zone': { given: [zoned('a', null), zoned('b', BERLIN)] },
    'on the one that a plan leaves behind': {
      given: [zoned('a', null, {}, ALONE), ...planOf(schedule, {}, { timeZone: BERLIN }, { name: 'b' })],
    },
  },
});
