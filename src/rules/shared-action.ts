import { ACTION_KINDS } from '../kinds/index.js';
import { count, listOf } from '../model/text.js';
import { defineRule } from './rule.js';
import { toolWords } from './shared/words.js';

const NAMED = 3;

export default defineRule({
  id: 'shared-action',
  title: 'Two resources manage one action',
  severity: 'warning',
  kinds: ACTION_KINDS,
  judge(action, { fleet }) {
    const managers = fleet.managersOf(action);
    const others = managers.length - 1;
    if (others === 0) return null;
    const names = managers
      .slice(0, NAMED + 1)
      .filter((manager) => manager !== action)
      .slice(0, NAMED)
      .map(({ address, source }) => (source === action.source ? address : `${address} in ${source}`));
    if (others > NAMED) names.push(count(others - NAMED, 'other'));
    const { apply, configuration } = toolWords(action);
    const exists = managers.some(({ stored }) => stored);
    return {
      field: null,
      message: `The same live action ${exists ? 'is also' : 'will also be'} managed by ${listOf(names)}.`,
      consequence:
        action.kind === 'scheduler-schedule' && managers.some(({ stored }) => !stored)
          ? 'Scheduler refuses a name that is taken, so creating the second one fails.'
          : 'Each overwrites what the other wrote, and destroying either one deletes the action for both.',
      advice: !exists
        ? 'Give each its own name.'
        : [
            `Remove one from its state and its ${configuration}, or give it its own name.`,
            `A rename deletes the shared action, so then refresh and ${apply} again.`,
            'If one state is only a copy, leave it out of the scan.',
          ].join(' '),
    };
  },
});
