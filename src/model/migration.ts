import type { ActionValues, Instant, SizeField } from './values.js';

/** A pattern, or a list of patterns of which any may match. `*` is the only wildcard. */
export type Globs = string | readonly string[];

export type Direction = 'up' | 'down';

/** Chooses actions. Every key that is given must match. */
export interface Selector {
  readonly source?: Globs;
  readonly address?: Globs;
  readonly account?: Globs;
  readonly region?: Globs;
  /** A step selects a `scheduler-schedule` or an `event-rule` only where `kind` names that kind. */
  readonly kind?: Globs;
  readonly name?: Globs;
  /** What the action resizes, as `list` names it: a group's name, say, or a scalable target's resource id. */
  readonly target?: Globs;
  /** `UTC` also matches an unset zone, and any zone also matches its aliases. */
  readonly zone?: Globs;
  /** Whether the action scales up or down in the forecast. An action that does both matches neither. */
  readonly direction?: Direction | readonly Direction[];
  /** Whether the action is over: its end, or its last run, has passed. */
  readonly ended?: boolean;
}

export interface ZoneChange<Time = string> {
  readonly to: string;
  /**
   * `instants` rewrites the expression so that the runs keep their UTC times. `clock` keeps the
   * expression: 08:00 in the old zone becomes 08:00 in the new.
   */
  readonly keep: 'instants' | 'clock';
  /** For `keep: instants`: the day, `YYYY-MM-DD`, whose UTC offsets are used to convert the times. By default today. */
  readonly asOf?: Time;
}

/**
 * The runs to skip: those from `from` (by default now) until `until`, or those on `dates`, each `YYYY-MM-DD`. The dates are read
 * in `zone`, by default the action's own.
 */
export type Pause<Time = string> =
  | { readonly from?: Time; readonly until: Time; readonly dates?: undefined }
  | { readonly dates: readonly Time[]; readonly zone?: string; readonly until?: undefined };

/** What to do to an action. Exactly one key is set, such as `zone` or `shift`. Times are RFC 3339, with their offset; a program may give a `Date`. */
export interface Operation<Time = string> {
  readonly zone?: ZoneChange<Time>;
  /** New values for the action. `null` unsets a value. */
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

/** A pause that cannot be made yet. A pause moves the action's start time, so it must wait for the last run before the window. */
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
