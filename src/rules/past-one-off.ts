import { declaredValue } from '../model/resource.js';
import type { Action } from '../model/subject.js';
import type { Fleet } from './fleet.js';
import { defineRule } from './rule.js';
import { passedOneOff, hasDeletedItself } from './shared/lifetime.js';
import { toolWords } from './shared/words.js';

/** Whether the next apply sends this one-off anew. A one-off that has simply run stays listed in AWS, which is no fault. */
function isNewToAws(action: Action, schedule: string, fleet: Fleet): boolean {
  if (action.planned !== 'update') return !action.stored || action.live.status === 'missing';
  const before = fleet.forecastOf(action).memberFor(action).prior;
  return before !== undefined && before.stored?.schedule !== schedule;
}

export default defineRule({
  id: 'past-one-off',
  title: 'A one-off that is about to be created has passed',
  severity: 'warning',
  kinds: ['target-action', 'scheduler-schedule'],
  preApply: true,
  judge(action, { now, fleet }) {
    const schedule = passedOneOff(action, now);
    const hasGone = !action.planned && hasDeletedItself(action, now);
    if (!schedule || action.isRemoved || !(hasGone || isNewToAws(action, schedule, fleet))) return null;
    const { apply, configuration } = toolWords(action);
    const next = action.isStateless ? 'Unless it is applied already, the next' : 'The next';
    const advice = `Give it a time that is ahead, or remove it from the ${configuration}.`;
    if (hasGone || declaredValue(action.declared, 'deletesItself'))
      return {
        field: 'schedule',
        message: `This one-off has passed, and AWS deletes it after its run: ${schedule}.`,
        consequence: `Each ${apply} that finds it gone creates it again, and AWS does not document whether it then runs at once or never.`,
        advice,
      };
    return {
      field: 'schedule',
      message: `${action.planned ? 'This' : next} ${apply} sends a one-off whose time has passed: ${schedule}.`,
      consequence: 'AWS appears to accept it, and does not document whether it then runs at once or never.',
      advice,
    };
  },
});
