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
  /** One of the two rests on something that AWS does not document. */
  readonly uncertain: boolean;
}

/** A size that no run changes again, where without the plan it would be another. */
export interface LastingSize {
  readonly field: SizeField;
  readonly from: Instant;
  readonly size: number;
}

/** The runs in one window, which a later run of a migration is to skip. */
export interface PauseAhead {
  readonly firstRun: Instant;
  readonly lastRun: Instant;
  readonly runs: number;
  /** The next run that takes place, if there is one. */
  readonly resumesAt: Instant | null;
}

/** What a plan's change to one action, group or target does: in detail for some days, by default 14, and in outline for a year. */
export interface Effect {
  readonly source: string;
  readonly address: string;
  /** The action's zone once the plan is applied. */
  readonly timeZone: string | null;
  /** The runs that appear and that disappear. One that moves is in both. */
  readonly added: readonly Instant[];
  readonly removed: readonly Instant[];
  /** Why the runs could not be compared. */
  readonly notEvaluated: string | null;
  /** What each run sets differently. */
  readonly sizes: readonly { field: SizeField; from: number | null; to: number | null }[];
  /** `null` for a saved plan, which lacks the other actions, and where the group or target is new or is destroyed. */
  readonly bounds: readonly BoundsEffect[] | null;
  /** The first difference beyond those days, within a year or up to the last date that the change names. */
  readonly laterAt: Instant | null;
  /** Where no run differs within those days: the runs that do in the week from the first that does. */
  readonly laterRuns: Pick<Effect, 'added' | 'removed'> | null;
  /** The last run that differs, if that is beyond those days. It leaves out `pausesAhead`. */
  readonly lastRunAt: Instant | null;
  readonly pausesAhead: readonly PauseAhead[];
  /** The runs or their sizes go on differing, with no date that ends that. */
  readonly isForGood: boolean;
  readonly lastingSizes: readonly LastingSize[];
  /** The change in hours times minimum size, over those days and over 366. `null` where the minimum is not known. */
  readonly capacityHours: number | null;
  readonly capacityHoursInYear: number | null;
}
