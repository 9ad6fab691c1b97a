import { isJob } from '../forecast/forecast.js';
import { secondBefore } from '../forecast/runs.js';
import { liveValues } from '../model/subject.js';
import { count } from '../model/text.js';
import { countOccurrences } from '../schedule/occurrences.js';
import { pauseOf } from '../schedule/pause.js';
import { defineRule } from './rule.js';
import { dormantUntil } from './shared/lifetime.js';
import { parentWord } from './shared/words.js';

export default defineRule({
  id: 'paused-action',
  title: 'A start holds runs back',
  severity: 'info',
  kinds: ['group-schedule', 'target-action', 'scheduler-schedule'],
  judge(action, { now, fleet }) {
    const { kind } = action;
    const values = action.live.status === 'unknown' ? action.stored : liveValues(action.live);
    const pause = values && pauseOf(kind, values, now, action);
    if (!pause || values.disabled || pause.run !== null || dormantUntil(kind, values, now)) return null;
    const { until } = pause;
    const { endTime } = values;
    const endsFirst = endTime !== null && endTime < until;
    const skipped = countOccurrences(kind, values, now, endsFirst ? endTime : secondBefore(until));
    if (skipped === 0) return null;
    return {
      field: 'startTime',
      message: `This action is paused until ${until}, and skips ${skipped === null ? 'its runs' : count(skipped, 'run')} before then. No run in the data folder paused it.`,
      consequence: `${isJob(fleet.forecastOf(action)) ? '' : `Until then it leaves the ${parentWord(action)} as it is. `}Skipped runs are not made up.`,
      advice:
        'If schedfix paused it elsewhere, pass that --data-dir. To resume at the next run, migrate it with "set: { startTime: null }".',
    };
  },
});
