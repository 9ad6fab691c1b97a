import { action, declaredBy, schedule, sizes } from './builders.js';
import { testRule } from './tester.js';

function fresh(body, parent = 'unknown') {
  return () => declaredBy(`recurrence = "0 8 * * *"\n${body}`, schedule({ stored: null, parent }));
}

testRule('implicit-zero-size', {
  silent: {
    'on declared zeros': schedule({ both: sizes(0, 0, 0), declared: sizes(0, 0, 0) }),
    'with the configuration unknown': schedule({ both: sizes(0, 0, 0) }),
    'on -1': schedule({ stored: null, declared: sizes(15, null, null) }),
    'when state keeps another size': schedule({ declared: { minSize: 'omitted' } }),
    'on a target action': action({ stored: null, declared: { minSize: 3, maxSize: 'omitted' } }),
  },
  usual: { severity: 'warning', field: 'minSize' },
  firing: {
    'as an error on a minimum alone': {
      given: fresh('min_size = 15'),
      severity: 'error',
      field: 'maxSize',
      says: 'the minimum 15 is above the maximum 0',
      repairs: ['configuration maxSize: null -> -1, desiredCapacity: null -> -1'],
    },
    'on a maximum alone': {
      given: fresh('max_size = 9'),
      says: ['minimum and desired capacity to 0', 'bounds are not known'],
      repairs: ['configuration minSize: null -> -1, desiredCapacity: null -> -1'],
    },
    'with 0 where -1 would not fit the group': {
      given: fresh('max_size = 2', { minSize: 5 }),
      says: 'min_size to 0',
      repairs: ['configuration minSize: null -> 0, desiredCapacity: null -> -1'],
    },
    "with 0 for the minimum of a scale-down to 0, when the group's is not known": {
      given: fresh('desired_capacity = 0'),
      says: 'min_size to 0',
      repairs: ['configuration minSize: null -> 0, maxSize: null -> -1'],
    },
    "with -1 there when the group's minimum is 0": {
      given: fresh('desired_capacity = 0', {}),
      says: 'min_size to -1',
      repairs: ['configuration minSize: null -> -1, maxSize: null -> -1'],
    },
    'with zeros under a declared maximum of 0': {
      given: fresh('max_size = 0'),
      says: 'min_size to 0',
      repairs: ['configuration minSize: null -> 0, desiredCapacity: null -> 0'],
    },
    'as an error below the on-demand base': {
      given: fresh('min_size = 0\ndesired_capacity = 0', { onDemandBase: 2 }),
      severity: 'error',
      field: 'maxSize',
      says: 'on-demand base 2',
      repairs: ['configuration maxSize: null -> -1'],
    },
    'with advice where nothing fits': {
      given: fresh('min_size = 50', {}),
      severity: 'error',
      field: 'maxSize',
      says: 'neither 0 nor -1',
    },
    'with advice where the edit would be ignored': {
      given: () =>
        declaredBy(
          'recurrence = "0 8 * * *"\nmax_size = 9',
          schedule({ both: sizes(0, 9, 0), ignored: ['desiredCapacity'] }),
        ),
      says: 'changes to desired_capacity are ignored',
    },
    'with advice under Pulumi': {
      given: schedule({ tool: 'pulumi', both: { minSize: 0 }, declared: { minSize: 'omitted' } }),
      says: 'Set minSize to -1',
    },
  },
});
