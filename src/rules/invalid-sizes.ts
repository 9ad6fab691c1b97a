import { disorder } from '../forecast/bounds.js';
import { resizesOf } from '../forecast/values.js';
import { effectiveSizes } from '../kinds/effective.js';
import { standsAlone } from '../kinds/index.js';
import { RESIZED, parseResized } from '../kinds/resized.js';
import { defineRule } from './rule.js';
import { boundsClash } from './shared/bounds.js';
import { isActive } from './shared/lifetime.js';
import { implicitZeros } from './shared/sizes.js';
import { parentWord, toolWords } from './shared/words.js';

export default defineRule({
  id: 'invalid-sizes',
  title: 'Sizes are out of order',
  severity: 'error',
  kinds: ['group-schedule', 'target-action', 'scheduler-schedule'],
  preApply: true,
  allowsSecrets: true,
  judge(action, context) {
    if (standsAlone(action.kind) && RESIZED[parseResized(resizesOf(action)).kind].sizing !== 'bounds')
      return null;
    const sizes = effectiveSizes(action);
    // The implicit-zero-size rule reports whatever an omitted size breaks.
    const zeros = implicitZeros(action);
    const atOnce = disorder({ ...sizes, ...Object.fromEntries(zeros.map((field) => [field, null])) });
    if (atOnce) {
      return {
        field: atOnce.lower,
        message: `The sizes are out of order: ${atOnce.words}.`,
        consequence: `AWS refuses them, so every ${standsAlone(action.kind) ? 'run' : `${toolWords(action).apply} that sends them`} will fail.`,
        advice: 'Make them keep minimum <= desired <= maximum.',
      };
    }
    const later = zeros.length === 0 && boundsClash(action, sizes, context);
    if (!later || !isActive(action, context.now)) return null;
    return {
      field: later.field,
      message: `The sizes do not fit the bounds in force when this action runs: ${later.words}.`,
      consequence: `AWS stores the action, then fails the run and leaves the ${parentWord(action)} as it is.`,
      advice: 'Set both the minimum and the maximum in this action.',
    };
  },
});
