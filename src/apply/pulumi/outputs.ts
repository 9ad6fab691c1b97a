// Which stored values change, on the way there and on the way back.
import { isIgnored } from '../../model/effective.js';
import { SchedfixError } from '../../model/errors.js';
import type { StateEdit } from '../../model/state.js';
import {
  ACTION_FIELDS,
  withChanges,
  type AnyValues,
  type Field,
  type FieldChange,
} from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';
import { storedIn, type Resources } from '../stored.js';
import type { Target } from './targets.js';

type Values = Partial<AnyValues>;

/** The fields that a repair can change, and so the ones that a rollback can restore. */
const FIELDS: readonly Field[] = [...ACTION_FIELDS, 'minimumPercent', 'maximumPercent'];

/** The changes from one set of values to another. A field that `to` leaves out is no change. */
export function differences(from: Values, to: Values): FieldChange[] {
  return FIELDS.flatMap((field) => {
    const [old = null, next] = [from[field], to[field]];
    return next === undefined || sameValue(field, old, next) ? [] : [{ field, from: old, to: next }];
  });
}

export function editsBetween(address: string, from: Values, to: Values): StateEdit[] {
  return differences(from, to).map((change) => ({ address, ...change }));
}

/** Whether AWS chooses the resource's start, which is then the next run of the recurrence that it has now. */
export function hasComputedStart({ resource }: Target): boolean {
  if (resource.kind !== 'group-schedule' || !resource.stored?.schedule) return false;
  const declared = resource.declared.startTime;
  return declared === undefined || declared === 'omitted' || isIgnored(resource, 'startTime');
}

/** The outputs that make Pulumi see the fault, and send the right values. */
export function patchedOutputs(target: Target, refreshed: Resources, willUpdate: boolean): Values {
  const { address, resource, live, patch } = target;
  if (!refreshed.has(address))
    throw new SchedfixError(
      'live-changed',
      `Pulumi's refresh did not find ${address}, though schedfix does. Check the account and region that the stack's provider uses.`,
    );
  // A refresh never clears a time, so one that a failed update left unapplied is reset here.
  const unapplied = resource.initErrors?.length ? differences(storedIn(refreshed, address), live) : [];
  const outputs = withChanges(storedIn(refreshed, address), [...unapplied, ...patch]);
  // The refresh copied the live start back. Sent with a new recurrence, it would be a run of its own.
  const keepsStart = !willUpdate && patch.some(({ field }) => field === 'startTime');
  return hasComputedStart(target) && !keepsStart ? { ...outputs, startTime: null } : outputs;
}

/**
 * The outputs that a rollback returns to. What a failed update stored without applying is not among them:
 * with the error cleared, it would hide the difference from every later preview.
 */
export function outputsToRestore(target: Target): Values {
  const { resource, live, patch } = target;
  const stored: Values = resource.stored ?? {};
  if (!resource.initErrors?.length) return stored;
  const isRepaired = ({ field }: FieldChange): boolean =>
    patch.some((change) => change.field === field) || (field === 'startTime' && hasComputedStart(target));
  return withChanges(
    stored,
    differences(stored, live).filter((change) => !isRepaired(change)),
  );
}
