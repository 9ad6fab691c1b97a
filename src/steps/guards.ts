// The guards of a step: which it gets, and whether they still hold.
import { guardsAgainst, withoutAllowed } from '../change/objection.js';
import { isActionKind, isVolatile, windowOf } from '../kinds/index.js';
import { SchedfixError, type Problem } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import type {
  Plan,
  AwsStep,
  Entry,
  Guard,
  PatchStateStep,
  PulumiUpdateStep,
  StateStep,
} from '../model/plan.js';
import type { Kind } from '../model/resource.js';
import { touches, type FieldChange, type Instant } from '../model/values.js';
import { awsSpec } from './index.js';

function timesAhead(changes: readonly FieldChange[], now: Instant): Guard[] {
  return changes.flatMap(({ field, to }): Guard[] =>
    (field === 'startTime' || field === 'endTime') && typeof to === 'string' && to > now
      ? [{ type: 'time-ahead', field, at: to }]
      : [],
  );
}

/** The guards of a write to AWS: one for each of `objections` that can arise, and one for each future time that it writes. */
export function writeGuards(
  kind: Kind,
  changes: readonly FieldChange[],
  now: Instant,
  objections: Parameters<typeof guardsAgainst>[0],
): Guard[] {
  if (!isActionKind(kind)) return [];
  const possible = objections.filter(
    (type) =>
      type !== 'skipped-run' || touches(changes, 'timeZone', 'schedule') || windowOf(kind).restartsRate,
  );
  return [...timesAhead(changes, now), ...guardsAgainst(possible), ...windowOf(kind).guards];
}

/** A stored start that has passed fails the next apply. Any other stored time is only a record of what AWS has. */
export function patchGuards(kind: Kind, changes: readonly FieldChange[], now: Instant): Guard[] {
  return timesAhead(
    changes.filter(({ field }) => isVolatile({ kind }, field)),
    now,
  );
}

type Guarded = Exclude<StateStep, PulumiUpdateStep>;

function impliedGuards(step: Guarded, plannedAt: Instant): Guard[] {
  if ('ref' in step)
    return writeGuards(
      step.ref.kind,
      step.changes,
      plannedAt,
      'onlyWhenSafe' in step && step.onlyWhenSafe ? ['skipped-run'] : [],
    );
  if (step.type !== 'patch-state') return [];
  // An end is cleared in state only so that the next apply resends it, so that end must still be in the future.
  const resent = step.changes.filter(({ field, to }) => field === 'endTime' && to === null);
  return [
    ...patchGuards(step.kind, step.changes, plannedAt),
    ...timesAhead(
      resent.map((change) => ({ ...change, to: change.from })),
      plannedAt,
    ),
  ];
}

/** A plan's entries with guards on every step, minus those that `allow` waives. A version 1 plan has none, so they are derived. */
export function guardedEntries({ entries, createdAt }: Plan, allow: readonly string[] = []): Entry[] {
  const plannedAt = toInstant(Date.parse(createdAt));
  const guarded = <S extends Guarded>(step: S): S => ({
    ...step,
    guards: withoutAllowed(step.guards ?? impliedGuards(step, plannedAt), allow),
  });
  const guardedStep = (step: StateStep): StateStep =>
    step.type === 'pulumi-update'
      ? { ...step, patches: step.patches.map(guarded), effects: step.effects.map(guarded) }
      : guarded(step);
  return entries.map((entry) =>
    entry.type === 'state' ? { ...entry, steps: entry.steps.map(guardedStep) } : entry,
  );
}

/** Why a step must not be carried out at `now`, judging by the step alone. `judgeEntries` checks it against the other actions. */
export function failedGuard(step: Guarded, now: Instant): Problem | null {
  const { address, changes, guards = [] } = step;
  if (changes.length === 0) return null;
  for (const guard of guards) {
    if (guard.type !== 'time-ahead' || guard.at > now) continue;
    const word = guard.field === 'endTime' ? 'end' : 'start';
    const message = `The ${word} that the plan gives ${address}, ${guard.at}, has passed since the plan was made. Plan again.`;
    return { code: 'plan-expired', message, address };
  }
  return step.type === 'put-action' || step.type === 'update-service'
    ? awsSpec(step).whyNot(step, now)
    : null;
}

export function checkGuards(step: AwsStep | PatchStateStep, now: Instant): void {
  const problem = failedGuard(step, now);
  if (problem) throw new SchedfixError(problem.code, problem.message);
}
