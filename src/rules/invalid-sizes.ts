import { defineRule } from './rule.js';
import { boundsClash } from './shared/bounds.js';
import { isActive } from './shared/lifetime.js';
import { disorder, spellings } from './shared/sizes.js';
import { parentWord, toolWords } from './shared/words.js';

export default defineRule({
  id: 'invalid-sizes',
  title: 'Sizes are out of order',
  severity: 'error',
  kinds: ['group-schedule', 'target-action'],
  preApply: true,
  judge(action, context) {
    // If some spelling of the omitted sizes works, the fault is implicit-zero-size's.
    const ways = spellings(action);
    const [sizes] = ways;
    if (!sizes || ways.some((way) => !disorder(way) && !boundsClash(action, way, context))) return null;

    const atOnce = disorder(sizes);
    if (atOnce) {
      return {
        field: atOnce.field,
        message: `The sizes are out of order: ${atOnce.words}.`,
        consequence: `AWS refuses them, so every ${toolWords(action).apply} that sends them will fail.`,
        advice: 'Make them keep minimum <= desired <= maximum.',
      };
    }
    const later = boundsClash(action, sizes, context);
    if (!later || !isActive(action, context.now)) return null;
    return {
      field: later.field,
      message: `The sizes do not fit the bounds in force when this action runs: ${later.words}.`,
      consequence: `AWS stores the action, then fails the run and leaves the ${parentWord(action.kind)} as it is.`,
      advice: 'Set both the minimum and the maximum in this action.',
    };
  },
});
