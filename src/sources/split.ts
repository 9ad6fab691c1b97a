// Distributes a new string over the pieces that the old string was built from.
import type { Replacement } from '../model/block.js';
import { fromTheEnd } from './editor.js';

/** Ever finer cuts: between the fields of an expression, at signs such as `-` and `/`, and around digits. */
const CUTS = [/([ ()])/, /(\W)/, /(\d+)/];

/**
 * The new text of each piece: `["0 ", "18", " * * *"]` and `30 19 * * *` give `["30 ", "19", " * * *"]`. `undefined`
 * where that could be done in more ways than one, as for `["1", "8"]` and `9`.
 */
export function splitAlike(pieces: readonly string[], text: string): string[] | undefined {
  const starts = pieces.map((_, index) => pieces.slice(0, index).join('').length);
  const replacements = pieces.map((): Replacement[] => []);

  const share = (before: string, after: string, at: number, [cut, ...finer]: readonly RegExp[]): boolean => {
    if (before === after) return true;
    const owners = pieces.flatMap((piece, index) => {
      const start = at - (starts[index] ?? 0);
      return start >= 0 && start + before.length <= piece.length ? { index, start } : [];
    });
    const [owner, second] = owners;
    if (owner && !second) {
      replacements[owner.index]?.push({ start: owner.start, end: owner.start + before.length, text: after });
      return true;
    }
    const [old, now] = cut ? [before.split(cut), after.split(cut)] : [];
    if (!old || old.length !== now?.length) return false;
    return old.every((token, index) =>
      share(token, now[index] ?? '', at + old.slice(0, index).join('').length, finer),
    );
  };

  if (!share(pieces.join(''), text, 0, CUTS)) return undefined;
  return pieces.map((piece, index) => fromTheEnd(piece, replacements[index] ?? []).text);
}
