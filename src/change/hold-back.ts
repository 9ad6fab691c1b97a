// The one way in which a change stays out of a plan.
import { unique } from '../model/collections.js';
import type { Repair, RuleId } from '../model/finding.js';
import type { HeldBack } from '../model/plan.js';
import type { Subject } from '../model/subject.js';

/** Something that keeps a change out of the plan, and the flag that lifts it, if one can. */
export interface Obstacle {
  readonly reason: string;
  readonly flag: string | null;
}

interface WantedChange extends Pick<Repair, 'summary' | 'target' | 'changes' | 'notes'> {
  readonly subject: Pick<Subject, 'source' | 'address' | 'varFile'>;
  readonly rule: RuleId | null;
  readonly obstacles: readonly Obstacle[];
}

/** If the inputs do not fit the state (`nameMismatch`), that is the only obstacle shown: the others were derived from wrong inputs. */
export function unlessMismatched(
  { nameMismatch }: Pick<Subject, 'nameMismatch'>,
  obstacles: readonly Obstacle[],
): readonly Obstacle[] {
  return nameMismatch === undefined ? obstacles : [{ reason: nameMismatch, flag: null }];
}

export function holdBack(wanted: WantedChange, obstacles = wanted.obstacles): HeldBack {
  const { rule, subject, summary, target, changes, notes = [] } = wanted;
  const flags = obstacles.map(({ flag }) => flag);
  return {
    rule: rule ?? 'migration',
    source: subject.source,
    address: subject.address,
    ...(subject.varFile !== undefined && { varFile: subject.varFile }),
    summary,
    target,
    changes,
    notes,
    reason: unique(obstacles.map(({ reason }) => reason)).join(' '),
    flag: flags.includes(null) ? null : unique(flags).join(' '),
  };
}

/**
 * Holds back changes that go into a plan together or not at all. Each gets its own reasons, or else names the change that
 * blocks it, and lists the flags that release the whole set. Empty if no change has an obstacle.
 */
export function holdTogether(together: readonly WantedChange[]): HeldBack[] {
  const culprit = together.find(({ obstacles }) => obstacles.length > 0)?.subject;
  if (!culprit) return [];
  const flags = unique(together.flatMap(({ obstacles }) => obstacles.map(({ flag }) => flag)));
  const waits = `It shares a group, a target or an edit with ${culprit.address} in ${culprit.source}, which is held back.`;
  return together.map((wanted) => {
    const reason = wanted.obstacles[0]?.reason ?? waits;
    return holdBack(wanted, [...flags.map((flag) => ({ reason, flag })), ...wanted.obstacles]);
  });
}
