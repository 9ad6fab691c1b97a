import { DAILY, group, PAST, schedule, sizes } from './builders.js';
import { testRule } from './tester.js';

const SHUTDOWN = { ...DAILY, ...sizes(0, 0, 0) };
const beside = (values = SHUTDOWN) =>
  schedule({
    neighbours: new Map([
      ['a', DAILY],
      ['console', values],
    ]),
  });

testRule('unmanaged-action', {
  silent: {
    'when another scanned state holds it': [beside(), schedule({ name: 'console', source: 'other.tfstate' })],
    'when it has ended': beside({ ...SHUTDOWN, endTime: PAST }),
    'on a sibling, where the group is in state': [beside(), group({ name: 'web' })],
    offline: schedule({ live: 'unknown' }),
  },
  usual: {
    severity: 'info',
    field: null,
    says: ['"console"', 'the maximum to 0', 'next at 2026-12-26T08:00:00Z'],
  },
  firing: {
    'on the group': { given: [group({ name: 'web' }), beside()] },
    'on a sibling': { given: beside() },
  },
});
