import { awsErrorName } from '../aws/failures.js';
import { actionSpec, startIsNextRun } from '../kinds/index.js';
import { SchedfixError, toProblem } from '../model/errors.js';
import { MINUTE, toInstant, toMillis } from '../model/instant.js';
import type { AwsStep, PatchStateStep, PutActionStep } from '../model/plan.js';
import {
  withChanges,
  type ActionValues,
  type Field,
  type FieldChange,
  type FieldValues,
  type Instant,
} from '../model/values.js';
import { failedGuard } from '../plan/guards.js';
import { afterPut, isComputedStart, isOccurrence } from '../schedule/occurrences.js';
import { sameValue } from '../schedule/same-value.js';
import { aloneOnParent, changedInAws, readBack, readLive, showValue } from './live-resource.js';
import type { Task } from './run.js';

/** A run can be this late, and its start advances only once it has happened. */
const RUN_PENDING_FOR = 2 * MINUTE;

/** Putting the action again now would move its start past a run that has yet to happen. */
function checkNoRunPending(address: string, { startTime }: ActionValues, now: Instant): void {
  if (startTime === null || startTime > now || toMillis(now) - toMillis(startTime) > RUN_PENDING_FOR) return;
  throw new SchedfixError(
    'live-changed',
    `${address} is due to run right now, and a write could skip that run. Try again in two minutes.`,
  );
}

/** Everything that one write sends: the live values, with the changes. */
function putValues(
  step: AwsStep,
  live: FieldValues,
  changes: readonly FieldChange[],
  now: Instant,
): FieldValues {
  if (step.type !== 'put-action') return withChanges(live, changes);
  const action = { ...step.before, ...live };
  const values = afterPut(step.ref.kind, action, changes, now);
  // AWS may keep a zone that is left out, so one is removed by naming UTC.
  const removesZone = values.timeZone === null && action.timeZone !== null;
  return removesZone ? { ...values, timeZone: actionSpec(step.ref.kind).utc } : values;
}

function firstDifference(expected: FieldValues, actual: FieldValues): Field | undefined {
  return (Object.keys(expected) as Field[]).find((field) => {
    const value = expected[field];
    return value !== undefined && !sameValue(field, value, actual[field] ?? null);
  });
}

/** A group schedule's start that moves on to a later run is no change. */
function hasAdvanced({ ref, before }: PutActionStep, live: ActionValues): boolean {
  const { startTime } = live;
  if (!startIsNextRun(ref.kind) || startTime === null || startTime === before.startTime) return false;
  const now = toInstant(Date.now());
  const hasPassed = before.startTime !== null && before.startTime <= now;
  return (
    isComputedStart(ref.kind, live, now) || (hasPassed && isOccurrence(ref.kind, live, startTime) !== false)
  );
}

/** The changes of a step that AWS still lacks. Throws if AWS has neither the planned-against values nor the planned ones. */
export function pendingChanges(step: AwsStep, live: FieldValues): FieldChange[] {
  const advanced = step.type === 'put-action' && hasAdvanced(step, { ...step.before, ...live });
  // AWS has advanced the start by itself, so clearing it is needless. Setting a later one, as a pause does, is not.
  const changes = step.changes.flatMap((change): FieldChange[] => {
    if (!advanced || change.field !== 'startTime') return [change];
    return change.to !== null && String(change.to) > String(live.startTime)
      ? [{ ...change, from: live.startTime ?? null }]
      : [];
  });
  const made = changes.filter(({ field, to }) => sameValue(field, live[field] ?? null, to));
  const expected: FieldValues = {
    ...withChanges(step.before, made),
    ...(advanced && { startTime: undefined }),
  };
  const field = firstDifference(expected, live);
  if (field === undefined) return changes.filter((change) => !made.includes(change));
  throw changedInAws(step.address, field, live[field], expected[field]);
}

/** Throws if what made a step safe no longer holds. `live` and `changes` are as a fresh reading leaves them. */
export function checkGuards(
  step: AwsStep | PatchStateStep,
  live: FieldValues = {},
  changes = step.changes,
): void {
  if (changes.length === 0) return;
  const now = toInstant(Date.now());
  if (step.type === 'put-action' && startIsNextRun(step.ref.kind))
    checkNoRunPending(step.address, { ...step.before, ...live }, now);
  const problem = failedGuard({ ...step, changes }, now, live);
  if (problem) throw new SchedfixError(problem.code, problem.message);
}

interface Attempt {
  readonly before: FieldValues;
  readonly expected: FieldValues;
  readonly changes: readonly FieldChange[];
}

/** How `values` fall short of what a write should have left, in words. */
function mismatchOf({ expected, changes }: Attempt, values: FieldValues): string | undefined {
  const unmoved = changes.find(({ field, from }) => expected[field] === undefined && values[field] === from);
  const field = firstDifference(expected, values) ?? unmoved?.field;
  if (field === undefined) return undefined;
  const wanted = unmoved?.field === field ? 'the next run' : showValue(expected[field]);
  return `its ${field} is ${showValue(values[field])}, where it should be ${wanted}`;
}

async function verify(task: Task, step: AwsStep, attempt: Attempt): Promise<void> {
  const live = await readBack(task.run, step, (values) => mismatchOf(attempt, values) === undefined);
  const mismatch = mismatchOf(attempt, live);
  if (mismatch === undefined) return;
  throw new SchedfixError(
    'verification-failed',
    `AWS accepted the write to ${step.address}, but ${mismatch}. Correct it in AWS.`,
  );
}

/** A write whose answer was lost may have landed all the same, so only a reading tells what became of it. */
async function afterFailure(task: Task, step: AwsStep, attempt: Attempt, error: unknown): Promise<void> {
  const live = await readLive(task.run, step.address, step.ref).catch(() => undefined);
  if (live && mismatchOf(attempt, live.values) === undefined) return;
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
 * Reads the resource, writes the changes that `decide` draws from that reading, and reads it back.
 * Nothing else of ours writes to its group or target meanwhile.
 */
export function writeAws(
  task: Task,
  step: AwsStep,
  decide: (live: FieldValues) => readonly FieldChange[],
): Promise<void> {
  return aloneOnParent(task.run, step.ref, async () => {
    const live = await readLive(task.run, step.address, step.ref);
    const changes = decide(live.values);
    if (changes.length === 0) return;
    checkGuards(step, live.values, changes);
    // Guards protect a repair, and not its rollback, so the journal leaves them out.
    const asRead = { ...step, before: live.values, changes, guards: undefined } as AwsStep;
    await task.announce({ type: 'aws-write', source: task.source, step: asRead });
    const sent = putValues(step, live.values, changes, toInstant(Date.now()));
    const awsChoosesStart = startIsNextRun(step.ref.kind) && sent.startTime === null;
    const expected = awsChoosesStart ? { ...sent, startTime: undefined } : sent;
    const attempt = { before: live.values, expected, changes };
    await live.write(sent).then(
      () => verify(task, step, attempt),
      (error: unknown) => afterFailure(task, step, attempt, error),
    );
    task.changed('aws', step.address, changes);
  });
}
