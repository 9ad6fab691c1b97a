import { intended } from '../model/intended.js';
import { nextOccurrence } from '../schedule/occurrences.js';
import { defineRule } from './rule.js';
import { lossOf, restore } from './shared/restore.js';

export default defineRule({
  id: 'lost-end-time',
  title: 'AWS has lost an end time',
  severity: 'error',
  kinds: ['group-schedule', 'target-action'],
  judge(action, { now }) {
    const loss = lossOf(action, 'endTime');
    // A one-off group schedule has nothing for an end to stop.
    if (!loss || loss.intent.value <= now || loss.live.schedule === null) return null;
    const end = loss.intent.value;
    const verdict = {
      field: 'endTime',
      message: `AWS has no end for this action, though it should end at ${end}.`,
      consequence: 'It will keep running after that, and neither a plan nor a refresh will show it.',
    } as const;

    if (action.kind === 'group-schedule') {
      const timeZone = loss.live.timeZone ?? intended(action, 'timeZone')?.value ?? null;
      const next = nextOccurrence(action.kind, { ...loss.live, timeZone }, now);
      if (next !== null && next >= end)
        return {
          ...verdict,
          advice: `No run is left before the end, so AWS would refuse it. Delete the schedule before ${next}.`,
        };
    }
    return { ...verdict, repairs: [restore(action, loss, now, 'Put the end back in AWS.')] };
  },
});
