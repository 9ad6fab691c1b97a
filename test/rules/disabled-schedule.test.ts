import { rule, scheduler } from './builders.js';
import { testRule } from './tester.js';

const [off, unsaid] = [{ disabled: true }, { disabled: 'omitted' }];

testRule('disabled-schedule', {
  silent: {
    'on one that runs': scheduler({ declared: unsaid }),
    'when the source disables it': scheduler({ both: off, declared: off }),
    'when changes to its state are ignored': scheduler({
      live: off,
      declared: unsaid,
      ignored: ['disabled'],
    }),
    'when the state agrees, and no source was read': rule({ both: off }),
    'when AWS has it on again': rule({ stored: off, declared: unsaid }),
    'on a one-off that has passed': scheduler({
      both: { ...off, schedule: 'at(2020-01-01T00:00:00)' },
      declared: unsaid,
    }),
  },
  usual: { severity: 'warning', field: null },
  firing: {
    'on a schedule, which the next apply enables': {
      given: scheduler({ live: off, declared: unsaid }),
      says: 'switches it on again',
    },
    'on a rule that no plan shows': { given: rule({ both: off, declared: unsaid }), says: 'no plan shows' },
    'on a rule that is declared enabled': {
      given: rule({ live: off, declared: { disabled: false } }),
      says: 'switches it on again',
    },
    'against the state alone': { given: scheduler({ live: off }), says: 'disabled in AWS' },
    offline: {
      given: rule({ stored: off, live: 'unknown', declared: unsaid }),
      says: 'as its state last saw it',
    },
  },
});
