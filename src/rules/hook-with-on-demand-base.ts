import { effective } from '../kinds/effective.js';
import type { Subject } from '../model/subject.js';
import { defineRule } from './rule.js';

/** The provider replaces a group whose initial hooks change, so the advice for an existing group warns of that. */
function advise({ tool, stored, planned }: Subject<'group'>): string {
  const hook = tool === 'pulumi' ? 'aws.autoscaling.LifecycleHook' : 'aws_autoscaling_lifecycle_hook';
  const move = `Move the hook to a separate ${hook} resource.`;
  if (!stored?.hasInitialHook || planned === 'create') return move;
  return tool === 'pulumi'
    ? `${move} That replaces the group, so wait until it is to be replaced anyway.`
    : `${move} Add initial_lifecycle_hook to ignore_changes too, or the edit replaces the group.`;
}

export default defineRule({
  id: 'hook-with-on-demand-base',
  title: 'A group with an initial hook and an on-demand base cannot be created',
  severity: 'warning',
  kinds: ['group'],
  preApply: true,
  judge(group) {
    // A replacement is made from the configuration, whatever ignore_changes says.
    const replacement = { stored: group.stored, declared: group.declared };
    const base = effective(replacement, 'onDemandBase', null);
    if (!base || !effective(replacement, 'hasInitialHook', false)) return null;
    return {
      severity: group.planned === 'create' ? 'error' : 'warning',
      field: 'onDemandBase',
      message: `This group has an initial lifecycle hook and an on-demand base of ${base}.`,
      consequence:
        'Creating or replacing it will fail, because the provider first creates it with a maximum of 0.',
      advice: advise(group),
    };
  },
});
