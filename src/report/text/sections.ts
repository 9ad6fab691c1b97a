// The sections that several text reports share: caveats and effects.
import type { ScanResult } from '../../model/results.js';
import { printable } from '../../model/text.js';
import { affected, firstFew, gapsOf, noticesOf, placeOf } from '../caveats.js';
import { coverageLines } from '../coverage.js';
import { effectsTitle, effectText, NO_EFFECTS, type Effects } from '../effects.js';
import { paint, paragraph, unbroken, type TextStyle } from './style.js';

/** What could not be read or compared, the notices and the coverage. One cause gets one message, however many states it hits. */
export function caveatSections(
  result: Pick<ScanResult, 'states' | 'notices'> & Partial<ScanResult>,
  style: TextStyle,
): string[][] {
  const { bold, dim } = style.colors;
  const gaps = gapsOf(result.states).map((gap) => {
    const label = paint(style, 'error', gap.isUnread ? 'not read' : 'incomplete');
    const resources = affected(gap);
    return [
      `${label}  ${bold(printable(firstFew(gap.sources)))}  ${dim(gap.code)}`,
      ...paragraph(style, 2, gap.message),
      ...(resources === null ? [] : paragraph(style, 2, resources, 'affects  ')),
    ];
  });

  const notices = noticesOf(result).map((notice) => {
    const { message, position } = notice;
    const where = placeOf(notice);
    return paragraph(style, 0, where ? `${where}: ${message}` : message, position ? 'warning  ' : 'note  ');
  });
  const coverage = coverageLines(result.coverage).flatMap(({ label, text, command }) =>
    paragraph(style, 0, command === undefined ? text : `${text} ${command}`, `${label.padEnd(7)}  `),
  );
  return [...gaps, notices.flat(), coverage];
}

export function effectLines(result: Partial<Effects>, style: TextStyle): string[] {
  if (!result.effects) return [];
  const lines = result.effects.flatMap((effect) => [
    unbroken(style, 2, `${effect.address} in ${effect.source}`),
    ...paragraph(style, 4, effectText(effect)),
  ]);
  return [
    style.colors.bold(effectsTitle(result)),
    ...(lines.length > 0 ? lines : paragraph(style, 2, NO_EFFECTS)),
  ];
}
