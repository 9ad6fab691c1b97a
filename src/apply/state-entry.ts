import { resolve } from 'node:path';
import { readExcerpts } from '../journal/excerpts.js';
import { SchedfixError, toProblem } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import { toInstant } from '../model/instant.js';
import {
  awsStepsOf,
  isPresenceStep,
  type ConfirmUpdate,
  type StateEntry,
  type StateStep,
} from '../model/plan.js';
import type { Wanted } from '../model/proof.js';
import { withArn, type Excerpt, type Rewrite } from '../state/excerpts.js';
import { checkUnchanged } from '../steps/changed.js';
import { checkGuards } from '../steps/guards.js';
import { editsOf } from '../steps/patch-state/index.js';
import { reportedChanges } from '../steps/reported.js';
import { openStore } from '../stores/open.js';
import { SMALL_STATE_BYTES } from '../stores/bytes.js';
import { storeOf } from '../stores/registry.js';
import type { LockedState } from '../stores/store.js';
import { writePresence } from './aws-presence.js';
import { writeAws } from './aws-write.js';
import { actionApi } from './live-resource.js';
import { withLock } from './lock.js';
import { notesOnExport, notesOnStarts } from './pulumi/afterwards.js';
import { withEditedInputs } from './pulumi/exported-stack.js';
import { withTrueInputs } from './pulumi/journalling.js';
import { readRecovered } from './recover.js';
import type { Task, UseEntry } from './run.js';
import { backUp, keepExcerpts, preparePatch, reportPatch, writeState, type Patch } from './state-write.js';
import { checkWritable, readPresent, writeFileSafely } from './write-file.js';

/** What the steps do to their state. A restored resource gets the ARN that its action has in AWS now. */
async function rewriteOf({ run }: Task, steps: readonly StateStep[]): Promise<Required<Rewrite>> {
  const restorations = steps.filter((step) => step.type === 'restore-resource');
  const kept = restorations[0] ? await readExcerpts(run.folder, run.id, restorations[0].backup) : [];
  const restored: Excerpt[] = [];
  for (const { address, arnFrom } of restorations) {
    const live = arnFrom && (await (await actionApi(run, arnFrom)).readOne(arnFrom.identity));
    for (const excerpt of kept.filter((one) => one.address === address))
      restored.push(live?.arn ? withArn(excerpt, live.arn) : excerpt);
  }
  const removed = steps.flatMap((step) => (step.type === 'remove-resource' ? step.address : []));
  return { edits: editsOf(steps), removed, restored };
}

function reportWhole({ source, changes }: Task, steps: readonly StateStep[]): void {
  for (const step of steps)
    if (step.type === 'remove-resource' || step.type === 'restore-resource')
      changes.push(...reportedChanges(source, step));
}

/** `--output` overwrites nothing: the file may be a state in use. Returns whether the file already holds the patched state. */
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

async function writeOutput(task: Task, { steps }: StateEntry, output: string, patch: Patch): Promise<void> {
  const { source, run } = task;
  if (!(await checkOutput(task, output, patch))) {
    // The source stays as it is, and is its own backup.
    const kept = await keepExcerpts(task, patch);
    await task.announce({
      ...patch.record,
      ...kept,
      source,
      location: { type: 'file', path: output },
      backup: null,
    });
    await writeFileSafely(output, resolve(run.env.cwd, output), patch.bytes, 0o600);
    reportPatch(task, patch);
    reportWhole(task, steps);
  }
  task.notes.push(
    `The patched state is in ${output}.`,
    ...notesOnExport({ type: 'file', path: output }, patch.before.bytes),
  );
}

function checkPatchGuards({ steps }: StateEntry): void {
  for (const step of steps) if (step.type === 'patch-state') checkGuards(step, toInstant(Date.now()));
}

/**
 * Lets a rollback skip a resource that failed, or rethrows. A repair's resources are independent. A migration's rollback goes
 * on only if AWS accepted the write but kept a value, which no retry would change.
 */
function passOver(task: Task, { unit }: StateEntry, address: string, error: unknown): void {
  const mayGoOn =
    error instanceof SchedfixError && (unit === undefined || error.code === 'verification-failed');
  if (task.run.goal !== 'rolled-back' || !mayGoOn) throw error;
  task.shortfalls.push({ ...toProblem(error), address });
}

