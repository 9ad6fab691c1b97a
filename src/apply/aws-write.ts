import { awsErrorName } from '../aws/failures.js';
import type { LiveResource } from '../kinds/kind.js';
import { SchedfixError, toProblem } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import type { AwsStep } from '../model/plan.js';
import type { FieldChange, FieldValues } from '../model/values.js';
import { showValue } from '../steps/changed.js';
import { firstDifference } from '../steps/difference.js';
import { checkGuards } from '../steps/guards.js';
import { awsSpec } from '../steps/index.js';
import { pendingOf } from '../steps/pending.js';
import { aloneOnParent, readBack, readLive } from './live-resource.js';
import type { Task } from './run.js';

interface AwsAttempt {
  readonly before: FieldValues;
  readonly expected: FieldValues;
  readonly changes: readonly FieldChange[];
}

/** How `values` fall short of what a write should have left, in words. */
function mismatchOf({ expected, changes }: AwsAttempt, values: FieldValues): string | undefined {
  const unmoved = changes.find(({ field, from }) => expected[field] === undefined && values[field] === from);
  const field = firstDifference(expected, values) ?? unmoved?.field;
  if (field === undefined) return undefined;
  const wanted = unmoved?.field === field ? 'the next run' : showValue(expected[field]);
  return `its ${field} is ${showValue(values[field])}, where it should be ${wanted}`;
}

async function verified(task: Task, step: AwsStep, attempt: AwsAttempt): Promise<LiveResource<FieldValues>> {
  const live = await readBack(task.run, step, (values) => mismatchOf(attempt, values) === undefined);
  const mismatch = mismatchOf(attempt, live.values);
  if (mismatch === undefined) return live;
  throw new SchedfixError(
    'verification-failed',
    `AWS accepted the write to ${step.address}, but ${mismatch}. Correct it in AWS.`,
  );
}

/** A write whose answer was lost may have landed all the same, so only a reading tells what became of it. */
async function afterFailure(
  task: Task,
  step: AwsStep,
  attempt: AwsAttempt,
  error: unknown,
): Promise<LiveResource<FieldValues>> {
  const live = await readLive(task.run, step.address, step.ref).catch(() => undefined);
  if (live && mismatchOf(attempt, live.values) === undefined) return live;
  const { code, message } = toProblem(error);
  if (live && code !== 'aws-unreachable' && firstDifference(attempt.before, live.values) === undefined)
    await task.withdraw().catch(() => undefined);
  if (awsErrorName(error) !== 'AlreadyExists') throw error;
  throw new SchedfixError(
    code,
    `${message} Another action on the group of ${step.address} has the same next run, or is being written. Try again after that run, or move one of the two by a minute.`,
    { cause: error },
  );
}

/**
 * Reads the resource, writes what it lacks of the step, and reads it back.
 * Nothing else of ours writes to its group or target meanwhile.
 */
export function writeAws(task: Task, planned: AwsStep): Promise<void> {
  const { address, ref } = planned;
  return aloneOnParent(task.run, ref, async () => {
    const found = await readLive(task.run, address, ref);
    const step = pendingOf(planned, found.values, toInstant(Date.now()));
    if (step.changes.length === 0) return;
    checkGuards(step, toInstant(Date.now()));
    // Guards are not journalled: a rollback works out its own.
    await task.announce({ type: 'aws-write', source: task.source, step: { ...step, guards: undefined } });
    const { sent, expected } = awsSpec(step).write(step, toInstant(Date.now()));
    const attempt = { before: found.values, expected, changes: step.changes };
    const put = (): Promise<LiveResource<FieldValues>> =>
      found.write(sent).then(
        () => verified(task, step, attempt),
        (error: unknown) => afterFailure(task, step, attempt, error),
      );
    const { incarnation } = await put();
    task.changed('aws', address, step.changes);
    // A new ARN means that the Put re-created a deleted action, unless AWS changes the ARN on every Put. A second Put tells which.
    if (incarnation !== found.incarnation && incarnation === (await put()).incarnation)
      throw new SchedfixError(
        'verification-failed',
        `${address} was deleted from AWS just before the write, which created it again. If it should be gone, delete it there once more.`,
      );
  });
}
