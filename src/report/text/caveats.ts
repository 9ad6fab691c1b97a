import { groupBy, unique } from '../../model/collections.js';
import type { ScanResult } from '../../model/results.js';
import { count, printable } from '../../model/text.js';
import { formatPosition, noticesOf } from '../caveats.js';
import { paint, paragraph, type TextStyle } from './style.js';

const NAMED = 3;

function firstFew(names: readonly string[]): string {
  return names.slice(0, NAMED).join(', ') + (names.length > NAMED ? ` and ${names.length - NAMED} more` : '');
}

/** What could not be read or compared, and the notices. One cause gets one message, however many states it hits. */
export function caveatSections(result: Pick<ScanResult, 'states' | 'notices'>, style: TextStyle): string[][] {
  const problems = result.states.flatMap(({ source, error, problems: partial = [] }) =>
    [...(error ? [error] : []), ...partial].map((problem) => ({
      ...problem,
      source,
      label: problem === error ? 'not read' : 'incomplete',
    })),
  );
  const gaps = Array.from(groupBy(problems, ({ message }) => message).values(), (hits) => {
    const [{ label, code, message }] = hits;
    const sources = unique(hits.map(({ source }) => source));
    const addresses = hits.flatMap(({ address }) => address ?? []);
    const affected =
      sources.length === 1
        ? firstFew(addresses)
        : `${count(addresses.length, 'resource')} in ${count(sources.length, 'state')}`;
    return [
      `${paint(style, 'error', label)}  ${style.colors.bold(printable(firstFew(sources)))}  ${style.colors.dim(code)}`,
      ...paragraph(style, 2, message),
      ...(addresses.length > 0 ? paragraph(style, 2, affected, 'affects  ') : []),
    ];
  });

  const notices = Array.from(
    groupBy(noticesOf(result), ({ message, position }) => JSON.stringify([message, position])).values(),
    (hits) => {
      const [{ message, position }] = hits;
      const where = position
        ? formatPosition(position)
        : firstFew(hits.flatMap(({ source }) => source ?? []));
      return paragraph(style, 0, where ? `${where}: ${message}` : message, position ? 'warning  ' : 'note  ');
    },
  );
  return [...gaps, notices.flat()];
}
