// What an update must do in AWS, and whether it did.
import { isAction, isVolatile, liveSpec } from '../../kinds/index.js';
import { toInstant } from '../../model/instant.js';
import type { AwsStep } from '../../model/plan.js';
import {
  concealed,
  type ActionValues,
  type Field,
  type FieldChange,
  type FieldValues,
} from '../../model/values.js';
import { isOccurrence } from '../../schedule/occurrences.js';
import { sameValue } from '../../schedule/same-value.js';
import { changedInAws, showValue } from '../../steps/changed.js';
import { checkGuards } from '../../steps/guards.js';
import { readBack, readLive } from '../live-resource.js';
import type { Task } from '../run.js';
import type { ResourceOp } from './automation.js';
import { differences, hasComputedStart } from './outputs.js';
import { deployedValues } from './preview.js';
import type { StackResource } from './resources.js';

/** One resource's update, as it was previewed. */
export interface PreviewedUpdate {
  readonly resource: StackResource;
  readonly preview: ResourceOp;
  /** What AWS must then hold. A field is `undefined` where its value is secret, unknown or for AWS to choose. */
  readonly expected: FieldValues;
}

export function toUpdate(resource: StackResource, preview: ResourceOp): PreviewedUpdate {
  const deployed = Object.fromEntries(deployedValues(resource.ref.kind, preview));
  const isChosenByAws = hasComputedStart(resource) && !preview.differing.includes('startTime');
  const expected = { ...resource.live, ...deployed, ...(isChosenByAws && { startTime: undefined }) };
  return { resource, preview, expected: concealed(expected, resource.inStack.secret) };
}

/** The update as an AWS step, which a rollback can reverse. */
export function toAwsStep({ resource }: PreviewedUpdate, changes: readonly FieldChange[]): AwsStep {
  const { address, ref, live, effect } = resource;
  const type = liveSpec(ref.kind).step;
  return {
    rules: [],
    notes: [],
    ...effect,
    type,
    address,
    ref,
    before: live,
    changes,
    guards: undefined,
  } as AwsStep;
}

export function expectedChanges({ resource, expected }: PreviewedUpdate): FieldChange[] {
  const moved = resource.effect?.changes.filter(
    ({ field, to }) => to === null && expected[field] === undefined,
  );
  return [...differences(resource.live, expected), ...(moved ?? [])];
}

/** Reads AWS again, since it may have changed while the user was reading the preview. */
export async function checkStillAsPreviewed(task: Task, update: PreviewedUpdate): Promise<void> {
  const { address, ref, live } = update.resource;
  const { values } = await readLive(task.run, address, ref);
  const [change] = differences(live, values).filter(({ field }) => !isVolatile(ref, field));
  if (change) throw changedInAws(address, change.field, change.to, change.from, 'preview');
  const changes = expectedChanges(update);
  const { guards } = update.resource.effect ?? {};
  checkGuards({ ...toAwsStep(update, changes), before: values, guards } as AwsStep, toInstant(Date.now()));
}

function mismatch({ resource, preview, expected }: PreviewedUpdate, live: FieldValues): string | undefined {
  const [wrong] = differences(live, expected);
  if (wrong) return `its ${wrong.field} is ${showValue(wrong.from)}, not ${showValue(wrong.to)}`;
  const { startTime = null } = live;
  if (!isAction(resource.ref) || !hasComputedStart(resource) || startTime === null) return undefined;
  // A start that the program has only now declared was compared above, or cannot be known.
  if (preview.differing.includes('startTime') || expected.schedule === undefined) return undefined;
  const isStuck = resource.effect?.changes.some(
    ({ field, from }) => field === 'startTime' && from === startTime,
  );
  const isOffCron = isOccurrence(resource.ref.kind, live as ActionValues, startTime) === false;
  return isStuck || isOffCron ? `its startTime is ${startTime}, not the next run` : undefined;
}

/** Reads an updated resource back, and journals whatever else the provider changed. Says what is wrong, if anything. */
export async function verifyUpdate(task: Task, update: PreviewedUpdate): Promise<string | undefined> {
  const { resource, expected } = update;
  const { values: live } = await readBack(
    task.run,
    resource,
    (values) => mismatch(update, values) === undefined,
  );
  const announced = expectedChanges(update);
  const isKnown = (field: Field): boolean => expected[field] !== undefined;
  const made = differences(resource.live, live).filter(
    ({ field }) => isKnown(field) || announced.some((change) => change.field === field),
  );
  const unforeseen = made.filter(
    ({ field, to }) => isKnown(field) && !sameValue(field, expected[field] ?? null, to),
  );
  if (unforeseen.length > 0)
    await task.run.journal.record({
      type: 'aws-write',
      source: task.source,
      step: toAwsStep(update, unforeseen),
    });
  task.changed('aws', resource.address, made);

  const problem = mismatch(update, live);
  return problem && `Pulumi updated ${resource.address}, but in AWS ${problem}.`;
}
