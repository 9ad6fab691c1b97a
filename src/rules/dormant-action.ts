import { isJob } from '../forecast/forecast.js';
import { asApplied } from '../forecast/values.js';
import { effectiveTiming } from '../kinds/effective.js';
import { liveValues } from '../model/subject.js';
import { defineRule } from './rule.js';
import { dormantUntil, horizonOf, isGone } from './shared/lifetime.js';
import { parentWord } from './shared/words.js';

export default defineRule({
  id: 'dormant-action',
  title: 'The first run is over a year away',
  severity: 'info',
  kinds: ['group-schedule', 'target-action', 'scheduler-schedule'],
  preApply: true,
  judge(action, { now, fleet }) {
    const live = liveValues(action.live);
    const values = live ?? effectiveTiming(action);
    const first = dormantUntil(action.kind, values, now);
    if (!first || action.isRemoved || isGone(action, now)) return null;
    // A date far off is a common way to keep a job for manual runs.
    if (isJob(fleet.forecastOf(action))) return null;
    if (!live && asApplied(action).unknownTiming !== null) return null;
    const waitsForStart = values.startTime !== null && values.startTime > horizonOf(now);
    return {
      field: waitsForStart ? 'startTime' : 'schedule',
      message: `This action does not run until ${first}, which is over a year away.`,
      consequence: `Until then it leaves the ${parentWord(action)} as it is.`,
      advice: waitsForStart
        ? 'If the start is only a placeholder, remove it: a recurring action needs none.'
        : 'Check the date in its expression.',
    };
  },
});
