// A source that lacks a migration's edits, told apart from one with a change of its own that is yet to be applied.
import { isVolatile } from '../kinds/index.js';
import type { Operation } from '../model/migration.js';
import type { Action } from '../model/subject.js';
import {
  ACTION_FIELDS,
  touches,
  type ActionValues,
  type FieldChange,
  type FieldValues,
  type Instant,
} from '../model/values.js';
import { owedChanges, sourceValue } from '../schedule/owed.js';
import { sameValue } from '../schedule/same-value.js';
import { endStateOf } from './end-state.js';
import { Unmet } from './operations/operation.js';

/** The changes that would give the source the live values. A start that has passed, or that AWS moves on, needs none. */
export function lackedBySource(action: Action, live: ActionValues, now: Instant): FieldChange[] {
  const isMoved =
    isVolatile(action, 'startTime') &&
    live.schedule !== null &&
    !touches(owedChanges(action, now), 'startTime');
  const isStartMoot = isMoved || (live.startTime !== null && live.startTime <= now);
  return ACTION_FIELDS.filter((field) => field !== 'startTime' || !isStartMoot).flatMap((field) => {
    const [from, to] = [sourceValue(action, field), live[field]];
    return from === undefined || sameValue(field, from, to) ? [] : { field, from, to };
  });
}

/** By the data folder where that has a write of the field. Otherwise the operations must lead from the source's values, `old`, to the live ones. */
export function isLeftByMigration(
  action: Action,
  old: ActionValues,
  lacking: readonly FieldChange[],
  operations: readonly Operation[],
  now: Instant,
): boolean {
  const owed = owedChanges(action, now);
  const unknown = lacking.filter(({ field }) => !touches(owed, field));
  if (unknown.length === 0) return true;
  const isKnownOtherwise = ({ field, to }: FieldChange): boolean =>
    action.written?.some((one) => !one.isRepair && one.field === field && sameValue(field, one.to, to)) ===
    true;
  // A write whose state was never patched is not among the owed ones, so its old value is compared here.
  const hadIt = ({ field, from }: FieldChange): boolean =>
    action.written?.some((one) => one.field === field && sameValue(field, one.from, from)) === true;
  if (unknown.some((change) => isKnownOtherwise(change) && !hadIt(change))) return false;
  try {
    const reached: FieldValues = endStateOf(action, old, operations, now).values;
    return unknown.every(({ field, to }) => sameValue(field, reached[field] ?? null, to));
  } catch (error) {
    if (error instanceof Unmet) return false;
    throw error;
  }
}
