import { defineRule } from './rule.js';
import { isActive } from './shared/lifetime.js';

export default defineRule({
  id: 'failed-run',
  title: "An action's latest run failed",
  severity: 'error',
  kinds: ['group-schedule', 'target-action'],
  needs: 'history',
  judge(action, { now }) {
    const { failedRun } = action;
    if (!failedRun) return null;
    return {
      field: null,
      message: `The latest run, at ${failedRun.at}, failed. AWS said: "${failedRun.reason}"`,
      consequence: isActive(action, now)
        ? 'The capacity was not changed, and the next run will probably fail the same way.'
        : 'The capacity was not changed, and no further run will come.',
      advice: 'Remove the cause that AWS names. The finding goes once a run has succeeded.',
    };
  },
});
