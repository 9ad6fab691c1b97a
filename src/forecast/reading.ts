// Bounds as plain data, for results and reports.
import { cached } from '../model/collections.js';
import { SIZE_FIELDS, type Instant, type SizeField, type Sizes } from '../model/values.js';
import { bySize, isUncertain, sets, type Bounds } from './bounds.js';
import type { Span } from './runs.js';
import type { Simulation } from './simulation.js';

/** The sizes of a group or target at one time. `desiredCapacity` is the last one that a schedule set. */
export interface Reading extends Sizes {
  /** The name of the action that last set a size. */
  readonly setBy: string | null;
  /** The sizes that are `null` because they are not known, rather than because nothing sets them. */
  readonly unknown: readonly SizeField[];
  /** The sizes that rest on something which AWS does not document. */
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
