import { groupBy, unique } from '../model/collections.js';
import type { AwsStep, Step } from '../model/plan.js';
import { createAction, deleteAction } from './delete-action/index.js';
import { editBlock } from './edit-block/index.js';
import { editValue } from './edit-value/index.js';
import { patchStored } from './patch-state/index.js';
import { pulumiUpdate } from './pulumi-update/index.js';
import { putAction } from './put-action/index.js';
import { removeResource, restoreResource } from './remove-resource/index.js';
import type { AwsStepSpec, StepNames, StepSpec } from './step.js';
import { updateService } from './update-service/index.js';

/** Every type of step, from the farthest-reaching to the mildest. */
export const STEPS: { readonly [T in AwsStep['type']]: AwsStepSpec<StepOf<T>> } & {
  readonly [T in Step['type']]: StepSpec<StepOf<T>>;
} = {
  'delete-action': deleteAction,
  'create-action': createAction,
  'put-action': putAction,
  'update-service': updateService,
  'remove-resource': removeResource,
  'restore-resource': restoreResource,
  'patch-state': patchStored,
  'pulumi-update': pulumiUpdate,
  'edit-block': editBlock,
  'edit-value': editValue,
};

type StepOf<T> = Extract<Step, { type: T }>;

export function stepSpec({ type }: Step): StepSpec<Step> {
  return STEPS[type];
}

export function awsSpec({ type }: AwsStep): AwsStepSpec<AwsStep> {
  return STEPS[type];
}

/** How many steps there are under each name, such as 2 "AWS writes". */
export function tally(steps: readonly Step[]): (StepNames & { readonly amount: number })[] {
  const byNames = groupBy(steps, (step) => stepSpec(step).names);
  return unique(Object.values(STEPS).map(({ names }) => names)).flatMap((names) => {
    const amount = byNames.get(names)?.length;
    return amount ? { ...names, amount } : [];
  });
}