/** The state goes last, so a patched state means that all is done. */
function writeOf(task: Task, entry: StateEntry, store?: () => Promise<unknown>): () => Promise<void> {
  return async () => {
    for (const step of awsStepsOf(entry))
      await (isPresenceStep(step) ? writePresence(task, step) : writeAws(task, step)).catch(
        (error: unknown) => {
          passOver(task, entry, step.address, error);
        },
      );
    await store?.();
    task.notes.push(...notesOnStarts(entry));
  };
}

async function openForOutput(task: Task, entry: StateEntry, output: string, use: UseEntry): Promise<void> {
  const snapshot = await openStore(entry.location, task.run.env.stores).read();
  checkUnchanged(entry, sha256(snapshot.bytes));
  const patch = preparePatch(snapshot, await rewriteOf(task, entry.steps), entry.hash);
  await checkOutput(task, output, patch);
  checkPatchGuards(entry);
  return use(writeOf(task, entry, () => writeOutput(task, entry, output, patch)));
}

async function openInPlace(
  task: Task,
  entry: StateEntry,
  state: LockedState,
  edited: readonly Wanted[],
  use: UseEntry,
): Promise<void> {
  const { status, writes = [] } = task.run.progress.get(task.source) ?? {};
  const isRollback = task.run.goal === 'rolled-back';
  const { snapshot, hash, landed } = await readRecovered(task, state);
  task.hasSmallState =
    storeOf(entry.location).promises.verbatim && snapshot.bytes.length <= SMALL_STATE_BYTES;
  if (landed && !isRollback && status !== 'rolling-back') return use(writeOf(task, entry));
  checkUnchanged(entry, hash);
  await state.checkDigest();
  checkPatchGuards(entry);

  const restored = isRollback ? await withTrueInputs(task, writes, snapshot.bytes) : snapshot.bytes;
  const hasLostInputs = !restored.equals(snapshot.bytes);
  const bytes = withEditedInputs(restored, edited);
  const patchOf = async (steps: readonly StateStep[]): Promise<Patch | null> => {
    const rewrite = await rewriteOf(task, steps);
    return Object.values(rewrite).some(({ length }) => length > 0) || !bytes.equals(snapshot.bytes)
      ? { ...preparePatch({ bytes }, rewrite, hash), before: snapshot }
      : null;
  };
  const whole = await patchOf(entry.steps);
  // Back up first, so that a full data folder fails the entry before AWS is written.
  if (whole) await backUp(task, whole);
  if (whole?.record.removed) await keepExcerpts(task, whole);
  return use(
    writeOf(task, entry, async () => {
      const left = entry.steps.filter(
        (step) => !('address' in step) || task.shortfalls.every(({ address }) => address !== step.address),
      );
      const isAsPrepared = left.length === entry.steps.length && !whole?.record.restored;
      const patch = isAsPrepared ? whole : await patchOf(left);
      if (patch) await writeState(task, entry.location, state, patch);
      reportWhole(task, left);
      if (hasLostInputs) task.notes.push("The inputs that Pulumi's refresh had overwritten were put back.");
    }),
  );
}

/** Checks all that an entry needs of its state and its store. `edited` is what the unit's edits give a Pulumi stack. */
export async function openStateEntry(
  task: Task,
  entry: StateEntry,
  { confirm, edited }: { readonly confirm: ConfirmUpdate | undefined; readonly edited: readonly Wanted[] },
  use: UseEntry,
): Promise<void> {
  const { location, output, isAwsOnly, steps } = entry;
  await task.enter(location);
  const update = steps.find((step) => step.type === 'pulumi-update');
  if (update) {
    const { openPulumiEntry } = await import('./pulumi/entry.js');
    // One stack at a time: each runs the user's program, and may ask a question.
    return task.run.alone('pulumi', () => openPulumiEntry(task, entry, update, confirm, use));
  }
  if (isAwsOnly) return use(writeOf(task, entry));
  if (output !== undefined) return openForOutput(task, entry, output, use);
  return withLock(task, location, (state) => openInPlace(task, entry, state, edited, use));
}
