import { ACTION_KINDS, standsAlone } from '../kinds/index.js';
import { declaredValue } from '../model/resource.js';
import type { Subject } from '../model/subject.js';
import type { Instant } from '../model/values.js';
import { defineRule, type Verdict } from './rule.js';
import { expiry, expiryOf, hasDeletedItself, passedOneOff } from './shared/lifetime.js';
import { parentWord, toolWords } from './shared/words.js';

/** A window that is made from `timestamp()` passes, and the next apply makes a new one. */
function spentByClock({ stored, fromClock }: Subject<'group-schedule'>, now: Instant): Verdict | null {
  const passed = stored && expiryOf(stored, now);
  if (!passed || !fromClock?.includes(passed.field)) return null;
  const [event, argument] =
    passed.field === 'startTime' ? ['one-off has run', 'start_time'] : ['action has ended', 'end_time'];
  return {
    field: null,
    message: `This ${event}, at ${passed.at}, and AWS has deleted it.`,
    consequence: `Its ${argument} is made from timestamp(), so each apply will make it again, and resize the group again.`,
    advice: 'Unless that is meant, remove it from the configuration before the next apply.',
  };
}

export default defineRule({
  id: 'missing-action',
  title: 'An action is gone from AWS',
  severity: 'warning',
  kinds: ACTION_KINDS,
  needs: 'live',
  judge(action, { now }) {
    if (action.live.status !== 'missing' || action.isRemoved) return null;
    if (action.kind === 'group-schedule' && expiry(action, now)) return null;
    // The past-one-off and expired-action rules report a schedule that is over.
    if (hasDeletedItself(action, now) || (action.kind === 'scheduler-schedule' && passedOneOff(action, now)))
      return null;
    const spent =
      action.kind === 'group-schedule' && action.parent.status !== 'missing' && spentByClock(action, now);
    if (spent) return spent;
    const parent = parentWord(action);
    const whereabouts = {
      found: `though its ${parent} is still there`,
      missing: `and so is its ${parent}`,
      unknown: `and its ${parent} was not looked up`,
    }[action.parent.status];
    const { apply, configuration } = toolWords(action);
    const start = action.kind === 'group-schedule' ? declaredValue(action.declared, 'startTime') : null;
    const first = start !== null && start <= now ? 'remove its passed start, then ' : '';
    return {
      field: null,
      message: `This action is gone from AWS${standsAlone(action.kind) ? '' : `, ${whereabouts}`}.`,
      consequence: `It does not run. The first ${apply} after a refresh will try to create it again.`,
      advice: `If it was deleted on purpose, remove it from the ${configuration}. If not, ${first}refresh and ${apply}.`,
    };
  },
});
