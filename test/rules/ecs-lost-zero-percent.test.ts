import { service } from './builders.js';
import { testRule } from './tester.js';

const lost = { stored: { minimumPercent: 0 } };

testRule('ecs-lost-zero-percent', {
  silent: {
    'when the 0 arrives with a changed maximum': service({
      declared: { minimumPercent: 0, maximumPercent: 100 },
    }),
    'when AWS has 0': service({ both: { minimumPercent: 0 } }),
    'with no live value': service({ ...lost, live: 'unknown' }),
    'when the configuration omits it': service({ ...lost, declared: { minimumPercent: 'omitted' } }),
    'when the configuration declares 100': service({ ...lost, declared: { minimumPercent: 100 } }),
    'on a daemon': service({ ...lost, both: { strategy: 'DAEMON' } }),
    'under CodeDeploy': service({ ...lost, both: { controller: 'CODE_DEPLOY' } }),
  },
  usual: {
    severity: 'warning',
    field: 'minimumPercent',
    says: 'should be 0',
    repairs: ['aws minimumPercent: 100 -> 0 (opt-in)'],
  },
  firing: {
    'on a stored 0': { given: service(lost) },
    'on a declared 0, after a refresh': { given: service({ declared: { minimumPercent: 0 } }) },
  },
});
