import { defineRule } from './rule.js';

export default defineRule({
  id: 'failed-run',
  title: "An action's latest run failed",
  severity: 'error',
  kinds: ['group-schedule', 'target-action'],
  judge({ failedRun }) {
    if (!failedRun) return null;
    return {
      field: null,
      message: `The latest run, at ${failedRun.at}, failed. AWS said: "${failedRun.reason}"`,
      consequence: 'The capacity was not changed, and the next run will probably fail the same way.',
      advice: 'Remove the cause that AWS names. The finding goes once a run has succeeded.',
    };
  },
});
