import { liveRef, mergeChanges, mergeGuards, rulesAndNotes, type Intent } from '../change/intent.js';
import { memberName } from '../forecast/forecast.js';
import { isAction, isLive, standsAlone, windowOf } from '../kinds/index.js';
import { hasIdentity } from '../kinds/keys.js';
import { unique } from '../model/collections.js';
import type { AwsStep, PatchStateStep, PulumiUpdateStep, PutActionStep } from '../model/plan.js';
import type { Named, ActionKind } from '../model/resource.js';
import type { Action, Subject } from '../model/subject.js';
import type { PlanContext } from './context.js';

/** The EventBridge actions on the same group or target. AWS does not list them with it, so the step names them for the recheck. */
export function besideOf(action: Action, { forecastOf }: PlanContext): Pick<PutActionStep, 'beside'> {
  const own = memberName(action);
  // A member is one action in AWS, however many copies of a state manage it.
  const beside = forecastOf(action)
    .members.filter(({ kind, name }) => name !== own && standsAlone(kind))
    .flatMap(({ subjects }) => subjects.find(({ live }) => live.status === 'found') ?? [])
    .filter(hasIdentity)
    .map(({ kind, identity }) => ({ kind, identity }) as Named<ActionKind>);
  return beside.length > 0 ? { beside } : {};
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
  const step: PutActionStep = {
    type: 'put-action',
    ...base,
    ref: liveRef(subject),
    before,
    ...besideOf(subject, context),
  };
  const irreversible = windowOf(subject.kind).irreversibility(before, changes, context.now).join(' ');
  const priorFaults = unique(intents.flatMap((intent) => intent.priorFaults ?? []));
  const declaredAlready = intents.flatMap((intent) => intent.declaredAlready ?? []);
  return {
    ...step,
    ...(irreversible && { irreversible }),
    ...(priorFaults.length > 0 && { priorFaults }),
    ...(declaredAlready.length > 0 && { declaredAlready }),
  };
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
