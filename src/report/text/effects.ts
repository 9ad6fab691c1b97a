import type { Effect } from '../../model/effect.js';
import { EFFECTS_TITLE, effectText, NO_EFFECTS } from '../effects.js';
import { paragraph, unbroken, type TextStyle } from './style.js';

export function effectLines(effects: readonly Effect[], style: TextStyle): string[] {
  const lines = effects.flatMap((effect) => [
    unbroken(style, 2, `${effect.address} in ${effect.source}`),
    ...paragraph(style, 4, effectText(effect)),
  ]);
  return [style.colors.bold(EFFECTS_TITLE), ...(lines.length > 0 ? lines : paragraph(style, 2, NO_EFFECTS))];
}
