import { action, PAST, schedule } from './builders.js';
import { testRule } from './tester.js';

testRule('missing-action', {
  silent: {
    'once its block is removed': schedule({ live: 'missing', isRemoved: true }),
    'when AWS has it': schedule(),
    'when AWS was not asked': schedule({ live: 'unknown' }),
    'on one that has expired': schedule({ stored: { endTime: PAST }, live: 'missing' }),
  },
  usual: { severity: 'warning', field: null },
  firing: {
    'with its group there': {
      given: schedule({ live: 'missing', parent: {} }),
      says: 'its group is still there',
    },
    'with its target gone': {
      given: action({ live: 'missing', parent: 'missing' }),
      says: 'so is its scalable target',
    },
    'with a start that would fail the creation': {
      given: schedule({ live: 'missing', declared: { startTime: PAST } }),
      says: 'remove its passed start',
    },
  },
});
