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
  needs: 'live',
  judge(action, { now }) {
    const loss = lossOf(action, 'endTime');
    if (!loss || loss.intent.value > now || !mayRunAgain(action.kind, loss.live, now)) return null;
    const end = loss.intent.value;
    const runs = countOccurrences(action.kind, loss.live, end, now);
    const tally = runs === null ? '' : ` It has been due ${count(runs, 'time')} since.`;
    return {
      field: 'endTime',
      message: `This action should have ended at ${end}, but AWS has no end for it.${tally}`,
      consequence: 'It will keep setting capacity until someone stops it, and no plan will show it.',
      ...(action.kind === 'target-action'
        ? {
            repairs: [
              restore(action, loss, now, 'Put the window back in AWS.', 'It ends a running action for good.'),
            ],
          }
        : {
            advice: `AWS refuses an end in the past. Remove the schedule from the ${toolWords(action).configuration}, or give it a new end, then check the group's sizes.`,
          }),
    };
  },
});
