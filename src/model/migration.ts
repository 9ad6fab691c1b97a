import type { ActionValues, Instant, SizeField } from './values.js';

/** `*` is the wildcard. One of a list must match. */
export type Globs = string | readonly string[];

export type Direction = 'up' | 'down';

/** Chooses actions. Every key that is given must match. */
export interface Selector {
  readonly source?: Globs;
  readonly address?: Globs;
  readonly account?: Globs;
  readonly region?: Globs;
  /** A step takes a `scheduler-schedule` or an `event-rule` only where this names it. */
  readonly kind?: Globs;
  readonly name?: Globs;
  /** What the action resizes, as `list` names it: a group's name, say, or a scalable target's resource id. */
  readonly target?: Globs;
  /** `UTC` takes in an unset zone, and any zone takes in its aliases. */
  readonly zone?: Globs;
  /** By what the action's runs do in the forecast. One that does both is neither. */
  readonly direction?: Direction | readonly Direction[];
  /** Whether the action's end has passed, or its only run. */
  readonly ended?: boolean;
}

export interface ZoneChange<Time = string> {
  readonly to: string;
  /** `instants` rewrites the expression so that the runs stay where they are. `clock` keeps its digits. */
  readonly keep: 'instants' | 'clock';
  /** The day, `YYYY-MM-DD`, whose offsets the instants are kept under. By default today. */
  readonly asOf?: Time;
}

/** The runs to skip: from now or from `from`, or else on some days, `YYYY-MM-DD`, of the clock in `zone`. By default that is the action's zone. */
export type Pause<Time = string> =
  | { readonly from?: Time; readonly until: Time; readonly dates?: undefined }
  | { readonly dates: readonly Time[]; readonly zone?: string; readonly until?: undefined };

/** What to do to an action. Exactly one key is set, such as `zone` or `shift`. Times are RFC 3339, with their offset; a program may give a `Date`. */
export interface Operation<Time = string> {
  readonly zone?: ZoneChange<Time>;
  /** `null` unsets. */
  readonly set?: Partial<
    Pick<ActionValues, 'schedule' | 'timeZone' | SizeField> &
      Readonly<Record<'startTime' | 'endTime', Time | null>>
  >;
  readonly pause?: Pause<Time>;
  /** How far to move each of the action's runs, such as `-30m` or `1h15m`. */
  readonly shift?: string;
  /** The factor for each size. */
  readonly scale?: Partial<Readonly<Record<SizeField, number>>>;
  readonly remove?: true;
}

/** A stretch of time whose runs are skipped. A run at `from` is skipped, and one at `until` is not. */
export interface PauseWindow {
  readonly from: Instant;
  readonly until: Instant;
}

/** A pause that cannot be made yet: an action has one start, which can move only after its last run before the window. */
export interface WaitingPause extends PauseWindow {
  readonly source: string;
  readonly address: string;
  /** The migration must run again between these two times. */
  readonly runAfter: Instant;
  readonly runBefore: Instant;
  readonly notes: readonly string[];
}

export interface MigrationStep<Time = string> extends Operation<Time> {
  /** Left out, the step takes every action. */
  readonly select?: Selector;
  /** Lets the names in `select` match no action, which is otherwise an error. */
  readonly optional?: boolean;
}
