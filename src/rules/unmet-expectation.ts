import { breachesOf } from '../forecast/expectations.js';
import type { Forecast } from '../forecast/forecast.js';
import type { Simulation } from '../forecast/simulation.js';
import { groupBy } from '../model/collections.js';
import { defineRule } from './rule.js';
import { describeBreach, describeDemand } from './shared/expectation.js';
import { FAMILY_KINDS, judgeFamily } from './shared/family.js';

/**
 * The simulation without the plan, so that the plan is blamed only for what it breaks.
 * `undefined` if the group or all its actions are new.
 */
function beforePlan({
  isPlanned,
  family: { resource },
  priorParent,
  live,
}: Forecast): Simulation | undefined {
  const isNew = (resource?.planned === 'create' && !priorParent) || live.setup.actions.length === 0;
  return isPlanned && !isNew ? live : undefined;
}

export default defineRule({
  id: 'unmet-expectation',
  title: 'An expectation in the settings fails',
  severity: 'error',
  kinds: FAMILY_KINDS,
  preApply: true,
  reachesUnchanged: true,
  reachesDeleted: true,
  judge: judgeFamily((forecast, { expectations = [], standing }) => {
    if (expectations.length === 0 || forecast.isDestroyed) return [];
    const { isPlanned, expected, family } = forecast;
    const news = breachesOf(expectations, forecast, expected, standing ?? beforePlan(forecast));
    // A state that is scanned beside a plan is still judged in full.
    const isBesideState = isPlanned && !standing && family.actions.some(({ planned }) => !planned);
    const all = isBesideState ? [...news, ...breachesOf(expectations, forecast, expected)] : news;

    const isSwitch = expected.setup.sizing === 'switch';
    const byDemand = groupBy(all, (breach) => {
      const { select } = breach.expectation;
      return `${describeDemand(breach)}${select ? ` on ${JSON.stringify(select)}` : ''}`;
    });
    return Array.from(byDemand, ([about, [breach]]) => ({
      on: breach.level.setBy,
      about,
      field: breach.field,
      message: `${isPlanned ? 'With this plan applied, the' : 'The'} ${describeBreach(breach, forecast)}.`,
      consequence: `The settings expect ${describeDemand(breach, isSwitch)}.`,
      advice: `Change the schedules or the expectation. schedfix capacity --days 7 shows every ${isSwitch ? 'stop and start' : 'change of size'}.`,
    }));
  }),
});
