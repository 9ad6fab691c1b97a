import { SchedfixError } from '../model/errors.js';
import type { ScanResult } from '../model/results.js';
import { count } from '../model/text.js';
import type { Instant, Sizes } from '../model/values.js';
import { bySize } from './bounds.js';
import type { Forecast, Parent } from './forecast.js';
import { readingOf, sizeChanges, type Reading, type SizeChange } from './reading.js';

/** One group or target, with its sizes at the time asked for. */
export interface Capacity extends Parent, Reading {
  /** Whether it was compared with AWS. If not, its actions are taken as state or configuration has them. */
  readonly compared: boolean;
  readonly suspended: boolean;
  /** These three are there when a number of days was asked for. A size that is unknown throughout is `null`. */
  readonly lowest?: Sizes;
  readonly highest?: Sizes;
  readonly changes?: readonly SizeChange[];
}

export interface CapacityResult extends ScanResult {
  /** The zone that reports show times in. The times here are UTC instants. */
  readonly zone: string;
  readonly at: Instant;
  /** The end of the days that were asked for, if any were. */
  readonly until: Instant | null;
  readonly capacity: readonly Capacity[];
}

/** About 200 MB of JSON. */
const MOST_CHANGES = 1_000_000;

export function capacityAt(forecast: Forecast, at: Instant): Capacity {
  const { expected } = forecast;
  return {
    ...forecast.parent,
    ...readingOf(expected.boundsAt(at), expected),
    compared: forecast.isCompared,
    suspended: expected.setup.suspended,
  };
}

export function capacityOver(forecasts: readonly Forecast[], from: Instant, until: Instant): Capacity[] {
  let listed = 0;
  return forecasts.map((forecast) => {
    const first = capacityAt(forecast, from);
    const changes: SizeChange[] = [];
    for (const change of sizeChanges(forecast.expected, { from, until })) {
      if (++listed > MOST_CHANGES)
        throw new SchedfixError(
          'usage',
          `There are over ${count(MOST_CHANGES, 'change')} in these days. Ask for fewer --days, or narrow the report with --address.`,
        );
      changes.push(change);
    }
    const extreme = (pick: (a: number, b: number) => number): Sizes =>
      bySize((field) =>
        changes.reduce(
          (most, { [field]: size }) => (size === null ? most : pick(most ?? size, size)),
          first[field],
        ),
      );
    return { ...first, lowest: extreme(Math.min), highest: extreme(Math.max), changes };
  });
}
