import { effective } from '../kinds/effective.js';
import { defineRule } from './rule.js';
import { isRollingReplica } from './shared/service.js';

/** The one release of the provider that drops a declared minimum of 0. */
const DROPS_ZERO = '1.42.0';

export default defineRule({
  id: 'ecs-blocked-deployment',
  title: "An ECS service's percentages leave no room to deploy",
  severity: 'error',
  kinds: ['ecs-service'],
  preApply: true,
  judge(service) {
    if (!isRollingReplica(service) || effective(service, 'maximumPercent', 200) !== 100) return null;
    const minimum = effective(service, 'minimumPercent', 100);
    const verdict = {
      field: 'minimumPercent',
      consequence: 'No task may be stopped and none added, so AWS refuses it: "this will block deployments".',
    } as const;

    if (minimum === 0 && service.tool === 'terraform' && service.providerVersion === DROPS_ZERO) {
      const message = `AWS provider ${DROPS_ZERO} drops a minimum healthy percent of 0, so this service gets 100/100.`;
      return { ...verdict, message, advice: 'Upgrade the provider to 1.43.0 or later.' };
    }
    if (minimum !== 100) return null;
    return {
      ...verdict,
      message:
        service.declared.minimumPercent === 'omitted'
          ? 'The maximum percent is 100, and the omitted minimum healthy percent defaults to 100 too.'
          : 'The minimum healthy percent and the maximum percent are both 100.',
      advice: 'Set a minimum below 100, or a maximum above it.',
    };
  },
});
