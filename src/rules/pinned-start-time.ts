import { declaredStart, effective, effectiveTiming } from '../kinds/effective.js';
import type { Subject } from '../model/subject.js';
import type { Instant } from '../model/values.js';
import { isRate } from '../schedule/expression.js';
import { attributeName } from '../state/attributes.js';
import { defineRule, type Verdict } from './rule.js';
import { editOrAdvise } from './shared/edit.js';
import { isGone } from './shared/lifetime.js';
import { isRefusedByScheduler, isStartLeftBehind, SCHEDULER_REFUSAL } from './shared/start.js';
import { toolWords } from './shared/words.js';

function verdict(subject: Subject, start: Instant, refusal: string): Verdict {
  const isCertain =
    subject.tool === 'terraform' || subject.initErrors?.some((error) => error.includes(refusal));
  return {
    severity: isCertain ? 'error' : 'info',
    field: 'startTime',
    message: `The ${toolWords(subject).configuration} sets a start that has passed: ${start}.`,
    consequence: isCertain
      ? `Every ${toolWords(subject).apply} that creates or changes this schedule will fail with "${refusal}".`
      : `Unless the program computes it afresh, the next update of this schedule will fail with "${refusal}".`,
  };
}

function judgeGroupSchedule(schedule: Subject<'group-schedule'>, now: Instant): Verdict | null {
  const start = declaredStart(schedule);
  if (start === null || start > now || isGone(schedule, now)) return null;
  const name = attributeName(schedule.tool, schedule.kind, 'startTime');
  const refusal = 'Given start time is in the past';
  const pinned = {
    ...verdict(schedule, start, refusal),
    ...(schedule.ignored?.includes('startTime') && {
      consequence: `This concerns creation only, since ignore_changes covers ${name}: an apply that creates or replaces this schedule will fail with "${refusal}".`,
    }),
  };
  if (effective(schedule, 'schedule', null) === undefined)
    return { ...pinned, advice: `Remove ${name} if the schedule recurs. If not, give it a new one.` };
  if (effectiveTiming(schedule).schedule === null) return null;
  return {
    ...pinned,
    ...editOrAdvise(schedule, {
      summary: `Remove ${name}, so that AWS computes the next start.`,
      changes: [{ field: 'startTime', from: start, to: null }],
    }),
  };
}

function judgeScheduler(schedule: Subject<'scheduler-schedule'>, now: Instant): Verdict | null {
  const start = effective(schedule, 'startTime', null);
  const expression = effective(schedule, 'schedule', null);
  if (!expression || !isRefusedByScheduler(start, expression, now) || isStartLeftBehind(schedule))
    return null;
  const name = attributeName(schedule.tool, schedule.kind, 'startTime');
  const end = effective(schedule, 'endTime', null);
  if (end && end <= now)
    return {
      ...verdict(schedule, start, SCHEDULER_REFUSAL),
      advice: `Its end has passed too, so it runs no more. Remove the schedule, or give it new dates.`,
    };
  const cure = isRate(schedule.kind, { schedule: expression })
    ? `Move ${name} forward by a whole number of intervals. It anchors rate(), so removing it shifts every run.`
    : `Remove ${name}.`;
  return {
    ...verdict(schedule, start, SCHEDULER_REFUSAL),
    advice: schedule.ignored?.includes('startTime')
      ? `${cure} Take it out of ignore_changes too, which keeps sending the stored date.`
      : cure,
  };
}

export default defineRule({
  id: 'pinned-start-time',
  title: 'The configuration sets a start that has passed',
  severity: 'error',
  kinds: ['group-schedule', 'scheduler-schedule'],
  preApply: true,
  judge: (schedule, { now }) =>
    schedule.kind === 'group-schedule' ? judgeGroupSchedule(schedule, now) : judgeScheduler(schedule, now),
});
