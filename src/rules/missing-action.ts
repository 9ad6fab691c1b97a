import { declaredValue } from '../model/resource.js';
import { defineRule } from './rule.js';
import { expiry } from './shared/lifetime.js';
import { parentWord, toolWords } from './shared/words.js';

export default defineRule({
  id: 'missing-action',
  title: 'An action is gone from AWS',
  severity: 'warning',
  kinds: ['group-schedule', 'target-action'],
  needs: 'live',
  judge(action, { now }) {
    if (action.live.status !== 'missing' || action.isRemoved) return null;
    if (action.kind === 'group-schedule' && expiry(action, now)) return null;
    const parent = parentWord(action.kind);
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
      message: `This action is gone from AWS, ${whereabouts}.`,
      consequence: `It does not run. The first ${apply} after a refresh will try to create it again.`,
      advice: `If it was deleted on purpose, remove it from the ${configuration}. If not, ${first}refresh and ${apply}.`,
    };
  },
});
