// The edits that a source lacks, after a migration has changed an action in AWS and in its state.
import { isIgnored, omittedSize } from '../kinds/effective.js';
import { isVolatile } from '../kinds/index.js';
import type { Declared } from '../model/resource.js';
import type { AppliedChange } from '../model/applied.js';
import { liveValues, type Action, type Subject } from '../model/subject.js';
import {
  ACTION_FIELDS,
  SIZE_FIELDS,
  type ActionField,
  type ActionValues,
  type FieldValues,
  type Instant,
  type Value,
} from '../model/values.js';
import { sameValue } from './same-value.js';

/** The value that the source gives a field. `undefined` where that is unknown, ignored, or left to AWS. */
export function sourceValue(action: Action, field: ActionField): Value | undefined {
  const declaration = action.declared[field];
  if (declaration === undefined || isIgnored(action, field)) return undefined;
  if (declaration !== 'omitted') return declaration.value;
  if (isVolatile(action, field)) return undefined;
  return SIZE_FIELDS.some((size) => size === field) ? omittedSize(action) : null;
}

/** A migration's change that the state and AWS still have. A start that has passed no longer holds any run back. */
function inForce(
  action: Action,
  stored: ActionValues | null,
  field: ActionField,
  now: Instant,
): AppliedChange | undefined {
  const change = action.written?.find((one) => one.field === field && !one.isRepair);
  if (!change || !stored || (field === 'startTime' && change.to !== null && String(change.to) <= now))
    return undefined;
  const copies = [stored, liveValues(action.live) ?? stored];
  return copies.every((copy) => sameValue(field, copy[field], change.to)) ? change : undefined;
}

/** What a Pulumi program declares now: the stack's inputs, except where a file that a migration edited gives another value. */
export function declaredInProgram(
  { declared, stored, planned }: Subject,
  written: readonly AppliedChange[],
): Declared<FieldValues> {
  const values: FieldValues = stored ?? {};
  const edited = ACTION_FIELDS.flatMap((field) => {
    const { inProgram, to = null } = written.find((one) => one.field === field && !one.isRepair) ?? {};
    // If the stack has since been updated to another value, that value wins over the file's.
    if (!inProgram || planned || !sameValue(field, values[field] ?? null, to)) return [];
    const { value } = inProgram;
    return [[field, value === null ? 'omitted' : { value: value === -1 ? null : value }] as const];
  });
  return edited.length > 0 ? { ...declared, ...Object.fromEntries(edited) } : declared;
}

/**
 * The migrated values that AWS and state have, where the source still has the old one. For an action
 * in a plan, `stored` is its state before the apply.
 */
export function owedChanges(action: Action, now: Instant, stored = action.stored): AppliedChange[] {
  return ACTION_FIELDS.flatMap((field) => {
    const change = inForce(action, stored, field, now);
    if (!change) return [];
    const isUnseen = action.declared[field] === undefined && !isIgnored(action, field) && !action.planned;
    const lacked = isUnseen ? action.written?.find((one) => one.field === field && one.lackedBy) : undefined;
    const stated = lacked ? lacked.from : sourceValue(action, field);
    // A plan shows what it sends even where the expression behind that is unknown.
    const isSent = stated === undefined && action.planned === 'update' && !isVolatile(action, field);
    const value = isSent ? (action.stored?.[field] ?? undefined) : stated;
    if (value === undefined || sameValue(field, value, change.to)) return [];
    const isOld = action.written?.some(
      (one) => one.field === field && !one.isRepair && sameValue(field, one.from, value),
    );
    return isOld ? { ...change, from: value, lackedBy: lacked?.lackedBy ?? change.inProgram?.file } : [];
  });
}

/** The migrated values whose edit was left to a person, where the source does not show whether that edit was made. */
export function unconfirmedChanges(action: Action, now: Instant): AppliedChange[] {
  if (!action.written) return [];
  return ACTION_FIELDS.filter((field) => action.declared[field] === undefined && !isIgnored(action, field))
    .flatMap((field) => inForce(action, action.stored, field, now) ?? [])
    .filter(({ isUnedited }) => isUnedited && !action.planned);
}
