import { sendsStoredStart } from '../kinds/effective.js';
import { defineRule } from './rule.js';
import { isGone } from './shared/lifetime.js';
import { recurs } from './shared/start.js';

const COST =
  'Every preview and update of every stack in the project then reads all its resources first. That is slower, and the update reverts changes that were made outside Pulumi. A changed recurrence still runs once at the old hour.';

export default defineRule({
  id: 'start-will-go-stale',
  title: 'Each update stores a start that will pass',
  severity: 'info',
  kinds: ['group-schedule'],
  blamesProvider: true,
  allowsSecrets: true,
  judge(schedule, { now }) {
    const { project } = schedule;
    if (project?.refreshes !== false || !recurs(schedule)) return null;
    if (!sendsStoredStart(schedule) || isGone(schedule, now)) return null;
    const verdict = {
      field: 'startTime',
      message: 'AWS computes this start, and the project does not refresh before an update.',
      consequence:
        'Each update stores the next run. Once that has passed, the next change to this schedule fails with "Given start time is in the past".',
    } as const;
    if (project.file === undefined)
      return {
        ...verdict,
        advice: 'Call beforeUp(stack) before each update.',
      };
    return {
      ...verdict,
      advice:
        'Best, run "schedfix before-up" before each update: only that also covers a change of the recurrence.',
      repairs: [
        {
          target: 'configuration',
          summary: `Set options.refresh: always in ${project.file}.`,
          changes: [],
          projectSetting: { path: ['options', 'refresh'], value: 'always' },
          onRequest: true,
          notes: [COST],
        },
      ],
    };
  },
});
