import type { ScheduledAction } from '../forecast/simulation.js';
import { standsAlone } from '../kinds/index.js';
import { groupBy } from '../model/collections.js';
import { parseExpression } from '../schedule/expression.js';
import { findZone } from '../schedule/zone.js';
import { defineRule } from './rule.js';
import { judgeFamily, managerOf, namesOf } from './shared/family.js';
import { mayRunAgain } from './shared/lifetime.js';
import { parentWord } from './shared/words.js';

type Zoned = readonly [ScheduledAction, ...ScheduledAction[]];

function isUtc([{ timeZone }]: Zoned): boolean {
  return findZone(timeZone) === findZone(null);
}

export default defineRule({
  id: 'mixed-zones',
  title: 'Recurring actions use different zones',
  severity: 'info',
  kinds: ['group-schedule', 'target-action', 'scheduler-schedule'],
  preApply: true,
  reachesUnchanged: true,
  judge: judgeFamily((forecast) => {
    if (forecast.members.length < 2) return [];
    const { actions, now } = forecast.applied.setup;
    if (actions.every(({ timeZone }) => timeZone === actions[0]?.timeZone)) return [];
    const recurring = actions.filter(
      (action) =>
        action.unknownTiming === null &&
        action.schedule !== null &&
        !action.disabled &&
        parseExpression(action.kind, action.schedule).type === 'cron' &&
        findZone(action.timeZone) !== null &&
        mayRunAgain(action.kind, action, now),
    );
    // The likeliest mistake comes first: the rarest zone, and UTC in a tie, since UTC is the default.
    const zones = [...groupBy(recurring, ({ timeZone }) => findZone(timeZone)?.id).values()].sort(
      (a, b) => a.length - b.length || Number(isUtc(b)) - Number(isUtc(a)),
    );
    const odd = zones.flat().find(({ name }) => managerOf(forecast, name));
    if (zones.length < 2 || !odd) return [];
    const uses = zones.map((zoned) => `${zoned[0].timeZone ?? 'UTC'} for ${namesOf(zoned)}`);
    return [
      {
        on: odd.name,
        causes: recurring.map(({ name }) => name),
        field: 'timeZone',
        message: `The recurring actions on this ${parentWord(forecast)} use different zones: ${uses.join('; ')}.`,
        consequence:
          'Their hours are read on different clocks, and the time between their runs shifts when one clock changes.',
        advice: `Unless that is meant, give them one zone. A zone step of schedfix migrate does it${recurring.some(({ kind }) => standsAlone(kind)) ? ', with --kind scheduler-schedule' : ''}.`,
      },
    ];
  }),
});
