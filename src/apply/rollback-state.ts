import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { groupBy, unique } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import type { Location } from '../model/location.js';
import type { AwsStep } from '../model/plan.js';
import type { StateEdit } from '../model/state.js';
import { readState } from '../state/read.js';
import type { LockedState } from '../stores/store.js';
import { writeAws } from './aws-write.js';
import type { Progress } from './journal/history.js';
import type { StateWrite } from './journal/records.js';
import { readLive } from './live-resource.js';
import { withLock } from './lock.js';
import type { Task } from './run.js';
import { byAddress, preparePatch, readRecovered, writeState, type Resources } from './state-write.js';
import { awsUndo, stateUndo } from './undo.js';

/** One reverse edit for each field: from what the last write left, to what the first one found. */
function netUndo(writes: readonly StateWrite[]): StateEdit[] {
  const byField = groupBy(
    writes.flatMap(({ undo }) => undo),
    ({ address, field }) => `${field} ${address}`,
  );
  return Array.from(byField.values(), ([first, ...later]) => ({
    ...first,
    from: (later.at(-1) ?? first).from,
  }));
}

/** Checks both halves of a resource, then undoes the one in AWS, and gives the edits that undo the other. */
async function undoResource(
  task: Task,
  state: Resources | null,
  undo: readonly StateEdit[],
  steps: readonly AwsStep[],
): Promise<StateEdit[]> {
  const edits = state ? stateUndo(state, undo) : [];
  const now = toInstant(Date.now());
  for (const step of steps.slice(1))
    awsUndo(step, (await readLive(task.run, step.address, step.ref)).values, now);
  for (const step of steps) {
    // The plan's guard on the moment is for the way there. A rollback is wanted now.
    await writeAws(task, step.type === 'put-action' ? { ...step, onlyWhenSafe: false } : step, (live) => {
      const { changes, notes } = awsUndo(step, live, now);
      task.notes.push(...notes.filter((note) => !task.notes.includes(note)));
      return changes;
    });
  }
  return edits;
}

async function undoAll(
  task: Task,
  { writes }: Progress,
  held: { location: Location; locked: LockedState } | null,
): Promise<void> {
  const stateWrites = writes.filter((write) => write.type === 'state-write');
  const snapshot = held && stateWrites.length > 0 ? (await readRecovered(task, held.locked)).snapshot : null;
  const state = snapshot && readState(snapshot.bytes);
  if (state && stateWrites.some(({ lineage }) => lineage !== state.lineage))
    throw new SchedfixError(
      'state-changed',
      `${task.source} is now another state than the run wrote to (its lineage differs), so it was left alone.`,
    );

  const undo = groupBy(netUndo(stateWrites), ({ address }) => address);
  const steps = groupBy(
    writes.flatMap((write) => (write.type === 'aws-write' ? [write.step] : [])).reverse(),
    ({ address }) => address,
  );
  const resources = state && byAddress(state);
  // A state that can no longer be patched must stop the rollback before AWS is touched.
  if (state?.readOnly) throw new SchedfixError(state.readOnly.code, state.readOnly.message);
  const edits: StateEdit[] = [];
  const failures: SchedfixError[] = [];
  for (const address of unique([...steps.keys(), ...undo.keys()]).sort()) {
    try {
      edits.push(...(await undoResource(task, resources, undo.get(address) ?? [], steps.get(address) ?? [])));
    } catch (error) {
      if (!(error instanceof SchedfixError)) throw error;
      failures.push(error);
    }
  }

  if (held && snapshot && edits.length > 0)
    await writeState(task, held.location, held.locked, preparePatch(snapshot, edits));
  const [first] = failures;
  if (first)
    throw new SchedfixError(first.code, unique(failures.map(({ message }) => message)).join(' '), {
      cause: first,
    });
}

/** Undoes what a run did to one state and its resources. A resource that is refused does not stop the others. */
export async function rollBackState(task: Task, progress: Progress): Promise<void> {
  // With --output, what was written is not what was read.
  const write = progress.writes.find((candidate) => candidate.type === 'state-write');
  const location = write?.location ?? progress.location;
  if (!location) return undoAll(task, progress, null);

  // A file that was only locked, or that --output was to make, holds nothing that AWS must be undone together with.
  const isGone = location.type === 'file' && !existsSync(resolve(task.run.env.cwd, location.path));
  if (isGone && !write?.backup) {
    task.notes.push(`${location.path} does not exist, so no state was rolled back.`);
    return undoAll(task, progress, null);
  }
  return withLock(task, location, (locked) => undoAll(task, progress, { location, locked }));
}
