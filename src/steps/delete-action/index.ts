// Deleting an action from AWS, and its reverse, which only a rollback plans.
import type { ZodOptional, ZodType } from 'zod';
import { SchedfixError } from '../../model/errors.js';
import type { CreateActionStep, DeleteActionStep, PresenceStep, PutActionStep } from '../../model/plan.js';
import type { ActionValues, Field, FieldValues, Instant } from '../../model/values.js';
import { changedInAws } from '../changed.js';
import { awsDiff, wholeChanges } from '../diff.js';
import { firstDifference } from '../difference.js';
import { putAction } from '../put-action/index.js';
import type { SchemaParts } from '../schema-parts.js';
import type { StepSpec } from '../step.js';

interface DeletionParts {
  readonly shared: SchemaParts['common'] & {
    readonly ref: ZodType<PutActionStep['ref']>;
    readonly priorFaults: ZodOptional<ZodType<string[]>>;
    readonly beside: SchemaParts['beside'];
    readonly backup: ZodOptional<SchemaParts['backup']>;
  };
  readonly values: ZodType<ActionValues>;
}

function partsOf({ z, common, writeOf, beside, backup }: SchemaParts): DeletionParts {
  const { ref, before } = writeOf<PutActionStep>('put-action');
  return {
    shared: {
      ...common,
      ref,
      priorFaults: z.array(z.string()).optional(),
      beside,
      backup: backup.optional(),
    },
    values: before,
  };
}

export const deleteAction: StepSpec<DeleteActionStep> = {
  names: { verb: 'Delete from AWS', one: 'AWS deletion', many: 'AWS deletions' },
  schema(parts) {
    const [{ z }, { shared, values }] = [parts, partsOf(parts)];
    return z.strictObject({
      type: z.literal('delete-action'),
      ...shared,
      before: values,
      irreversible: z.string().optional(),
    });
  },
  diff: (step, _, names) => [
    awsDiff('Delete action in AWS', { ...step, changes: wholeChanges(step.before, 'removed') }, names),
  ],
};

export const createAction: StepSpec<CreateActionStep> = {
  names: { verb: 'Create in AWS', one: 'AWS creation', many: 'AWS creations' },
  schema(parts) {
    const [{ z }, { shared, values }] = [parts, partsOf(parts)];
    return z.strictObject({ type: z.literal('create-action'), ...shared, values });
  },
  diff: ({ ref, values }, _, names) => [
    awsDiff('Create action in AWS', { ref, before: {}, changes: wholeChanges(values, 'restored') }, names),
  ],
};

/** The values of the action that a step deletes or creates. */
export function valuesOf(step: PresenceStep): ActionValues {
  return step.type === 'delete-action' ? step.before : step.values;
}

/** The first field in which the live action differs from the step's. A start that AWS has advanced by itself does not count. */
export function differenceFrom(step: PresenceStep, live: FieldValues, now: Instant): Field | undefined {
  const values = valuesOf(step);
  const { before } = putAction.asOf(
    { ...step, type: 'put-action', before: values },
    { ...values, ...live },
    now,
  );
  return firstDifference(before, live);
}

/** `live` is `null` for an action that AWS does not have. */
export function statusInAws(
  step: PresenceStep,
  live: FieldValues | null,
  now: Instant,
): 'made' | 'unmade' | 'changed' {
  if (live && differenceFrom(step, live, now)) return 'changed';
  return (live === null) === (step.type === 'delete-action') ? 'made' : 'unmade';
}

export function reappeared(address: string, outcome: string): SchedfixError {
  return new SchedfixError(
    'live-changed',
    `AWS has an action with the name of ${address} again, so ${outcome}`,
  );
}

export const NOT_OVERWRITTEN = 'it was not rolled back. Delete or rename that action first.';

/** Whether the write is still to be made. Throws if AWS has another action under the step's name. */
export function isDue(step: PresenceStep, live: FieldValues | null, now: Instant): boolean {
  const field = live && differenceFrom(step, live, now);
  if (!field) return statusInAws(step, live, now) === 'unmade';
  if (step.type === 'create-action') throw reappeared(step.address, NOT_OVERWRITTEN);
  const before: FieldValues = step.before;
  throw changedInAws(step.address, field, live[field], before[field]);
}
