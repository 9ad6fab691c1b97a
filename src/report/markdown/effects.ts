import type { Effect } from '../../model/effect.js';
import { effectText, NO_EFFECTS } from '../effects.js';
import type { Style } from '../finding-details.js';

export function effectItems(effects: readonly Effect[], { prose, literal }: Style): string[] {
  if (effects.length === 0) return [NO_EFFECTS];
  return effects.map(
    (effect) => `- ${literal(effect.address)} in ${literal(effect.source)}: ${prose(effectText(effect))}`,
  );
}
