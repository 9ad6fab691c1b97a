import { isAction, isLive, startIsNextRun } from '../kinds/index.js';
import type { AwsStep, PutActionStep } from '../model/plan.js';
import type { ActionKind } from '../model/resource.js';
import type { Subject } from '../model/subject.js';
import type { ActionValues, FieldChange } from '../model/values.js';
import type { PlanContext } from './choices.js';
import { liveRef } from './live-ref.js';
import { mergeChanges, rulesAndNotes, touches, type Proposal } from './proposal.js';

function irreversibility(
  { kind }: Subject<ActionKind>,
  live: ActionValues,
  changes: readonly FieldChange[],
  context: PlanContext,
): string | undefined {
  if (!startIsNextRun(kind)) return undefined;
  const reasons = [
    live.startTime !== null && live.startTime <= context.now
      ? 'The live start moves to the next run, and AWS takes no start in the past.'
      : touches(changes, 'startTime') && 'The old start can be put back only until it has passed.',
    touches(changes, 'endTime') && 'AWS may keep an end that a later write leaves out.',
  ];
  return reasons.filter(Boolean).join(' ') || undefined;
}

/** All of one resource's AWS repairs as a single write. */
export function awsStep(
  subject: Subject,
  proposals: readonly Proposal[],
  context: PlanContext,
): AwsStep | null {
  const changes = mergeChanges(proposals.flatMap((proposal) => proposal.changes));
  const base = { address: subject.address, ...rulesAndNotes(proposals), changes };
  if (!isLive(subject) || subject.live.status !== 'found') return null;
  if (!isAction(subject))
    return { type: 'update-service', ...base, ref: liveRef(subject), before: subject.live.values };

  const before = subject.live.values;
  const step: PutActionStep = { type: 'put-action', ...base, ref: liveRef(subject), before };
  const irreversible = irreversibility(subject, before, changes, context);
  // An action that this write pauses has no run to skip or repeat.
  const pauses = changes.some(
    ({ field, to }) => field === 'startTime' && typeof to === 'string' && to > context.now,
  );
  const onlyWhenSafe = touches(changes, 'timeZone') && !pauses && !context.allow?.includes('lost-timezone');
  return { ...step, ...(onlyWhenSafe && { onlyWhenSafe }), ...(irreversible && { irreversible }) };
}
