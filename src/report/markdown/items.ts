// The list items that every Markdown report has: gaps, coverage, notices and effects.
import type { Effect } from '../../model/effect.js';
import type { ScanResult, StateReport } from '../../model/results.js';
import { firstFew, gapsOf, gapText, noticesOf, placeOf } from '../caveats.js';
import { coverageLines } from '../coverage.js';
import { effectText, NO_EFFECTS } from '../effects.js';
import type { Style } from '../findings.js';

export function gapItems(states: readonly StateReport[], { prose, literal }: Style): string[] {
  return gapsOf(states).map(
    (gap) => `- ${literal(firstFew(gap.sources))} (${gap.code}): ${prose(gapText(gap))}`,
  );
}

export function coverageItems({ coverage }: Partial<ScanResult>, { prose, literal }: Style): string[] {
  return coverageLines(coverage).map(
    ({ label, text, command }) =>
      `- **${label}**: ${prose(text)}${command === undefined ? '' : ` ${literal(command)}`}`,
  );
}

export function noticeItems(result: Partial<ScanResult>, { prose, literal }: Style): string[] {
  return noticesOf(result).map((notice) => {
    const place = placeOf(notice);
    return `- ${place === undefined ? '' : `${literal(place)}: `}${prose(notice.message)}`;
  });
}

export function effectItems(effects: readonly Effect[], { prose, literal }: Style): string[] {
  if (effects.length === 0) return [NO_EFFECTS];
  return effects.map(
    (effect) => `- ${literal(effect.address)} in ${literal(effect.source)}: ${prose(effectText(effect))}`,
  );
}
