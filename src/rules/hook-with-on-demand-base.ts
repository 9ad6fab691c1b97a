import { effective } from '../model/effective.js';
import { defineRule } from './rule.js';

export default defineRule({
  id: 'hook-with-on-demand-base',
  title: 'A group with an initial hook and an on-demand base cannot be created',
  severity: 'warning',
  kinds: ['group'],
  preApply: true,
  judge(group) {
    const base = effective(group, 'onDemandBase', null);
    if (!base || !effective(group, 'hasInitialHook', false)) return null;
    const hook = group.tool === 'pulumi' ? 'aws.autoscaling.LifecycleHook' : 'aws_autoscaling_lifecycle_hook';
    return {
      severity: group.planned === 'create' ? 'error' : 'warning',
      field: 'onDemandBase',
      message: `This group has an initial lifecycle hook and an on-demand base of ${base}.`,
      consequence:
        'Creating or replacing it will fail, because the provider first creates it with a maximum of 0.',
      advice: `Move the hook to a separate ${hook} resource.`,
    };
  },
});
