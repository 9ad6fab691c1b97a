import { group } from './builders.js';
import { testRule } from './tester.js';

const both = { onDemandBase: 2, hasInitialHook: true };

testRule('hook-with-on-demand-base', {
  silent: {
    'with no hook': group({ both: { onDemandBase: 2 } }),
    'with a base of 0': group({ both: { ...both, onDemandBase: 0 } }),
    'once the hook is moved out': group({ both, declared: { hasInitialHook: 'omitted' } }),
    'once it is moved out and ignored, which keeps the group': group({
      both,
      declared: { hasInitialHook: 'omitted' },
      ignored: ['hasInitialHook'],
    }),
  },
  usual: { severity: 'warning', field: 'onDemandBase' },
  firing: {
    'on a stored group': {
      given: group({ both }),
      says: ['aws_autoscaling_lifecycle_hook', 'ignore_changes too, or the edit replaces the group'],
    },
    'on a hook that is ignored and still declared': {
      given: group({ both, declared: both, ignored: ['hasInitialHook'] }),
      says: 'maximum of 0',
    },
    'under Pulumi': {
      given: group({ both, tool: 'pulumi' }),
      says: ['aws.autoscaling.LifecycleHook', 'That replaces the group'],
    },
    'as an error in a plan that creates it': {
      given: group({ stored: null, declared: both, planned: 'create' }),
      severity: 'error',
      says: 'maximum of 0',
    },
  },
});
