import { effective } from '../kinds/effective.js';
import { HOUR, toMillis } from '../model/instant.js';
import type { Subject } from '../model/subject.js';
import { parseExpression } from '../schedule/expression.js';
import { findZone, timesAt } from '../schedule/zone.js';
import type { Fleet } from './fleet.js';
import { defineRule } from './rule.js';
import { toolWords } from './shared/words.js';

/** No zone's clock is further behind UTC. */
const FURTHEST_WEST = 12 * HOUR;

/** The latest moment that a local time can stand for. */
function latestTime(local: string, zone: string | null | undefined): number {
  const digits = toMillis(`${local}Z`);
  const times = zone !== undefined && findZone(zone) ? timesAt(digits, zone ?? 'UTC') : [];
  return times.length > 0 ? Math.max(...times) : digits + FURTHEST_WEST;
}

/** One that has simply run stays listed in AWS, and is no fault. */
function isNewToAws(action: Subject<'target-action'>, schedule: string, fleet: Fleet): boolean {
  if (action.planned !== 'update') return !action.stored || action.live.status === 'missing';
  const before = fleet.forecastOf(action).memberFor(action).displaced;
  return before !== undefined && before.stored?.schedule !== schedule;
}

export default defineRule({
  id: 'past-one-off',
  title: 'A one-off that is about to be created has passed',
  severity: 'warning',
  kinds: ['target-action'],
  preApply: true,
  judge(action, { now, fleet }) {
    const schedule = effective(action, 'schedule', null);
    const expression = schedule ? parseExpression(action.kind, schedule) : null;
    if (!schedule || expression?.type !== 'at' || action.isRemoved) return null;
    const hasPassed = latestTime(expression.local, effective(action, 'timeZone', null)) <= toMillis(now);
    if (!hasPassed || !isNewToAws(action, schedule, fleet)) return null;
    const { apply, configuration } = toolWords(action);
    const next = action.isStateless ? 'Unless it is applied already, the next' : 'The next';
    return {
      field: 'schedule',
      message: `${action.planned ? 'This' : next} ${apply} sends a one-off whose time has passed: ${schedule}.`,
      consequence: 'AWS appears to accept it, and does not document whether it then runs at once or never.',
      advice: `Give it a time that is ahead, or remove it from the ${configuration}.`,
    };
  },
});
