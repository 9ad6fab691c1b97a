import type { Instant, SizeField } from './values.js';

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

/** What a plan's change to one action, group or target does in the next 14 days. */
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
}
