import { effectiveTiming } from '../kinds/effective.js';
import type { Repair } from '../model/finding.js';
import type { Subject } from '../model/subject.js';
import type { Instant } from '../model/values.js';
import { defineRule, type Verdict } from './rule.js';
import { awaitsUpdate, expiry, hasDeletedItself, mayRunAgain, passedOneOff } from './shared/lifetime.js';
import { toolWords } from './shared/words.js';

/** The rule is silent while AWS has the schedule, so only the state and the source are left to remove it from. */
function removal(schedule: Subject<'group-schedule'>): Repair[] {
  if (schedule.planned) return [];
  const from = (target: Repair['target'], place: string): Repair => ({
    target,
    summary: `Remove the schedule from the ${place}.`,
    changes: [],
    removes: true,
    onRequest: true,
  });
  return [
    ...(schedule.stored ? [from('state', 'state')] : []),
    from('configuration', toolWords(schedule).configuration),
  ];
}

/** A one-off that has deleted itself is left to the past-one-off rule. */
function selfDeleted(schedule: Subject<'scheduler-schedule'>, now: Instant): Verdict | null {
  const isOver =
    hasDeletedItself(schedule, now) && !mayRunAgain(schedule.kind, effectiveTiming(schedule), now);
  if (!isOver || schedule.isRemoved || passedOneOff(schedule, now)) return null;
  const { apply, configuration } = toolWords(schedule);
  return {
    field: 'endTime',
    message: 'This schedule has had its last run, after which AWS deletes it.',
    consequence: `The first ${apply} after a refresh will try to create it again, with no run left.`,
    advice: `Remove it from the ${configuration}, or give it a new end, and ${apply}.`,
  };
}

export default defineRule({
  id: 'expired-action',
  title: 'A schedule is over, and cannot be created again',
  severity: 'warning',
  kinds: ['group-schedule', 'scheduler-schedule'],
  preApply: true,
  judge(schedule, { now }) {
    if (schedule.kind === 'scheduler-schedule') return selfDeleted(schedule, now);
    const passed = expiry(schedule, now);
    if (!passed || schedule.isRemoved) return null;
    const { field, at } = passed;
    const [event, word] = field === 'endTime' ? ['end', 'end'] : ['single run', 'start'];
    const fate =
      schedule.live.status === 'missing' ? 'and AWS has deleted it' : 'after which AWS deletes a schedule';
    const next = schedule.tool === 'pulumi' ? 'The first update after a refresh' : 'The next apply';
    const attempt = awaitsUpdate(schedule, now) ? 'send that time' : 'try to create it';
    const { apply, configuration } = toolWords(schedule);
    return {
      severity: schedule.planned ? 'error' : 'warning',
      field,
      message: `This schedule's ${event} at ${at} has passed, ${fate}.`,
      consequence: `${schedule.planned ? 'This apply' : next} will ${attempt}, and fail with "Given ${word} time is in the past".`,
      advice: `Remove it from the ${configuration}, or give it a new ${word}, and ${apply}.`,
      repairs: awaitsUpdate(schedule, now) ? [] : removal(schedule),
    };
  },
});
