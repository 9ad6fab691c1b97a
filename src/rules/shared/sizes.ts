import { effectiveSizes } from '../../kinds/effective.js';
import type { ActionKind } from '../../model/resource.js';
import type { Subject } from '../../model/subject.js';
import { SIZE_FIELDS, type SizeField, type Sizes } from '../../model/values.js';
import { fieldWord } from './words.js';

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
