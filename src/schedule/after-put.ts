import type { ActionKind } from '../model/resource.js';
import { withChanges, type ActionValues, type FieldChange, type Instant } from '../model/values.js';
import { isComputedStart } from './occurrences.js';

/** A live action once a write has made `changes`. A start that AWS computed is not sent, so AWS computes it afresh. */
export function afterPut(
  kind: ActionKind,
  live: ActionValues,
  changes: readonly FieldChange[],
  now: Instant,
): ActionValues {
  return withChanges(isComputedStart(kind, live, now) ? { ...live, startTime: null } : live, changes);
}
