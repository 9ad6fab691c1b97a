import { effectiveTiming } from '../kinds/effective.js';
import { count } from '../model/text.js';
import { countOccurrences } from '../schedule/occurrences.js';
import { defineRule } from './rule.js';
import { mayRunAgain } from './shared/lifetime.js';
import { lossOf, restore } from './shared/restore.js';
import { toolWords } from './shared/words.js';

export default defineRule({
  id: 'overdue-action',
  title: 'An action is still running after its end',
  severity: 'error',
  kinds: ['group-schedule', 'target-action'],
  blamesProvider: true,
  needs: 'live',
  judge(action, { now }) {
    const loss = lossOf(action, 'endTime');
    if (!loss || loss.intent.value > now || !mayRunAgain(action.kind, loss.live, now)) return null;
    const end = loss.intent.value;
    const runs = countOccurrences(action.kind, loss.live, end, now);
    const tally = runs === null ? '' : ` It has been due ${count(runs, 'time')} since.`;
    const { apply, configuration } = toolWords(action);
    const verdict = {
      field: 'endTime',
      message: `This action should have ended at ${end}, but AWS has no end for it.${tally}`,
      consequence: 'It will keep setting capacity until someone stops it, and no plan will show it.',
    } as const;

    // Putting the old end back would stop an action that its author has extended.
    const extended = effectiveTiming(action).endTime;
    if (extended !== null && extended > now)
      return {
        ...verdict,
        consequence: `It has no end until the next ${apply}.`,
        advice: `The ${configuration} now ends it at ${extended}: ${apply} to send that.`,
      };
    if (action.kind === 'group-schedule')
      return {
        ...verdict,
        advice: `AWS refuses an end in the past. Remove the schedule from the ${configuration}, or give it a new end, then ${apply} and check the group's sizes.`,
      };
    const optIn = 'It ends a running action for good.';
    return { ...verdict, repairs: [restore(action, loss, now, 'Put the window back in AWS.', optIn)] };
  },
});
