import { cached } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import type { ScanResult } from '../model/results.js';
import { count } from '../model/text.js';
import { SIZE_FIELDS, type Instant, type SizeField, type Sizes } from '../model/values.js';
import { bySize, isUncertain, sets, type Bounds } from './bounds.js';
import type { Forecast, Parent } from './forecast.js';
import type { Span } from './runs.js';
import type { Simulation } from './simulation.js';

// Bounds as plain data, for results and reports.

/** The sizes of a group or target at one time. `desiredCapacity` is the last one that a schedule set. */
export interface Reading extends Sizes {
  /** The name of the action that last set a size. */
  readonly setBy: string | null;
  /** The sizes that are `null` because they are not known, rather than because nothing sets them. */
  readonly unknown: readonly SizeField[];
  /** The sizes that depend on behaviour that AWS does not document. */
  readonly uncertain: readonly SizeField[];
}

export interface SizeChange extends Reading {
  readonly at: Instant;
}

export function readingOf(bounds: Bounds, { setup }: Simulation): Reading {
  const exists = (field: SizeField): boolean =>
    field !== 'desiredCapacity' || setup.actions.some((action) => sets(action, field));
  return {
    ...bySize((field) => bounds[field].value),
    setBy: bounds.setBy,
    unknown: SIZE_FIELDS.filter((field) => bounds[field].value === null && exists(field)),
    uncertain: SIZE_FIELDS.filter((field) => isUncertain(bounds[field])),
  };
}

export function* sizeChanges(simulation: Simulation, { from, until }: Span): Generator<SizeChange> {
  const readings = new Map<Bounds, Reading>();
  for (const { at, after } of simulation.changes(until)) {
    if (at > from) yield { at, ...cached(readings, after, () => readingOf(after, simulation)) };
  }
}

/** One group or target, with its sizes at the time asked for. */
export interface Capacity extends Parent, Reading {
  /** Whether the group or target was compared with AWS. If not, its actions' values come from state or configuration. */
  readonly compared: boolean;
  readonly suspended: boolean;
  /** `lowest`, `highest` and `changes` are set when `days` was given. A size that is unknown throughout is `null`. */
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
