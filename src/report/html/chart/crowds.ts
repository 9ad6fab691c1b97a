// Merges runs and size changes that are too close together to draw one by one. A year of
// daily runs would otherwise be a solid bar.
import { groupBy } from '../../../model/collections.js';

/** A period in which one size stays the same. `left` and `right` are fractions of the view, from 0 to 1. */
export interface ChartStretch {
  readonly left: number;
  readonly right: number;
  readonly size: number | null;
  /** Set where the stretch stands for many, whose sizes go from `low` up to `size`. */
  readonly low?: number;
  readonly uncertain: boolean;
}

/** In pixels: signs that are nearer than `sign` cover each other, and so do steps that are `step` apart on average. */
const ROOM = { sign: 10, step: 3.5, stretch: 8 };
const FEWEST = 6;

/** The longest gap that does not split a crowd: a weekend does not split daily runs, and a pause does. */
function usualLength(lengths: readonly number[], most: number): number {
  const usual = lengths.toSorted((a, b) => a - b)[Math.floor(0.95 * (lengths.length - 1))] ?? 0;
  return Math.min(most, 1.5 * usual);
}

/** Cuts a list before each item for which `starts` holds. */
function cutBefore<T>(items: readonly T[], starts: (item: T, previous: T) => boolean): [T, ...T[]][] {
  const parts: [T, ...T[]][] = [];
  for (const item of items) {
    const part = parts.at(-1);
    if (!part || starts(item, part.at(-1) ?? item)) parts.push([item]);
    else part.push(item);
  }
  return parts;
}

export interface RunCrowd {
  readonly left: number;
  readonly right: number;
  readonly amount: number;
}

/**
 * Groups runs that would overlap in a view `width` pixels wide. `shares` are their positions,
 * from 0 to 1. A lone run is a crowd of one.
 */
export function crowdsOfRuns(shares: readonly number[], width: number): RunCrowd[] {
  const gaps = shares.slice(1).map((share, index) => share - (shares[index] ?? 0));
  const longest = usualLength(gaps, ROOM.sign / width);
  return cutBefore(shares, (share, previous) => share - previous > longest).flatMap((crowd) =>
    crowd.length < FEWEST
      ? crowd.map((share) => ({ left: share, right: share, amount: 1 }))
      : { left: crowd[0], right: crowd.at(-1) ?? crowd[0], amount: crowd.length },
  );
}

/** Replaces stretches that are too narrow to tell apart with the range of their sizes. */
export function withRanges(stretches: readonly ChartStretch[], width: number): ChartStretch[] {
  const longest = usualLength(
    stretches.map(({ left, right }) => right - left),
    ROOM.stretch / width,
  );
  const isNarrow = ({ left, right, size }: ChartStretch): boolean => size !== null && right - left <= longest;
  return cutBefore(stretches, (one, previous) => !isNarrow(one) || !isNarrow(previous)).flatMap((crowd) => {
    const pixels = ((crowd.at(-1)?.right ?? 0) - crowd[0].left) * width;
    return crowd.length < FEWEST || pixels / crowd.length > ROOM.step ? crowd : rangesOf(crowd, width);
  });
}

function rangesOf(crowd: readonly ChartStretch[], width: number): ChartStretch[] {
  const columns = [...groupBy(crowd, ({ left }) => Math.floor((left * width) / ROOM.stretch)).values()];
  const ranges = columns.map((own, index) => {
    // The stretch that reaches into a column counts there too. The first column has none, and looks ahead.
    const seen = [...own, columns[index - 1]?.at(-1) ?? columns[1]?.[0] ?? own[0]];
    const sizes = seen.flatMap(({ size }) => size ?? []);
    return {
      left: own[0].left,
      right: (own.at(-1) ?? own[0]).right,
      low: sizes.reduce((a, b) => Math.min(a, b)),
      size: sizes.reduce((a, b) => Math.max(a, b)),
      uncertain: own.some(({ uncertain }) => uncertain),
    };
  });
  return cutBefore(ranges, (one, previous) => one.low !== previous.low || one.size !== previous.size).map(
    (alike) => ({
      ...alike[0],
      right: (alike.at(-1) ?? alike[0]).right,
      uncertain: alike.some(({ uncertain }) => uncertain),
    }),
  );
}
