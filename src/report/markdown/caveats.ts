import type { ScanResult, StateReport } from '../../model/results.js';
import { gapsOf, gapText, noticesOf, placeOf } from '../caveats.js';
import { coverageLines } from '../coverage.js';
import type { Style } from '../finding-details.js';

export function gapItems(states: readonly StateReport[], { prose, literal }: Style): string[] {
  return states.flatMap((state) =>
    gapsOf([state]).map((gap) => `- ${literal(state.source)} (${gap.code}): ${prose(gapText(gap))}`),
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
