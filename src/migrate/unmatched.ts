// A selector that matches no action is more often a typo than a wish to do nothing.
import { matchesNames, valuesFor, type MatchableAction } from '../forecast/list.js';
import { unique } from '../model/collections.js';
import { matchesGlob } from '../model/glob.js';
import type { Selector } from '../model/migration.js';
import { didYouMean, listOf } from '../model/text.js';
import { takesKind, type Migration } from './choose.js';

type NameKey = Exclude<keyof Selector, 'zone' | 'direction' | 'ended'>;

/** Only names count: a finished migration has changed the zones and directions that it selected by. */
function nameKeys(select: Selector): NameKey[] {
  return (Object.keys(select) as (keyof Selector)[])
    .filter((key) => key !== 'zone' && key !== 'direction' && key !== 'ended')
    .filter((key) => select[key] !== undefined);
}

function whyUnmatched(select: Selector, rows: readonly MatchableAction[]): string | null {
  const keys = nameKeys(select);
  const matching = rows.filter((row) => matchesNames({ ...select, zone: undefined }, row));
  if (keys.length === 0 || matching.some(({ address }) => address !== null)) return null;
  if (matching.length > 0)
    return 'it names only actions that no scanned state manages. "schedfix adopt" takes them over.';
  for (const key of keys) {
    const [globs, values] = [
      [select[key] ?? []].flat(),
      unique(rows.flatMap((row) => valuesFor(row, key).filter(Boolean))),
    ];
    if (globs.some((glob) => values.some((value) => matchesGlob(glob, value)))) continue;
    if (rows.length > 0 && values.length === 0)
      return `no action's ${key} is known without its state. Add that state to the targets, or select by address.`;
    return `none has the ${key} ${globs.map((glob) => `"${glob}"`).join(' or ')}.${didYouMean(globs[0] ?? '', values)}`;
  }
  return `none has that ${listOf(keys)} together.`;
}

/** Each item of a list must match too: `name: [up, dwon]` would migrate half of a pair. */
function complaintsAbout(select: Selector, rows: readonly MatchableAction[]): string[] {
  const whole = whyUnmatched(select, rows);
  if (whole !== null) return [`matches no action: ${whole}`];
  const matching = rows.filter(
    (row) => row.address !== null && matchesNames({ ...select, zone: undefined }, row),
  );
  return nameKeys(select).flatMap((key) =>
    [select[key] ?? []]
      .flat()
      .filter(
        (glob) => !matching.some((row) => valuesFor(row, key).some((value) => matchesGlob(glob, value))),
      )
      .map(
        (glob) =>
          `lists "${glob}", which matches no action: ${String(whyUnmatched({ ...select, [key]: glob }, rows))}`,
      ),
  );
}

/**
 * The complaints about selectors that match no managed action, such as `name: dwon`. A step with `optional: true` gets none.
 * Only a record tells an action that has been removed from one that never was.
 */
export function unmatchedSteps(migration: Migration, listed: readonly MatchableAction[]): string[] {
  const { steps, record, neighbours } = migration;
  const removed = [record, ...neighbours.values()]
    .flatMap((one) => one?.actions ?? [])
    .flatMap((one) => (one.after ? [] : { ...one, timeZone: null }));
  const rows = [...listed, ...removed];
  return steps.flatMap((step, index) => {
    if (typeof step === 'function' || step.optional || (step.remove && !record)) return [];
    const { select = {} } = step;
    const complaints = complaintsAbout(
      select,
      rows.filter(({ kind }) => takesKind(step, kind, migration)),
    );
    const unnamed =
      complaints[0] &&
      rows.find(
        (row) => !takesKind(step, row.kind, migration) && matchesNames({ ...select, zone: undefined }, row),
      );
    const hint = unnamed
      ? ` To take ${String(unnamed.address)}, add "kind: ${unnamed.kind}" to its select.`
      : '';
    return complaints.map((complaint) => `Step ${index + 1} ${complaint}${hint}`);
  });
}
