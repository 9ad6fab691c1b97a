import { declaredBy, group, PLACE, schedule, sizes } from './builders.js';
import { testRule } from './tester.js';

const zeros = { both: sizes(0, 0, 0) };
const base = { onDemandBase: 2 };

testRule('max-below-on-demand-base', {
  silent: {
    'at the base': schedule({ both: sizes(0, 2, 0), parent: base }),
    'when the maximum is left alone': schedule({ both: sizes(0, null, 0), parent: base }),
    'when the base is not known': schedule(zeros),
    'when AWS no longer has the stored base': [
      schedule({ ...zeros, parent: {} }),
      group({ name: 'web', both: base }),
    ],
    'on a declared base that no apply will send': [
      schedule(zeros),
      group({ name: 'web', declared: base, ignored: ['onDemandBase'] }),
    ],
    'on a namesake in another region': [
      schedule(zeros),
      group({ name: 'web', both: base, place: { ...PLACE, region: 'eu-west-1' } }),
    ],
    'with no ARN, in a state that spans two accounts': [
      schedule({ ...zeros, accountAssumed: true }),
      group({ name: 'web', both: base }),
      group({ name: 'api', place: { ...PLACE, account: '210987654321' } }),
    ],
    'on an omitted maximum': schedule({ ...zeros, parent: base, declared: { maxSize: 'omitted' } }),
    'on a schedule that is gone': schedule({ ...zeros, parent: base, live: 'missing' }),
  },
  usual: { severity: 'error', field: 'maxSize', says: 'OnDemandBaseCapacity, 2' },
  firing: {
    'with the group in its state': { given: [schedule(zeros), group({ name: 'web', both: base })] },
    'with no ARN, beside its group': {
      given: [schedule({ ...zeros, place: { ...PLACE, account: null } }), group({ name: 'web', both: base })],
    },
    'with the group in another state': {
      given: [schedule(zeros), group({ name: 'web', both: base, source: 'other.tfstate' })],
    },
    'with the group only in AWS': {
      given: () => declaredBy('recurrence = "0 8 * * *"\nmax_size = 0', schedule({ ...zeros, parent: base })),
      says: 'will start to work',
      repairs: ['configuration maxSize: 0 -> 2'],
    },
  },
});
