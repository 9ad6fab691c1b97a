// What an update must do in AWS, and whether it did.
import { isAction, liveSpec, startIsNextRun } from '../../kinds/index.js';
import type { AwsStep } from '../../model/plan.js';
import type { ActionValues, FieldValues, Field, FieldChange } from '../../model/values.js';
import { isOccurrence } from '../../schedule/occurrences.js';
import { sameValue } from '../../schedule/same-value.js';
import { checkGuards } from '../aws-write.js';
import { changedInAws, readBack, readLive, showValue } from '../live-resource.js';
import type { Task } from '../run.js';
import type { PreviewStep } from './automation.js';
import { differences, hasComputedStart } from './outputs.js';
import { deployedValues } from './preview.js';
import type { Target } from './targets.js';

/** One resource's update, as it was previewed. */
export interface Update {
  readonly target: Target;
  readonly preview: PreviewStep;
  /** What AWS must then hold. A field is `undefined` where its value is secret, unknown or for AWS to choose. */
  readonly expected: FieldValues;
}

export function toUpdate(target: Target, preview: PreviewStep): Update {
  const deployed = Object.fromEntries(deployedValues(target.ref.kind, preview));
  const isChosenByAws = hasComputedStart(target) && !preview.differing.includes('startTime');
  const expected = { ...target.live, ...deployed, ...(isChosenByAws && { startTime: undefined }) };
  return { target, preview, expected };
}

/** The update as a write that a rollback can turn round. */
export function toAwsStep({ target }: Update, changes: readonly FieldChange[]): AwsStep {
  const { address, ref, live, effect } = target;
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

export function expectedChanges({ target, expected }: Update): FieldChange[] {
  const moved = target.effect?.changes.filter(
    ({ field, to }) => to === null && expected[field] === undefined,
  );
  return [...differences(target.live, expected), ...(moved ?? [])];
}

/** The user may have taken a long time over the preview. */
export async function checkStillAsPreviewed(task: Task, update: Update): Promise<void> {
  const { address, ref, live } = update.target;
  const { values } = await readLive(task.run, address, ref);
  const [change] = differences(live, values).filter(
    ({ field }) => field !== 'startTime' || !startIsNextRun(ref.kind),
  );
  if (change) throw changedInAws(address, change.field, change.to, change.from, 'preview');
  const changes = expectedChanges(update);
  checkGuards({ ...toAwsStep(update, changes), guards: update.target.effect?.guards }, values);
}

function mismatch({ target, preview, expected }: Update, live: FieldValues): string | undefined {
  const [wrong] = differences(live, expected);
  if (wrong) return `its ${wrong.field} is ${showValue(wrong.from)}, not ${showValue(wrong.to)}`;
  const { startTime = null } = live;
  if (!isAction(target.ref) || !hasComputedStart(target) || startTime === null) return undefined;
  // A start that the program has only now declared was compared above, or cannot be known.
  if (preview.differing.includes('startTime') || expected.schedule === undefined) return undefined;
  const isStuck = target.effect?.changes.some(
    ({ field, from }) => field === 'startTime' && from === startTime,
  );
  const isOffCron = isOccurrence(target.ref.kind, live as ActionValues, startTime) === false;
  return isStuck || isOffCron ? `its startTime is ${startTime}, not the next run` : undefined;
}

/** Reads an updated resource back, and journals whatever else the provider changed. Says what is wrong, if anything. */
export async function verifyUpdate(task: Task, update: Update): Promise<string | undefined> {
  const { target, expected } = update;
  const live = await readBack(task.run, target, (values) => mismatch(update, values) === undefined);
  const announced = expectedChanges(update);
  const isKnown = (field: Field): boolean => expected[field] !== undefined;
  const made = differences(target.live, live).filter(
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
  task.changed('aws', target.address, made);

  const problem = mismatch(update, live);
  return problem && `Pulumi updated ${target.address}, but in AWS ${problem}.`;
}
