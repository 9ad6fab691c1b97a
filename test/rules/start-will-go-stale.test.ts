import { END, schedule } from './builders.js';
import { testRule } from './tester.js';

const inProject = (options = {}) =>
  schedule({
    tool: 'pulumi',
    project: { file: 'Pulumi.yaml', refreshes: false },
    declared: { startTime: 'omitted' },
    ...options,
  });

testRule('start-will-go-stale', {
  silent: {
    'under Terraform': schedule(),
    'where the project is not known': inProject({ project: undefined }),
    'in a project that refreshes': inProject({ project: { file: 'Pulumi.yaml', refreshes: true } }),
    'with a declared start': inProject({ declared: { startTime: END } }),
    'for a one-off': inProject({ both: { schedule: null } }),
    'once it is gone from AWS': inProject({ live: 'missing' }),
  },
  usual: {
    severity: 'info',
    field: 'startTime',
    repairs: ['configuration '],
    says: ['options.refresh: always', 'slower', 'old hour', 'schedfix before-up'],
  },
  firing: {
    'with a computed start': { given: inProject() },
    'after a repair has cleared the start': { given: inProject({ stored: { startTime: null } }) },
    'with an ignored start': { given: inProject({ declared: { startTime: END }, ignored: ['startTime'] }) },
    'with a secret recurrence': { given: inProject({ both: { schedule: null }, secret: ['schedule'] }) },
    'for an inline program': {
      given: inProject({ project: { refreshes: false } }),
      repairs: [],
      says: 'beforeUp',
    },
  },
});
