// Removing an action from its state, and its reverse, which only a rollback plans.
import { ACTION_KINDS } from '../../kinds/index.js';
import type { PutActionStep, RemoveResourceStep, RestoreResourceStep } from '../../model/plan.js';
import { attributeName } from '../../state/attributes.js';
import { diffValues, wholeChanges } from '../diff.js';
import type { StepSpec } from '../step.js';

export const removeResource: StepSpec<RemoveResourceStep> = {
  names: { verb: 'Remove from state', one: 'state removal', many: 'state removals' },
  schema: ({ z, common, liveValues, writeOf }) =>
    z.strictObject({
      type: z.literal('remove-resource'),
      ...common,
      kind: z.enum(ACTION_KINDS),
      before: liveValues,
      missing: writeOf<PutActionStep>('put-action').ref.optional(),
    }),
  diff: ({ kind, before }, tool) => [
    {
      title: 'Remove from state',
      lines: diffValues(
        before,
        wholeChanges(before, 'removed'),
        (field) => attributeName(tool, kind, field),
        kind,
      ),
    },
  ],
};

export const restoreResource: StepSpec<RestoreResourceStep> = {
  names: { verb: 'Restore to state', one: 'state restoration', many: 'state restorations' },
  schema: ({ z, common, liveValues, writeOf, backup }) =>
    z.strictObject({
      type: z.literal('restore-resource'),
      ...common,
      kind: z.enum(ACTION_KINDS),
      values: liveValues,
      backup,
      arnFrom: writeOf<PutActionStep>('put-action').ref.optional(),
    }),
  diff: ({ kind, values }, tool) => [
    {
      title: 'Restore to state',
      lines: diffValues(
        {},
        wholeChanges(values, 'restored'),
        (field) => attributeName(tool, kind, field),
        kind,
      ),
    },
  ],
};
