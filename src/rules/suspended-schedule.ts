import { liveValues } from '../model/subject.js';
import { defineRule } from './rule.js';
import { isActive } from './shared/lifetime.js';
import { parentWord } from './shared/words.js';

export default defineRule({
  id: 'suspended-schedule',
  title: 'Scheduled scaling is suspended',
  severity: 'warning',
  kinds: ['group-schedule', 'target-action'],
  judge(action, { now, fleet }) {
    const isOnGroup = action.kind === 'group-schedule';
    const parent = liveValues(action.parent) ?? fleet.parentOf(action)?.stored;
    if (!parent?.suspended || !isActive(action, now)) return null;
    return {
      field: null,
      message: `Scheduled scaling is suspended on this action's ${parentWord(action.kind)}.`,
      consequence: 'The action will not run until it is resumed, and missed runs are not made up.',
      advice: isOnGroup
        ? "Unless that is meant, resume the group's ScheduledActions process."
        : "Unless that is meant, set ScheduledScalingSuspended to false in the target's suspended state.",
    };
  },
});
