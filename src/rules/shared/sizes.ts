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
const SIZE_ORDER = [
  ['minSize', 'maxSize'],
  ['minSize', 'desiredCapacity'],
  ['desiredCapacity', 'maxSize'],
] as const;

export interface Disorder {
  readonly lower: SizeField;
  readonly upper: SizeField;
  readonly words: string;
}

/** The first pair of sizes that is out of order. */
export function disorder(sizes: Sizes): Disorder | null {
  for (const [lower, upper] of SIZE_ORDER) {
    const [low, high] = [sizes[lower], sizes[upper]];
    if (low === null || high === null || low <= high) continue;
    return { lower, upper, words: `the ${fieldWord(lower)} ${low} is above the ${fieldWord(upper)} ${high}` };
  }
  return null;
}
