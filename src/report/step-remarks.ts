import { unique } from '../model/collections.js';
import type { RuleId } from '../model/finding.js';
import { partsOf, type Step } from '../model/plan.js';

/** What a reviewer should know of a step, beside its diff. */
export interface StepRemarks {
  readonly rules: readonly RuleId[];
  /** Why AWS may not let a rollback undo it. */
  readonly risks: readonly string[];
  readonly notes: readonly string[];
}

export function riskOf(step: Step): string | undefined {
  return step.type === 'put-action' ? step.irreversible : undefined;
}

export function stepRemarks(step: Step): StepRemarks {
  const parts = partsOf(step);
  return {
    rules: unique(parts.flatMap((part) => (part.type === 'pulumi-update' ? [] : part.rules))),
    risks: unique(parts.flatMap((part) => riskOf(part) ?? [])),
    notes: unique(parts.flatMap(({ notes }) => notes)),
  };
}
