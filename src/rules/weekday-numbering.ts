import { effectiveTiming } from '../kinds/effective.js';
import { actionSpec } from '../kinds/index.js';
import { parseExpression } from '../schedule/expression.js';
import { defineRule } from './rule.js';
import { isActive } from './shared/lifetime.js';

/** The weekday is the last field, or the last before the year. */
const ONE_TO_FIVE = /\s(1-5|1,2,3,4,5)(\s+\S+)?\s*\)\s*$/;
const SUNDAY_TO_THURSDAY = '0,1,2,3,4';

export default defineRule({
  id: 'weekday-numbering',
  title: 'Weekdays 1-5 are Sunday to Thursday',
  severity: 'info',
  kinds: ['target-action', 'scheduler-schedule', 'event-rule'],
  preApply: true,
  judge(action, { now }) {
    const { schedule } = effectiveTiming(action);
    const [, written] = ONE_TO_FIVE.exec(schedule ?? '') ?? [];
    if (!schedule || !written || action.isRemoved) return null;
    const cron = parseExpression(action.kind, schedule);
    const weekdays = cron.type === 'cron' && cron.days.type === 'listed' ? cron.days.weekdays : null;
    if (weekdays?.join() !== SUNDAY_TO_THURSDAY || !isActive(action, now)) return null;
    return {
      field: 'schedule',
      message: `The weekdays ${written} are Sunday to Thursday, since ${actionSpec(action.kind).dialect.service} counts from 1 for Sunday.`,
      consequence: 'The action runs on Sundays, and not on Fridays.',
      advice: 'Write MON-FRI for Monday to Friday, or SUN-THU if those days are meant.',
    };
  },
});
