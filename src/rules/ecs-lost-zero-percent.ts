import { liveValues } from '../model/subject.js';
import { defineRule } from './rule.js';
import { intendsZeroPercent, isRollingReplica } from './shared/service.js';

export default defineRule({
  id: 'ecs-lost-zero-percent',
  title: "AWS has lost an ECS service's minimum healthy percent of 0",
  severity: 'warning',
  kinds: ['ecs-service'],
  needs: 'live',
  judge(service) {
    const live = liveValues(service.live);
    if (live?.minimumPercent !== 100 || !intendsZeroPercent(service)) return null;
    if (!isRollingReplica({ stored: live, declared: {} })) return null;
    return {
      field: 'minimumPercent',
      message: 'The minimum healthy percent should be 0, but AWS has 100.',
      consequence:
        'A deployment may stop no old task first, so it hangs where there is no room for a new one.',
      repairs: [
        {
          target: 'aws',
          summary: 'Set the minimum healthy percent to 0, keeping the rest of the deployment configuration.',
          changes: [{ field: 'minimumPercent', from: 100, to: 0 }],
          optIn: 'Someone may have raised it on purpose.',
        },
      ],
    };
  },
});
