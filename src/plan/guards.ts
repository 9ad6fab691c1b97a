// The guards of a step: which it gets, and whether they still hold.
import { startIsNextRun } from '../kinds/index.js';
import type { Problem } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import type {
  AnyPlan,
  AwsStep,
  Entry,
  Guard,
  PatchStateStep,
  PutActionStep,
  StateStep,
} from '../model/plan.js';
import type { Kind } from '../model/resource.js';
import { touches, type FieldChange, type FieldValues, type Instant } from '../model/values.js';
import { afterPut, nextOccurrence } from '../schedule/occurrences.js';
import { retimingRisk } from '../schedule/retiming.js';

function timesAhead(changes: readonly FieldChange[], now: Instant): Guard[] {
  return changes.flatMap(({ field, to }): Guard[] =>
    (field === 'startTime' || field === 'endTime') && typeof to === 'string' && to > now
      ? [{ type: 'time-ahead', field, at: to }]
      : [],
  );
}

/** The guards of a write to AWS. With `mayMoveRun`, the user has accepted a run that is skipped or repeated. */
export function writeGuards(
  kind: Kind,
  changes: readonly FieldChange[],
  now: Instant,
  mayMoveRun: boolean,
): Guard[] {
  const movesClock = touches(changes, 'timeZone', 'schedule');
  return [
    ...timesAhead(changes, now),
    ...(movesClock && !mayMoveRun ? [{ type: 'keeps-runs' } as const] : []),
    ...(startIsNextRun(kind) ? [{ type: 'run-before-end' } as const] : []),
  ];
}

/** A stored start that has passed fails the next apply. Any other stored time is only a record of what AWS has. */
export function patchGuards(kind: Kind, changes: readonly FieldChange[], now: Instant): Guard[] {
  return startIsNextRun(kind)
    ? timesAhead(
        changes.filter(({ field }) => field === 'startTime'),
        now,
      )
    : [];
}

function impliedGuards(step: AwsStep | PatchStateStep, plannedAt: Instant): Guard[] {
  if (step.type !== 'patch-state')
    return writeGuards(
      step.ref.kind,
      step.changes,
      plannedAt,
      !('onlyWhenSafe' in step && step.onlyWhenSafe),
    );
  // An end is cleared in state only so that the owner's tool sends it again.
  const resent = step.changes.filter(({ field, to }) => field === 'endTime' && to === null);
  return [
    ...patchGuards(step.kind, step.changes, plannedAt),
    ...timesAhead(
      resent.map((change) => ({ ...change, to: change.from })),
      plannedAt,
    ),
  ];
}

/** A plan's entries with a guard list on every step: its own, or in version 1 the one that it implies. */
export function guardedEntries({ entries, createdAt }: AnyPlan): Entry[] {
  const plannedAt = toInstant(Date.parse(createdAt));
  const guarded = <S extends AwsStep | PatchStateStep>(step: S): S => ({
    ...step,
    guards: step.guards ?? impliedGuards(step, plannedAt),
  });
  const guardedStep = (step: StateStep): StateStep =>
    step.type === 'pulumi-update'
      ? { ...step, patches: step.patches.map(guarded), effects: step.effects.map(guarded) }
      : guarded(step);
  return entries.map((entry) =>
    entry.type === 'state' ? { ...entry, steps: entry.steps.map(guardedStep) } : entry,
  );
}

function retimingProblem({ address, ref, before, changes }: PutActionStep, now: Instant): Problem | null {
  const risk = retimingRisk(ref.kind, before, changes, now);
  if (!risk) return null;
  const what = touches(changes, 'timeZone') ? 'zone' : 'expression';
  const way =
    risk.safeFrom === null ? 'No moment in the next two days is safe.' : `Try again from ${risk.safeFrom}.`;
  return {
    code: 'live-changed',
    message: `Changing the ${what} of ${address} now would ${risk.effect} a run. ${way}`,
  };
}

function lastRunProblem({ address, ref, before, changes }: PutActionStep, now: Instant): Problem | null {
  const sent = afterPut(ref.kind, before, changes, now);
  const start = sent.startTime ?? nextOccurrence(ref.kind, sent, now);
  if (start === null || sent.endTime === null || start < sent.endTime) return null;
  return {
    code: 'plan-expired',
    message: `No run of ${address} is left before its end at ${sent.endTime}, so AWS would refuse the write. Delete the schedule, or give it a later end.`,
  };
}

/** Why a step must not be carried out at `now`, if one of its guards fails. `live` is a fresher reading than its own. */
export function failedGuard(
  step: AwsStep | PatchStateStep,
  now: Instant,
  live: FieldValues = {},
): Problem | null {
  const { address, guards = [] } = step;
  for (const guard of guards) {
    if (guard.type === 'time-ahead') {
      if (guard.at > now) continue;
      const word = guard.field === 'endTime' ? 'end' : 'start';
      const message = `The ${word} that the plan gives ${address}, ${guard.at}, has passed since the plan was made. Plan again.`;
      return { code: 'plan-expired', message, address };
    }
    if (step.type !== 'put-action') continue;
    const put = { ...step, before: { ...step.before, ...live } };
    const problem = guard.type === 'run-before-end' ? lastRunProblem(put, now) : retimingProblem(put, now);
    if (problem) return { ...problem, address };
  }
  return null;
}
