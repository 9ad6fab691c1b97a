import { formatPosition } from '../model/block.js';
import { unique } from '../model/collections.js';
import type { RuleId } from '../model/finding.js';
import { partsOf, type AnyPlan, type PendingEdit, type Step } from '../model/plan.js';
import { count } from '../model/text.js';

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

export const LEFT_TO_EDIT = 'Left for you to edit, before the next apply or update undoes it';

export function describePendingEdit({ source, address, argument, to, position }: PendingEdit): string {
  const edit = to === null ? `remove ${argument}` : `set ${argument} to ${JSON.stringify(to)}`;
  return `${position ? formatPosition(position) : source}: in ${address}, ${edit}`;
}

/** A migration holds back an action as a whole, though it may show that action's edits apart. */
export function heldBackText({ heldBack, pendingEdits }: AnyPlan): string {
  if (!pendingEdits) return count(heldBack.length, 'repair');
  return count(heldBack.filter(({ target }) => target === 'aws').length, 'action');
}
