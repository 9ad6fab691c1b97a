import type { ActionKind } from '../../model/resource.js';
import type { Subject } from '../../model/subject.js';
import { SIZE_FIELDS, type ActionValues } from '../../model/values.js';
import { effective } from './effective.js';
import { fieldWord } from './words.js';

export type SizeField = (typeof SIZE_FIELDS)[number];
export type Sizes = Pick<ActionValues, SizeField>;

/** The sizes that the next apply sends. One that is left alone or unknown is `null`. */
export function effectiveSizes(action: Subject<ActionKind>): Sizes {
  const size = (field: SizeField): number | null => {
    // A group schedule's sizes are computed: the provider sends 0 at first, and what it has stored after that.
    const whenOmitted = action.kind === 'target-action' ? null : action.stored ? action.stored[field] : 0;
    return effective(action, field, whenOmitted) ?? null;
  };
  return { minSize: size('minSize'), maxSize: size('maxSize'), desiredCapacity: size('desiredCapacity') };
}

/** The sizes that are 0 only because the configuration omits them. */
export function implicitZeros(action: Subject<ActionKind>): SizeField[] {
  const sizes = effectiveSizes(action);
  return SIZE_FIELDS.filter((field) => action.declared[field] === 'omitted' && sizes[field] === 0);
}

/** Each pair of sizes of which the first must not be above the second. */
export const SIZE_ORDER = [
  ['minSize', 'maxSize'],
  ['minSize', 'desiredCapacity'],
  ['desiredCapacity', 'maxSize'],
] as const;

/** The first pair of sizes that is out of order, in words. */
export function disorder(sizes: Sizes): { field: SizeField; words: string } | null {
  for (const [lower, upper] of SIZE_ORDER) {
    const [low, high] = [sizes[lower], sizes[upper]];
    if (low === null || high === null || low <= high) continue;
    return { field: lower, words: `the ${fieldWord(lower)} ${low} is above the ${fieldWord(upper)} ${high}` };
  }
  return null;
}

/** Every way to spell out the implicit zeros as 0 or as "leave alone", those that leave most alone first. */
export function spellings(action: Subject<ActionKind>): Sizes[] {
  const sent = effectiveSizes(action);
  const zeros = implicitZeros(action);
  // AWS needs at least one size, and nothing says which of three omitted ones was meant.
  if (SIZE_FIELDS.every((field) => sent[field] === null || zeros.includes(field))) return [sent];
  const leftAlone = (sizes: Sizes): number => zeros.filter((field) => sizes[field] === null).length;
  return zeros
    .reduce((ways, field) => ways.flatMap((sizes) => [{ ...sizes, [field]: null }, sizes]), [sent])
    .sort((left, right) => leftAlone(right) - leftAlone(left));
}
