// What a migration's steps ask of an action. Each file beside this one is one operation.
import type { ActionKind } from '../../model/resource.js';
import type { ActionValues, Instant } from '../../model/values.js';

/** Why an action cannot be migrated as asked. */
export class Unmet extends Error {}

/** An action as the operations so far leave it. */
export interface Draft {
  /** What the Put sends. A start that AWS is to compute is `null`. */
  readonly values: ActionValues;
  /** An operation has set the start itself. */
  readonly namesStart: boolean;
  /** The end of a pause. Its first run is looked for last, when the expression and the zone are settled. */
  readonly pausedUntil: Instant | null;
  /** Each is worded last, from the final values: a later step may end, pause or retime the action. */
  readonly notes: readonly ((final: ActionValues) => string | null)[];
}

export interface OperationSpec<Arguments> {
  /** The fields that the operation speaks of. State, source and AWS must agree on them first. */
  fields(given: Arguments): readonly (keyof ActionValues)[];
  /** The fields whose result owes nothing to their values in `old`, and so cannot show what those were. */
  overwrites(given: Arguments, old: ActionValues): readonly (keyof ActionValues)[];
  /** Throws `Unmet` if it cannot be done. */
  apply(draft: Draft, given: Arguments, kind: ActionKind, now: Instant): Draft;
}
