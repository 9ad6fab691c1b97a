import { restoredZone } from '../schedule/intended.js';
import { nextOccurrence } from '../schedule/occurrences.js';
import { defineRule } from './rule.js';
import { mayRunAgain } from './shared/lifetime.js';
import { lossOf, restore } from './shared/restore.js';

export default defineRule({
  id: 'lost-end-time',
  title: 'AWS has lost an end time',
  severity: 'error',
  kinds: ['group-schedule', 'target-action'],
  blamesProvider: true,
  needs: 'live',
  judge(action, { now }) {
    const loss = lossOf(action, 'endTime');
    // A one-off group schedule has nothing for an end to stop.
    if (!loss?.live.schedule || loss.intent.value <= now || !mayRunAgain(action.kind, loss.live, now))
      return null;
    const { live } = loss;
    const end = loss.intent.value;
    const verdict = {
      field: 'endTime',
      message: `AWS has no end for this action, though it should end at ${end}.`,
      consequence: mayRunAgain(action.kind, live, end)
        ? 'It will keep running after that, and neither a plan nor a refresh will show it.'
        : 'Its expression names no later run, but nothing would stop one, and no plan will show the loss.',
    } as const;

    if (action.kind === 'group-schedule') {
      const timeZone = restoredZone(action, live.timeZone);
      // The repair sends the live start or the next run as the start time, which must come before the end.
      const starts = [live.startTime, nextOccurrence(action.kind, { ...live, timeZone }, now)];
      const late = starts.find((start) => start !== null && start >= end);
      if (late)
        return {
          ...verdict,
          advice: `No run is left before the end, so AWS would refuse it. Delete the schedule before ${late}.`,
        };
    }
    return { ...verdict, repairs: [restore(action, loss, now, 'Put the end back in AWS.')] };
  },
});
