import { unique } from '../model/collections.js';
import type { Repair, RuleId } from '../model/finding.js';
import type { HeldBack } from '../model/plan.js';
import type { Subject } from '../model/subject.js';
import type { Field, FieldChange } from '../model/values.js';

/** One repair of one finding, on its way into a plan. */
export interface Proposal extends Repair {
  readonly rule: RuleId;
  readonly subject: Subject;
}

/** Something that keeps a repair out of the plan, and the flag that lifts it, if one can. */
export interface Obstacle {
  readonly reason: string;
  readonly flag: string | null;
}

export interface Weighed {
  readonly proposal: Proposal;
  readonly obstacles: readonly Obstacle[];
}

export function holdBack(proposal: Proposal, obstacles: readonly Obstacle[]): HeldBack {
  const { rule, subject, summary, target, changes, notes = [] } = proposal;
  const flags = obstacles.map(({ flag }) => flag);
  return {
    rule,
    source: subject.source,
    address: subject.address,
    summary,
    target,
    changes,
    notes,
    reason: obstacles.map(({ reason }) => reason).join(' '),
    flag: flags.includes(null) ? null : unique(flags).join(' '),
  };
}

export function touches(changes: readonly FieldChange[], ...fields: Field[]): boolean {
  return changes.some(({ field }) => fields.includes(field));
}

/** One change for each field. The first to name a field wins. */
export function mergeChanges(changes: readonly FieldChange[]): FieldChange[] {
  return changes.filter(({ field }, index) => changes.findIndex((other) => other.field === field) === index);
}

export function rulesAndNotes(proposals: readonly Proposal[]): { rules: RuleId[]; notes: string[] } {
  return {
    rules: unique(proposals.map(({ rule }) => rule)),
    notes: unique(proposals.flatMap(({ notes = [] }) => notes)),
  };
}
