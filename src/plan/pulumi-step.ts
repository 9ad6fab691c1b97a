import type { AwsStep, PatchStateStep, PulumiUpdateStep } from '../model/plan.js';
import type { PlanContext } from './choices.js';

/** A stack's repairs as one refresh, patch and targeted update. */
export function pulumiStep(
  patches: readonly PatchStateStep[],
  effects: readonly AwsStep[],
  { refreshOnly = false }: PlanContext,
): PulumiUpdateStep {
  return { type: 'pulumi-update', refreshOnly, patches, effects, notes: [] };
}
