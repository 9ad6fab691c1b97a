import type { ActionValues } from './values.js';

/** `*` is the wildcard. One of a list must match. */
export type Globs = string | readonly string[];

export type Direction = 'up' | 'down';

/** Chooses actions. Every key that is given must match. */
export interface Selector {
  readonly source?: Globs;
  readonly address?: Globs;
  readonly account?: Globs;
  readonly region?: Globs;
  readonly kind?: Globs;
  readonly name?: Globs;
  /** The group's name, or the scalable target's resource id. */
  readonly target?: Globs;
  /** `UTC` takes in an unset zone, and any zone takes in its aliases. */
  readonly zone?: Globs;
  /** By what the action's runs do in the forecast. One that does both is neither. */
  readonly direction?: Direction | readonly Direction[];
}

export interface ZoneChange {
  readonly to: string;
  /** `instants` rewrites the expression so that the runs stay where they are. `clock` keeps its digits. */
  readonly keep: 'instants' | 'clock';
  /** The day, `YYYY-MM-DD`, whose offsets the instants are kept under. By default today. */
  readonly asOf?: string;
}

/** An end state for an action: exactly one of the three. Times are RFC 3339, with their offset. */
export interface Operation {
  readonly zone?: ZoneChange;
  /** `null` unsets. */
  readonly set?: Partial<ActionValues>;
  readonly pause?: { readonly until: string };
}

export interface MigrationStep extends Operation {
  /** Left out, the step takes every action. */
  readonly select?: Selector;
}
