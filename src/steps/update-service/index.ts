import type { UpdateServiceStep } from '../../model/plan.js';
import { withChanges } from '../../model/values.js';
import { restored } from '../changed.js';
import { awsDiff } from '../diff.js';
import { AWS_WRITE, type AwsStepSpec } from '../step.js';

export const updateService: AwsStepSpec<UpdateServiceStep> = {
  names: AWS_WRITE,
  schema: ({ z, common, writeOf }) =>
    z.strictObject({
      type: z.literal('update-service'),
      ...common,
      ...writeOf<UpdateServiceStep>('update-service'),
    }),
  diff: (step, _, names) => [awsDiff('Update service in AWS', step, names)],
  asOf: (step) => step,
  whyNot: () => null,
  write: ({ before, changes }) => ({
    sent: withChanges(before, changes),
    expected: withChanges(before, changes),
  }),
  reverse: ({ address, changes }, live) => ({ changes: restored(address, changes, live), notes: [] }),
};
