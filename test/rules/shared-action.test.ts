import { action, PLACE, schedule } from './builders.js';
import { testRule } from './tester.js';

const other = { source: 'other.tfstate' };

testRule('shared-action', {
  silent: {
    'on another name': [schedule(), schedule({ name: 'b' })],
    'in another region': [schedule(), schedule({ address: 'b', place: { ...PLACE, region: 'eu-west-1' } })],
    'in another account': [schedule(), schedule({ ...other, place: { ...PLACE, account: '210987654321' } })],
    'across states whose account is a guess': [
      schedule({ accountAssumed: true }),
      schedule({ ...other, accountAssumed: true }),
    ],
    'on one that is not in state yet': [schedule(), schedule({ address: 'b', stored: null })],
    'on its own plan': [schedule(), schedule({ ...other, planned: 'update' })],
  },
  usual: { severity: 'warning', field: null },
  firing: {
    'in one state': { given: [action(), action({ address: 'b' })], says: 'also managed by b.' },
    'in two states': {
      given: [schedule(), schedule(other)],
      says: ['a in other.tfstate', 'A rename deletes the shared action'],
    },
  },
});
