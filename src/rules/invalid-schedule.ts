import { memberName } from '../forecast/forecast.js';
import { effectiveTiming } from '../kinds/effective.js';
import { ACTION_KINDS } from '../kinds/index.js';
import { liveValues } from '../model/subject.js';
import { parseExpression } from '../schedule/expression.js';
import { findZone } from '../schedule/zone.js';
import { zoneAdvice } from '../schedule/zone-advice.js';
import { defineRule, type Verdict } from './rule.js';
import { toolWords } from './shared/words.js';

export default defineRule({
  id: 'invalid-schedule',
  title: 'AWS refuses an expression or a zone',
  severity: 'error',
  kinds: ACTION_KINDS,
  preApply: true,
  judge(action) {
    const { schedule, timeZone } = effectiveTiming(action);
    // A value that AWS already holds is valid. An action that a plan changes has no `live`, so
    // its values in AWS come from `neighbours`.
    const live = liveValues(action.live) ?? action.neighbours?.get(memberName(action))?.values;
    const { apply, configuration } = toolWords(action);
    const consequence = `Every ${apply} that sends it will fail.`;
    const verdicts: Verdict[] = [];

    const expression =
      schedule === null || schedule === live?.schedule ? null : parseExpression(action.kind, schedule);
    if (expression?.type === 'invalid') {
      const message = `AWS refuses the expression ${JSON.stringify(schedule)}. ${expression.reason}`;
      verdicts.push({
        field: 'schedule',
        message,
        consequence,
        advice: `Correct it in the ${configuration}.`,
      });
    }
    if (timeZone !== null && timeZone !== live?.timeZone && !findZone(timeZone)) {
      const message = `AWS knows no time zone ${JSON.stringify(timeZone)}.`;
      verdicts.push({
        field: 'timeZone',
        message,
        consequence,
        advice: `AWS takes only IANA's names, spelt exactly.${zoneAdvice(timeZone)}`,
      });
    }
    return verdicts;
  },
});
