// The outputs that a repair stores in a stack, and those that its rollback stores.
import { isIgnored } from '../../kinds/effective.js';
import { EDITABLE_FIELDS, isAction, isVolatile } from '../../kinds/index.js';
import { SchedfixError } from '../../model/errors.js';
import type { StateEdit } from '../../model/state.js';
import { touches, withChanges, type FieldValues, type FieldChange } from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';
import { storedIn, type Resources } from '../../steps/patch-state/stored.js';
import type { StackResource } from './resources.js';

/** The changes from one set of values to another. A field that `to` leaves out is no change. */
export function differences(from: FieldValues, to: FieldValues): FieldChange[] {
  return EDITABLE_FIELDS.flatMap((field) => {
    const [old = null, next] = [from[field], to[field]];
    return next === undefined || sameValue(field, old, next) ? [] : [{ field, from: old, to: next }];
  });
}

export function editsBetween(address: string, from: FieldValues, to: FieldValues): StateEdit[] {
  return differences(from, to).map((change) => ({ address, ...change }));
}

/** Whether AWS chooses the resource's start, which is then the next run of the recurrence that it has now. */
export function hasComputedStart(resource: StackResource): boolean {
  return omitsStart(resource) && !resource.staysPaused;
}

/** Whether the program gives no start, so that an update sends the start in the stack's outputs. */
export function omitsStart({ inStack }: StackResource): boolean {
  if (!isAction(inStack) || !isVolatile(inStack, 'startTime') || !inStack.stored?.schedule) return false;
  const declared = inStack.declared.startTime;
  return declared === undefined || declared === 'omitted' || isIgnored(inStack, 'startTime');
}

/** The outputs that make Pulumi see the fault, and send the right values. */
export function patchedOutputs(
  resource: StackResource,
  refreshed: Resources,
  willUpdate: boolean,
): FieldValues {
  const { address, inStack, live, patch } = resource;
  if (!refreshed.has(address))
    throw new SchedfixError(
      'live-changed',
      `Pulumi's refresh did not find ${address}, though schedfix does. Check the account and region that the stack's provider uses.`,
    );
  // A refresh never clears a time, so one that a failed update left unapplied is reset here.
  const unapplied = inStack.initErrors?.length ? differences(storedIn(refreshed, address), live) : [];
  const outputs = withChanges(storedIn(refreshed, address), [...unapplied, ...patch]);
  if (!omitsStart(resource) || (!willUpdate && touches(patch, 'startTime'))) return outputs;
  // The refresh copied the live start back. Sent with a new recurrence, it would be a run of its own.
  // A pause is kept, since an update without its start would lift it.
  return { ...outputs, startTime: resource.staysPaused ? live.startTime : null };
}

/** What a failed update stored and AWS never took, as the changes that lead to the live values. */
export function unappliedOutputs(resource: StackResource): FieldChange[] {
  const { inStack, live } = resource;
  if (!inStack.initErrors?.length) return [];
  return differences(inStack.stored ?? {}, live).filter(
    ({ field }) => field !== 'startTime' || !omitsStart(resource),
  );
}

/**
 * The outputs that a rollback restores. Values that a failed update stored but never applied are left out: once the error is
 * cleared, they would hide the difference from every later preview.
 */
export function outputsToRestore(resource: StackResource): FieldValues {
  return withChanges(resource.inStack.stored ?? {}, unappliedOutputs(resource));
}
