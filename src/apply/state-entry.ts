import { resolve } from 'node:path';
import { startIsNextRun } from '../kinds/index.js';
import { SchedfixError } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import type { AwsStep, PatchStateStep, StateEntry } from '../model/plan.js';
import type { StateEdit } from '../model/state.js';
import { sameValue } from '../schedule/same-value.js';
import { openStore } from '../stores/open.js';
import type { Snapshot } from '../stores/store.js';
import { checkGuards, pendingChanges, writeAws } from './aws-write.js';
import { changedInAws, readEach, readLive } from './live-resource.js';
import { withLock } from './lock.js';
import { notesOnExport, notesOnStarts } from './pulumi/afterwards.js';
import { readRecovered } from './recover.js';
import type { Task } from './run.js';
import { backUp, preparePatch, reportPatch, writeState, type Patch } from './state-write.js';
import { checkWritable, readPresent, writeFileSafely } from './write-file.js';

function editsOf(steps: readonly PatchStateStep[]): StateEdit[] {
  return steps.flatMap(({ address, changes }) => changes.map((change) => ({ address, ...change })));
}

export function checkUnchanged({ source, hash: planned }: StateEntry, hash: string): void {
  if (hash === planned) return;
  throw new SchedfixError(
    'state-changed',
    `${source} has changed since the plan was made (its hash is ${hash.slice(0, 12)}, not ${planned.slice(0, 12)}). Plan its repair again.`,
  );
}

export async function checkCopiedValues(
  { run }: Task,
  { address, copiedFrom, changes }: PatchStateStep,
  restored: readonly AwsStep[],
): Promise<void> {
  if (!copiedFrom) return;
  const { values } = await readLive(run, address, copiedFrom);
  const written = restored
    .filter((step) => step.address === address)
    .flatMap((step) => step.changes.map(({ field }) => field));
  const isCopied = ({ field, to }: PatchStateStep['changes'][number]): boolean =>
    to !== null && !written.includes(field) && (field !== 'startTime' || !startIsNextRun(copiedFrom.kind));
  const stale = changes
    .filter(isCopied)
    .find(({ field, to }) => !sameValue(field, values[field] ?? null, to));
  if (stale) throw changedInAws(address, stale.field, values[stale.field], stale.to);
}

/** `--output` overwrites nothing: the file may be a state in use, or the only copy of one. Gives whether it has the patch already. */
async function checkOutput({ run }: Task, output: string, { before, bytes }: Patch): Promise<boolean> {
  if (before.encrypted)
    throw new SchedfixError(
      'usage',
      'This state is encrypted, and --output would write it in plain text. Repair it in place.',
    );
  const present = await readPresent(output, resolve(run.env.cwd, output));
  if (present.length > 0 && !present.equals(bytes))
    throw new SchedfixError(
      'usage',
      `${output} exists, and --output overwrites nothing. Remove it, or name another file.`,
    );
  if (present.length === 0) await checkWritable(output, resolve(run.env.cwd, output));
  return present.length > 0;
}

async function writeOutput(task: Task, output: string, patch: Patch): Promise<void> {
  const { source, run } = task;
  if (!(await checkOutput(task, output, patch))) {
    // The source stays as it is, and is its own backup.
    await task.announce({ ...patch.record, source, location: { type: 'file', path: output }, backup: null });
    await writeFileSafely(output, resolve(run.env.cwd, output), patch.bytes, 0o600);
    reportPatch(task, patch);
  }
  task.notes.push(
    `The patched state is in ${output}.`,
    ...notesOnExport({ type: 'file', path: output }, patch.before.bytes),
  );
}

interface Destination {
  check(patch: Patch): Promise<unknown>;
  write(patch: Patch): Promise<void>;
}

/** Checks every precondition of an entry before its first write. State goes last, so a patched state means that all is done. */
async function carryOut(
  task: Task,
  entry: StateEntry,
  snapshot: Snapshot,
  destination: Destination,
): Promise<void> {
  const writes = entry.steps.filter((step) => step.type === 'put-action' || step.type === 'update-service');
  const patches = entry.steps.filter((step) => step.type === 'patch-state');
  const patch = preparePatch(snapshot, editsOf(patches), entry.hash);
  await destination.check(patch);
  for (const step of patches) {
    checkGuards(step);
    await checkCopiedValues(task, step, writes);
  }
  // The first write is left out, since `writeAws` makes the same checks just before it.
  for (const [step, values] of await readEach(task.run, writes.slice(1)))
    checkGuards(step, values, pendingChanges(step, values));

  for (const step of writes) await writeAws(task, step, (live) => pendingChanges(step, live));
  await destination.write(patch);
  task.notes.push(...notesOnStarts(entry));
}

export async function applyStateEntry(task: Task, entry: StateEntry): Promise<void> {
  const { location, output } = entry;
  if (output !== undefined) {
    const snapshot = await openStore(location, task.run.env.stores).read();
    checkUnchanged(entry, sha256(snapshot.bytes));
    return carryOut(task, entry, snapshot, {
      check: (patch) => checkOutput(task, output, patch),
      write: (patch) => writeOutput(task, output, patch),
    });
  }

  return withLock(task, location, async (state) => {
    const { snapshot, hash, landed } = await readRecovered(task, state);
    if (landed && task.run.progress.get(task.source)?.status !== 'rolling-back') return;
    checkUnchanged(entry, hash);
    await carryOut(task, entry, snapshot, {
      check: async (patch) => {
        await state.checkDigest();
        // A data folder that is too small for the backup must show before AWS is written.
        if (patch.record.edits.length > 0) await backUp(task, patch);
      },
      write: async (patch) => {
        if (patch.record.edits.length > 0) await writeState(task, location, state, patch);
      },
    });
  });
}
