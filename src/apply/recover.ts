// Clearing up after a write that an earlier process left unfinished, whichever run it belonged to.
import { overwrittenProblem, refreshProblem, tornProblem, unknownNote } from '../journal/advice.js';
import type { StateWrite } from '../journal/records.js';
import { conditionOf, mayBeTorn, stateKey, type UnfinishedWrite } from '../journal/unfinished.js';
import { SchedfixError, type Problem } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import type { Location } from '../model/location.js';
import { readState } from '../state/read.js';
import { holds } from '../steps/patch-state/stored.js';
import { openStore } from '../stores/open.js';
import { storeOf } from '../stores/registry.js';
import type { LockedState, Snapshot } from '../stores/store.js';
import type { Task } from './run.js';

function refusal({ code, message }: Problem): SchedfixError {
  return new SchedfixError(code, message);
}

async function mendIfTorn(
  task: Task,
  state: LockedState,
  unfinished: UnfinishedWrite<StateWrite>,
): Promise<void> {
  const { folder, options } = task.run;
  const condition = await conditionOf(folder, unfinished, (await state.read()).bytes);
  if (condition.is === 'overwritten') throw refusal(overwrittenProblem(unfinished, options));
  if (condition.is === 'unknown') task.notes.push(unknownNote(unfinished, options));
  if (condition.is !== 'torn') return;

  await state.replace(condition.backup);
  if (!(await state.read()).bytes.equals(condition.backup))
    throw new SchedfixError(
      'verification-failed',
      `${task.source} does not hold the bytes of its backup after being restored from it. Check the disk, and try again.`,
    );
  task.notes.push(
    `A write of the run ${unfinished.run} had been cut short, so the state was first restored from its backup.`,
  );
}

/** A tool's local backend may be the very file that a run left half written, and the tool would store the damage for good. */
async function checkNoFileTorn({ run }: Task, state: LockedState): Promise<void> {
  for (const unfinished of run.unfinished.filter(mayBeTorn)) {
    const file = openStore({ type: 'file', path: unfinished.key }, run.env.stores);
    const found = await file.read().catch(() => null);
    if (!found || (await conditionOf(run.folder, unfinished, found.bytes)).is !== 'torn') continue;
    if (readState((await state.read()).bytes).lineage === unfinished.write.lineage)
      throw refusal(tornProblem(unfinished, run.options));
  }
}

/** Mends a half-written file or a stale digest in a state that has just been locked. Throws if that cannot be done. */
export async function recover(task: Task, location: Location, state: LockedState): Promise<void> {
  const { run, source } = task;
  if (!storeOf(location).promises.verbatim) await checkNoFileTorn(task, state);
  const key = stateKey(location, run.env.cwd);
  for (const unfinished of run.unfinished.filter((one) => one.key === key)) {
    const { write, id } = unfinished;
    if (write.type === 'pulumi-write') {
      // An interrupted refresh overwrote the stack's inputs, and only the run that began it can restore them.
      if (unfinished.run === run.id) continue;
      throw refusal(refreshProblem(unfinished, run.options));
    }
    if (mayBeTorn(unfinished)) await mendIfTorn(task, state, unfinished);
    // Only a digest that our own write left behind is ours to mend.
    const isOurs = mayBeTorn(unfinished) || sha256((await state.read()).bytes) === write.afterHash;
    if (isOurs) await state.settle();
    await run.journal.record({ type: 'inspected', source, write: id });
  }
}

interface Resumed {
  readonly snapshot: Snapshot;
  readonly hash: string;
  /** A write that an earlier process of this run never confirmed did reach the store. */
  readonly landed: boolean;
}

export async function readRecovered(task: Task, state: LockedState): Promise<Resumed> {
  const snapshot = await state.read();
  const hash = sha256(snapshot.bytes);
  const write = task.run.progress.get(task.source)?.unfinished;
  // A put that timed out can land after it was inspected.
  if (hash === write?.afterHash) await state.settle();
  const landed = !!write && hash !== write.beforeHash && holds(snapshot.bytes, write);
  return { snapshot, hash, landed };
}
