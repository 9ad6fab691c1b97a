import { action, group, PAST, planOf, schedule, sizes, target } from './builders.js';
import { testRule } from './tester.js';

const FIXED = sizes(2, 6, 2);
const block = { file: 'main.tf', line: 1, end: 9, downloaded: false, attributes: {} };
const web = (rest = {}) => group({ name: 'web', block, declared: FIXED, ...rest });
const night = (values = {}, rest = {}) =>
  schedule({ name: 'night', both: { ...sizes(0, 0, 0), ...values }, ...rest });
const ALONE = { planned: 'none', live: 'unknown' };
const plan = (before, after) => [...planOf(group, before, after, { name: 'web' }), night({}, ALONE)];
const EDIT = ['configuration '];

testRule('apply-resets-capacity', {
  silent: {
    'when every size is ignored': [web({ ignored: ['minSize', 'maxSize', 'desiredCapacity'] }), night()],
    'when the schedule sets the same sizes': [web(), night(FIXED)],
    'when the schedule sets only an omitted size': [
      web({ declared: { ...FIXED, desiredCapacity: 'omitted' } }),
      night(sizes(null, null, 4)),
    ],
    'when the schedule has ended': [web(), night({ endTime: PAST })],
    'with no schedule': web(),
    'with no configuration': [web({ block: undefined, declared: {} }), night()],
    "on a plan that makes the author's own change": plan(FIXED, { maxSize: 8 }),
    'on a plan that changes neither': [web(ALONE), night({}, ALONE)],
  },
  usual: { severity: 'info', field: 'minSize', repairs: EDIT },
  firing: {
    'on fixed sizes': {
      given: [web(), night()],
      says: [
        'the minimum at 2, maximum at 6 and desired capacity at 2',
        'Add min_size, max_size and desired_capacity',
      ],
    },
    'on the size that ignore_changes misses': {
      given: [web({ ignored: ['minSize', 'desiredCapacity'] }), night()],
      field: 'maxSize',
      says: 'Add max_size to',
    },
    'on a desired capacity that a new minimum pushes up': {
      given: [web({ ignored: ['minSize'] }), night(sizes(4, null))],
      field: 'desiredCapacity',
      says: 'Add desired_capacity to',
    },
    'with a cure that covers a computed size': {
      given: [web({ declared: { minSize: 2, desiredCapacity: 'omitted' } }), night()],
      says: 'Add min_size and max_size to',
    },
    'on a target': {
      given: [target({ block, declared: { minSize: 2, maxSize: 9 } }), action()],
      says: 'Add min_capacity to',
    },
    'with advice in a downloaded module': {
      given: [web({ block: { ...block, downloaded: true } }), night()],
      repairs: [],
      says: 'downloaded module',
    },
    'with advice for Pulumi': {
      given: [web({ tool: 'pulumi', block: undefined }), night()],
      repairs: [],
      says: 'Add minSize, maxSize and desiredCapacity to ignoreChanges',
    },
    'on a plan that undoes the night': {
      given: plan(sizes(0, 0, 0), FIXED),
      severity: 'warning',
      repairs: [],
      says: ['undoes what "night" set', 'maximum from 0 to 6'],
    },
    'on a plan that adds the schedule': {
      given: [
        web(ALONE),
        night({}, { stored: null, planned: 'create', declared: { minSize: 0, schedule: '0 8 * * *' } }),
      ],
      says: 'Add min_size to',
    },
  },
});
