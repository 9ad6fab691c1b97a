import type { ZodType } from 'zod';
import type { AwsStep, PatchStateStep, PulumiUpdateStep } from '../../model/plan.js';
import { awsDiff } from '../diff.js';
import { patchDiff, patchStored } from '../patch-state/index.js';
import { putAction } from '../put-action/index.js';
import type { StepSpec } from '../step.js';
import { updateService } from '../update-service/index.js';

export const pulumiUpdate: StepSpec<PulumiUpdateStep> = {
  names: { verb: 'Run Pulumi', one: 'Pulumi run', many: 'Pulumi runs' },
  schema: (parts) => {
    const { z } = parts;
    return z.strictObject({
      type: z.literal('pulumi-update'),
      refreshOnly: z.boolean(),
      patches: z.array(patchStored.schema(parts) as ZodType<PatchStateStep>),
      effects: z.array(
        z.discriminatedUnion('type', [
          putAction.schema(parts),
          updateService.schema(parts),
        ]) as ZodType<AwsStep>,
      ),
      notes: z.array(z.string()),
    });
  },
  diff: ({ patches, effects }, tool, names) => [
    ...patches.map((patch) => patchDiff(`Refresh, then patch ${patch.address}`, patch, tool)),
    ...effects.map((effect) => awsDiff('Update through Pulumi', effect, names)),
  ],
};
