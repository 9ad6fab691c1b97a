import { isIgnored } from '../kinds/effective.js';
import type { Repair } from '../model/finding.js';
import { declaredValue } from '../model/resource.js';
import { liveValues } from '../model/subject.js';
import type { ActionValues, Instant } from '../model/values.js';
import { restoredZone } from '../schedule/intended.js';
import { isOccurrence } from '../schedule/occurrences.js';
import { firstRunFrom, pausedUntil } from '../schedule/start.js';
import { defineRule } from './rule.js';
import { dropLiveStart } from './shared/start.js';
import { toolWords } from './shared/words.js';

/** Dropping the start of a paused schedule would lift the pause. */
function moveToRun(values: ActionValues, start: Instant, now: Instant): Repair {
  const optIn = 'Someone may have chosen this start on purpose.';
  const resumed = pausedUntil('group-schedule', values, now) && firstRunFrom('group-schedule', values, start);
  if (!resumed) return dropLiveStart(start, optIn);
  return {
    target: 'aws',
    summary: `Move the start on to the first run after it, ${resumed}, so that the schedule stays paused.`,
    changes: [{ field: 'startTime', from: start, to: resumed }],
    optIn,
  };
}

export default defineRule({
  id: 'off-cron-start',
  title: 'A schedule will run once at the wrong time',
  severity: 'warning',
  kinds: ['group-schedule'],
  blamesProvider: true,
  needs: 'live',
  preApply: true,
  judge(schedule, { now }) {
    const values = schedule.planned ? schedule.stored : liveValues(schedule.live);
    const start = values?.startTime;
    if (!values?.schedule || !start || start <= now) return null;
    if ((declaredValue(schedule.declared, 'startTime') ?? now) > now) return null;
    // Every apply sends such a start afresh, so no repair would last.
    if (schedule.fromClock?.includes('startTime') && !isIgnored(schedule, 'startTime')) return null;
    // A start that fits a lost zone is right: it is the zone that is wrong.
    const zones = [values.timeZone, restoredZone(schedule, values.timeZone)];
    if (zones.some((timeZone) => isOccurrence(schedule.kind, { ...values, timeZone }, start) !== false))
      return null;

    return {
      field: 'startTime',
      message: `The start ${schedule.planned ? `that this ${toolWords(schedule).apply} sends` : 'in AWS'}, ${start}, is no run of "${values.schedule}" in ${values.timeZone ?? 'UTC'}.`,
      consequence: 'A start is itself a run: the group will be resized then, and not before.',
      ...(schedule.planned && {
        advice:
          schedule.tool === 'pulumi'
            ? 'Update, then repair the stack. In an Automation API program, beforeUp prevents it.'
            : 'Apply the plan, then repair the state.',
      }),
      repairs: [moveToRun(values, start, now)],
    };
  },
});
