import { isAction, isLive, startIsNextRun } from '../kinds/index.js';
import type { AwsStep, PatchStateStep, PulumiUpdateStep, PutActionStep } from '../model/plan.js';
import type { ActionKind } from '../model/resource.js';
import type { Subject } from '../model/subject.js';
import type { ActionValues, FieldChange } from '../model/values.js';
import {
  liveRef,
  mergeChanges,
  mergeGuards,
  rulesAndNotes,
  type Intent,
  type PlanContext,
} from './intent.js';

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
      : changes.some(({ field, to }) => field === 'startTime' && to === null) &&
        'The old start can be put back only until it has passed.',
    changes.some(({ field, from }) => field === 'endTime' && from === null) &&
      'AWS may keep an end that a later write leaves out.',
  ];
  return reasons.filter(Boolean).join(' ') || undefined;
}

/** All of one resource's AWS repairs as a single write. */
export function awsStep(subject: Subject, intents: readonly Intent[], context: PlanContext): AwsStep | null {
  const changes = mergeChanges(intents.flatMap((intent) => intent.changes));
  const guards = mergeGuards(intents.flatMap((intent) => intent.guards));
  const base = { address: subject.address, ...rulesAndNotes(intents), changes, guards };
  if (!isLive(subject) || subject.live.status !== 'found') return null;
  if (!isAction(subject))
    return { type: 'update-service', ...base, ref: liveRef(subject), before: subject.live.values };

  const before = subject.live.values;
  const step: PutActionStep = { type: 'put-action', ...base, ref: liveRef(subject), before };
  const irreversible = irreversibility(subject, before, changes, context);
  // The key of version 1, which programs may read.
  const onlyWhenSafe = guards.some(({ type }) => type === 'keeps-runs');
  return { ...step, ...(onlyWhenSafe && { onlyWhenSafe }), ...(irreversible && { irreversible }) };
}

function notesOn(effects: readonly AwsStep[], refreshOnly: boolean): string[] {
  const movesStart = effects.some(({ changes }) =>
    changes.some(({ field, to }) => field === 'startTime' && to === null),
  );
  if (refreshOnly) {
    return [
      'This stops after the refresh and the patch, and deploys nothing.',
      ...(effects.length > 0 ? ['The changes in AWS wait for your next update of these resources.'] : []),
      ...(movesStart ? ['A start in AWS moves only when that update has something else to change.'] : []),
    ];
  }
  return [
    "The update also deploys your program's pending edits to these resources. They are not shown here: " +
      'a preview before the patch compares with the wrong outputs, so it shows neither the repair nor what ' +
      'the refresh will find. The real preview is shown before anything is deployed.',
    ...(movesStart ? ['Where Pulumi has nothing to update, schedfix moves the start in AWS itself.'] : []),
  ];
}

/** A stack's repairs as one refresh, patch and targeted update. */
export function pulumiStep(
  patches: readonly PatchStateStep[],
  effects: readonly AwsStep[],
  { refreshOnly = false }: PlanContext,
): PulumiUpdateStep {
  return { type: 'pulumi-update', refreshOnly, patches, effects, notes: notesOn(effects, refreshOnly) };
}
