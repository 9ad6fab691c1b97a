import { service } from './builders.js';
import { testRule } from './tester.js';

const zero = { both: { minimumPercent: 0, maximumPercent: 100 } };

testRule('ecs-blocked-deployment', {
  silent: {
    'on the defaults': service(),
    'on 0/100': service({ ...zero, providerVersion: '1.43.0' }),
    'on a daemon': service({ both: { maximumPercent: 100, strategy: 'DAEMON' } }),
    'under an external controller': service({ both: { maximumPercent: 100, controller: 'EXTERNAL' } }),
    'on a computed minimum': service({
      stored: null,
      declared: { maximumPercent: 100, strategy: 'omitted', controller: 'omitted' },
    }),
  },
  usual: { severity: 'error', field: 'minimumPercent' },
  firing: {
    'on 100/100': {
      given: service({ declared: { minimumPercent: 100, maximumPercent: 100 } }),
      says: 'both 100',
    },
    'on an omitted minimum': {
      given: service({ declared: { minimumPercent: 'omitted', maximumPercent: 100 } }),
      says: 'defaults to 100',
    },
    'on 0/100 under provider 1.42.0': {
      given: service({ ...zero, providerVersion: '1.42.0' }),
      says: '1.43.0',
    },
  },
});
