import { isIgnored } from '../kinds/effective.js';
import { declaredValue } from '../model/resource.js';
import { liveValues } from '../model/subject.js';
import { restoredZone } from '../schedule/intended.js';
import { isOccurrence } from '../schedule/occurrences.js';
import { defineRule } from './rule.js';
import { dropLiveStart } from './shared/start.js';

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
      message: `The start ${schedule.planned ? 'that this apply sends' : 'in AWS'}, ${start}, is no run of "${values.schedule}" in ${values.timeZone ?? 'UTC'}.`,
      consequence: 'A start is itself a run: the group will be resized then, and not before.',
      ...(schedule.planned && { advice: 'Apply the plan, then repair the state.' }),
      repairs: [dropLiveStart(start, 'Someone may have chosen this start on purpose.')],
    };
  },
});
