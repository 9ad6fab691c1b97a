import type { Instant, SizeField } from './values.js';

/** How many days of effects are listed in detail, unless `--days` says otherwise. */
export const EFFECT_DAYS = 14;

/** A stretch of time in which a plan makes a size of a group or target differ. */
export interface BoundsEffect {
  readonly field: SizeField;
  readonly from: Instant;
  /** `null` if it lasts beyond the days that were looked at. */
  readonly until: Instant | null;
  /** The size without the plan, and with it. */
  readonly before: number;
  readonly after: number;
  /** `before` or `after` depends on behaviour that AWS does not document. */
  readonly uncertain: boolean;
}

/** A size that the plan changes for good: from `from` on, no run changes it again. */
export interface LastingSize {
  readonly field: SizeField;
  readonly from: Instant;
  readonly size: number;
}

/** A pause that a later run of the migration will make, and the scheduled runs that it will skip. */
export interface PauseAhead {
  readonly firstRun: Instant;
  readonly lastRun: Instant;
  readonly runs: number;
  /** The first run after the pause, if there is one. */
  readonly resumesAt: Instant | null;
}

/** What a plan's change to one action, group or target does: in detail for some days, by default 14, and in outline for a year. */
export interface Effect {
  readonly source: string;
  readonly address: string;
  /** The action's zone once the plan is applied. */
  readonly timeZone: string | null;
  /** Set where the action stops or starts a database or an instance. A size of 0 then means stopped, and 1 running. */
  readonly isSwitch?: true;
  /** The runs that the plan adds and removes. A run that moves is in both lists. */
  readonly added: readonly Instant[];
  readonly removed: readonly Instant[];
  /** Why the runs could not be compared. */
  readonly notEvaluated: string | null;
  /** The sizes that the plan changes: those that an action sets, or those of the group or target itself. */
  readonly sizes: readonly { field: SizeField; from: number | null; to: number | null }[];
  /**
   * When the sizes of the group or target differ. `null` for a saved plan, which lacks the other actions,
   * and where the group or target is created or destroyed.
   */
  readonly bounds: readonly BoundsEffect[] | null;
  /** The first difference after the detailed days, within a year or up to the last date that the change names. */
  readonly laterAt: Instant | null;
  /** Where no run differs in the detailed days: the runs that differ in the week from the first differing run. */
  readonly laterRuns: Pick<Effect, 'added' | 'removed'> | null;
  /** The last run that differs, if it comes after the detailed days. The runs in `pausesAhead` do not count. */
  readonly lastRunAt: Instant | null;
  readonly pausesAhead: readonly PauseAhead[];
  /** The runs or their sizes go on differing, with no end date. */
  readonly isForGood: boolean;
  readonly lastingSizes: readonly LastingSize[];
  /** How the plan changes hours × minimum size, over the detailed days and over 366 days. `null` where the minimum is unknown. */
  readonly capacityHours: number | null;
  readonly capacityHoursInYear: number | null;
}
