// A name that matches no action is more often a slip than a wish to do nothing.
import { matchesNames, type ListedAction } from '../forecast/list.js';
import { unique } from '../model/collections.js';
import { matchesGlob } from '../model/glob.js';
import type { Selector } from '../model/migration.js';
import { didYouMean, listOf } from '../model/text.js';
import type { CheckedStep } from './choose.js';

/** Only names count: a finished migration has changed the zones and directions that it selected by. */
function whyUnmatched(select: Selector, rows: readonly ListedAction[]): string | null {
  const keys = (Object.keys(select) as (keyof Selector)[])
    .filter((key) => key !== 'zone' && key !== 'direction')
    .filter((key) => select[key] !== undefined);
  const matching = rows.filter((row) => matchesNames({ ...select, zone: undefined }, row));
  if (keys.length === 0 || matching.some(({ address }) => address !== null)) return null;
  if (matching.length > 0)
    return 'it names only actions that no scanned state manages. "schedfix adopt" takes them over.';
  for (const key of keys) {
    const [globs, values] = [[select[key] ?? []].flat(), unique(rows.flatMap((row) => row[key] ?? []))];
    if (globs.some((glob) => values.some((value) => matchesGlob(glob, value)))) continue;
    return `none has the ${key} ${globs.map((glob) => `"${glob}"`).join(' or ')}.${didYouMean(globs[0] ?? '', values)}`;
  }
  return `none has that ${listOf(keys)} together.`;
}

/** A sentence for each step that is not `optional`, and whose names match no managed action. */
export function unmatchedSteps(steps: readonly CheckedStep[], rows: readonly ListedAction[]): string[] {
  return steps.flatMap((step, index) => {
    const why = typeof step === 'function' || step.optional ? null : whyUnmatched(step.select ?? {}, rows);
    return why === null ? [] : `Step ${index + 1} matches no action: ${why}`;
  });
}
