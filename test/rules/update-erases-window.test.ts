import { action, END, PAST, planOf, START } from './builders.js';
import { testRule } from './tester.js';

const OLD = { providerVersion: '5.38.0' };
const edit = (window, changes = { maxSize: 20 }, rest = OLD) => planOf(action, window, changes, rest);

testRule('update-erases-window', {
  silent: {
    'with the first provider that keeps it': edit({ endTime: END }, undefined, { providerVersion: '5.42.0' }),
    'with provider 5.100': edit({ endTime: END }, undefined, { providerVersion: '5.100.0' }),
    'when the provider is not known': edit({ endTime: END }, undefined, {}),
    'with no window': edit({}),
    'on a plan that removes the end on purpose': edit({ endTime: END }, { endTime: null }),
    'on a plan that leaves it alone': action({ both: { endTime: END }, planned: 'none', ...OLD }),
  },
  usual: { severity: 'info', field: 'endTime', says: 'Upgrade to 5.42.0' },
  firing: {
    'on a plan that erases an end': {
      given: edit({ startTime: PAST, endTime: END }),
      severity: 'error',
      says: [`erases the end ${END} in AWS`, 'go on running after its end'],
    },
    'on a plan that sends a new end, and so erases the start': {
      given: edit({ startTime: START, endTime: END }, { endTime: '2031-01-01T00:00:00Z' }),
      severity: 'error',
      field: 'startTime',
      says: 'run before its start',
    },
    'mildly on a plan that sends the only time': { given: edit({ endTime: START }, { endTime: END }) },
    'mildly on a plan that erases a passed end': { given: edit({ endTime: PAST }), says: 'may run again' },
    'mildly on a state': { given: action({ both: { endTime: END }, ...OLD }) },
    'mildly on an old pulumi-aws': {
      given: action({ both: { endTime: END }, tool: 'pulumi', providerVersion: '6.27.0' }),
      says: 'Upgrade to 6.28.0',
    },
  },
});
