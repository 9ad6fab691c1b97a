import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { lastSettled, reverseEditsOf, stateWritesOf, type Progress } from '../journal/history.js';
import { startIsNextRun } from '../kinds/index.js';
import { groupBy, unique } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import { toInstant } from '../model/instant.js';
import type { Location } from '../model/location.js';
import type { AwsStep } from '../model/plan.js';
import type { StateEdit } from '../model/state.js';
import { touches, type Instant } from '../model/values.js';
import { readState } from '../state/read.js';
import type { LockedState, Snapshot } from '../stores/store.js';
import { writeAws } from './aws-write.js';
import { readLive } from './live-resource.js';
import { withLock } from './lock.js';
import { withTrueInputs } from './pulumi/journalling.js';
import { readRecovered } from './recover.js';
import type { Task } from './run.js';
import { preparePatch, writeState } from './state-write.js';
import { byAddress, type Resources } from './stored.js';
import { awsUndo, stateUndo } from './undo.js';

/** Checks that a resource can be undone in state and in AWS. Then undoes it in AWS, and gives the edits for the state. */
async function undoResource(
  task: Task,
  written: Written | null,
  undo: readonly StateEdit[],
  steps: readonly AwsStep[],
): Promise<StateEdit[]> {
  const now = toInstant(Date.now());
  const due = written ? stateUndo(written.resources, undo) : [];
  const kept = written && newerStart(written, undo, due, now);
  if (kept)
    task.notes.push(
      `${kept.address} keeps the start that a later update or refresh stored, since the old one has passed.`,
    );
  const edits = due.filter((edit) => edit !== kept);
  for (const step of steps.slice(1))
    awsUndo(step, (await readLive(task.run, step.address, step.ref)).values, now);
  for (const step of steps) {
    await writeAws(task, step, (live) => {
      const { changes, notes } = awsUndo(step, live, now);
      task.notes.push(...notes.filter((note) => !task.notes.includes(note)));
      return changes;
    });
  }
  return edits;
}

/** A locked state that the run wrote to. */
interface Written {
  readonly location: Location;
  readonly locked: LockedState;
  readonly snapshot: Snapshot;
  readonly resources: Resources;
  /** Something has written to the stack since the run's own Pulumi update. */
  readonly hasMovedOn: boolean;
}

/** The edit that would put a passed start over one that was stored since, and so make the next update fail. */
function newerStart(
  { resources, hasMovedOn }: Written,
  undo: readonly StateEdit[],
  due: readonly StateEdit[],
  now: Instant,
): StateEdit | undefined {
  const edit = due.find(({ field }) => field === 'startTime');
  const kind = edit && resources.get(edit.address)?.kind;
  if (!kind || !startIsNextRun(kind) || edit.from === null || edit.to === null || String(edit.to) > now)
    return undefined;
  const isOurs = undo.some(({ field, from }) => field === 'startTime' && from === edit.from);
  // If the expression or zone is undone too, the newer start cannot stay: it would fire once, off the old cron.
  return (hasMovedOn || !isOurs) && !touches(due, 'schedule', 'timeZone') ? edit : undefined;
}

/** A state that can no longer be patched must stop the rollback before AWS is touched. */
async function readWritten(
  task: Task,
  { writes }: Progress,
  location: Location,
  locked: LockedState,
): Promise<Written | null> {
  const lineages = stateWritesOf(writes).map(({ lineage }) => lineage);
  if (lineages.length === 0) return null;
  const { snapshot } = await readRecovered(task, locked);
  const state = readState(snapshot.bytes);
  if (lineages.some((lineage) => lineage !== state.lineage))
    throw new SchedfixError(
      'state-changed',
      `${task.source} is now another state than the run wrote to (its lineage differs), so it was left alone.`,
    );
  if (state.readOnly) throw new SchedfixError(state.readOnly.code, state.readOnly.message);
  await locked.checkDigest();
  // A data folder that is too small for the backup must show before AWS is written.
  await task.run.journal.backUpState(task.source, snapshot);
  const settled = lastSettled(writes);
  const hasMovedOn = settled?.type === 'pulumi-outcome' && settled.hash !== sha256(snapshot.bytes);
  return { location, locked, snapshot, resources: byAddress(state), hasMovedOn };
}

async function writeBack(
  task: Task,
  { writes }: Progress,
  { location, locked, snapshot }: Written,
  edits: readonly StateEdit[],
): Promise<void> {
  const bytes = await withTrueInputs(task, writes, snapshot.bytes);
  const hasLostInputs = !bytes.equals(snapshot.bytes);
  if (edits.length === 0 && !hasLostInputs) return;
  const patch = preparePatch({ bytes }, edits, sha256(snapshot.bytes));
  await writeState(task, location, locked, { ...patch, before: snapshot });
  if (hasLostInputs) task.notes.push("The inputs that Pulumi's refresh had overwritten were put back.");
}

async function undoAll(task: Task, progress: Progress, written: Written | null): Promise<void> {
  const undo = groupBy(reverseEditsOf(progress.writes), ({ address }) => address);
  const steps = groupBy(
    progress.writes.flatMap((write) => (write.type === 'aws-write' ? [write.step] : [])).reverse(),
    ({ address }) => address,
  );
  const edits: StateEdit[] = [];
  const failures: SchedfixError[] = [];
  // The last write is undone first, since each may have taken the start that the one before it had left.
  for (const address of unique([...steps.keys(), ...undo.keys()])) {
    try {
      edits.push(...(await undoResource(task, written, undo.get(address) ?? [], steps.get(address) ?? [])));
    } catch (error) {
      if (!(error instanceof SchedfixError)) throw error;
      failures.push(error);
    }
  }

  if (written) await writeBack(task, progress, written, edits);
  const [first] = failures;
  if (!first) return;
  const messages = unique(failures.map(({ message }) => message));
  throw new SchedfixError(first.code, messages.join(' '), { cause: first });
}

/** Undoes what a run did to one state and its resources. A resource that is refused does not stop the others. */
export async function rollBackState(
  task: Task,
  progress: Progress,
  location: Location | null,
): Promise<void> {
  if (!location) return undoAll(task, progress, null);

  // A missing file is no obstacle if the run only locked it, or if it is the new file of --output.
  const isGone = location.type === 'file' && !existsSync(resolve(task.run.env.cwd, location.path));
  if (isGone && !stateWritesOf(progress.writes)[0]?.backup) {
    task.notes.push(`${location.path} does not exist, so no state was rolled back.`);
    return undoAll(task, progress, null);
  }
  return withLock(task, location, async (locked) =>
    undoAll(task, progress, await readWritten(task, progress, location, locked)),
  );
}
