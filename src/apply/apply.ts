import { openEnvironment } from '../environment/open.js';
import { plannedTargets } from '../environment/options.js';
import { DataFolder } from '../journal/data-folder.js';
import { progressOf, type Progress } from '../journal/history.js';
import { runIdOf } from '../journal/runs.js';
import { groupBy } from '../model/collections.js';
import { formatDocument } from '../model/document.js';
import { SchedfixError } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import { partsOf, type AnyPlan, type ConfirmUpdate, type Entry } from '../model/plan.js';
import type { ApplyPreview, Refusal, RunResult } from '../model/results.js';
import { varFlagsOf, type VarOptions } from '../model/variables.js';
import { failedGuard, guardedEntries } from '../plan/guards.js';
import { editFiles } from '../sources/edit.js';
import { isOwnShare, shareOf, withLockTable } from './against-plan.js';
import { writeEdited } from './configuration-entry.js';
import { runJobs, runResult, type Job } from './jobs.js';
import { openRun, type OpenRun, type RunOptions, type Task } from './run.js';
import { applyStateEntry } from './state-entry.js';
import { editsToRedo } from './this-checkout.js';
import { inputsOf, verifyEntry } from './verify.js';

export interface ApplyOptions extends RunOptions, Pick<VarOptions, 'vars'> {
  /** After each state that was reached through its tool, fail if that tool still plans a change to what was touched. */
  readonly verify?: boolean;
  /** Apply this many entries, or units of a migration, and leave the rest for a later call. */
  readonly limit?: number;
  /** Asked before each Pulumi update. `false` puts the stack back; without a callback, the update goes ahead. */
  readonly confirm?: ConfirmUpdate;
}

async function applyEntry(task: Task, entry: Entry, plan: AnyPlan, options: ApplyOptions): Promise<void> {
  if (entry.type === 'configuration') {
    for (const edited of await editFiles([entry], task.run.env, varFlagsOf(options)))
      await writeEdited(task, edited);
    return;
  }
  await task.enter(entry.location);
  const update = entry.steps.find((step) => step.type === 'pulumi-update');
  if (update) {
    // One stack at a time: each runs the user's program, and may ask a question.
    return task.run.alone('pulumi', async () =>
      (await import('./pulumi/entry.js')).applyPulumiEntry(task, entry, update, options.confirm),
    );
  }
  return applyStateEntry(task, { ...entry, location: withLockTable(entry.location, plan, options) });
}

/** The entries that this call works on, up to `--limit` units: first those that were interrupted, then new ones, then those that failed before. */
function nextWave(entries: readonly Entry[], progress: OpenRun['progress'], limit = Infinity): Entry[] {
  const has = (unit: readonly Entry[], status: Progress['status']): boolean =>
    unit.some(({ source }) => progress.get(source)?.status === status);
  const rank = (unit: readonly Entry[]): number =>
    has(unit, 'failed') ? 2 : has(unit, 'begun') || has(unit, 'applied') ? 0 : 1;
  const isPending = ({ source }: Entry): boolean => progress.get(source)?.status !== 'applied';
  return [...groupBy(entries, unitOf).values()]
    .filter((unit) => unit.some(isPending))
    .sort((left, right) => rank(left) - rank(right))
    .slice(0, limit)
    .flatMap((unit) => unit.filter(isPending));
}

/** Edits that are made again count against no limit, or each new runner's wave would be spent on them. */
async function dueEntries(
  entries: readonly Entry[],
  progress: OpenRun['progress'],
  { cwd = '.', dataDir, limit }: ApplyOptions,
): Promise<Entry[]> {
  return [...(await editsToRedo({ cwd, dataDir }, entries, progress)), ...nextWave(entries, progress, limit)];
}

function unitOf({ unit, source }: Entry): string {
  return unit ?? source;
}

function entriesOf(plan: AnyPlan, options: ApplyOptions): Entry[] {
  return guardedEntries(plan).filter((entry) => isOwnShare(unitOf(entry), plan, options));
}

function jobOf(entry: Entry, plan: AnyPlan, options: ApplyOptions): Job {
  const job = {
    source: entry.source,
    unit: unitOf(entry),
    work: (task: Task) => applyEntry(task, entry, plan, options),
  };
  if (!options.verify) return job;
  // The tool that verifies a state reads the edited files.
  if (entry.type === 'configuration') return { ...job, isEarly: entry.unit === undefined };
  const inputs = inputsOf(entry, varFlagsOf(options));
  return { ...job, verify: (task) => verifyEntry(task, entry, inputs) };
}

/** The guards of an entry that fail as of now, leaving out the writes that an earlier call has made. */
function refusalsOf(entry: Entry, progress: Progress | undefined): Refusal[] {
  const written =
    progress?.writes.flatMap((write) => (write.type === 'aws-write' ? write.step.address : [])) ?? [];
  const now = toInstant(Date.now());
  return entry.steps
    .flatMap(partsOf)
    .filter(
      (step) => step.type !== 'pulumi-update' && step.type !== 'edit-block' && step.type !== 'edit-value',
    )
    .filter((step) => step.type === 'patch-state' || !written.includes(step.address))
    .flatMap((step) => failedGuard(step, now) ?? [])
    .map((problem) => ({ source: entry.source, ...problem }));
}

export async function previewPlan(
  plan: AnyPlan,
  options: ApplyOptions,
): Promise<Omit<ApplyPreview, 'effects'>> {
  const journals = await (await DataFolder.open(options)).journals(runIdOf(plan));
  const progress = progressOf(journals);
  const wave = await dueEntries(entriesOf(plan, options), progress, options);
  return {
    ...runResult(null, [], []),
    plan,
    pendingSources: wave.map(({ source }) => source),
    refusals: wave.flatMap((entry) => refusalsOf(entry, progress.get(entry.source))),
  };
}

export async function applyPlan(plan: AnyPlan, options: ApplyOptions): Promise<RunResult> {
  const env = await openEnvironment({ ...options, targets: options.targets ?? plannedTargets.get(plan) });
  if (plan.simulatedAt !== undefined)
    throw new SchedfixError(
      'usage',
      `This plan was made with --now ${plan.simulatedAt}, so it is for reading only. Plan again without --now.`,
    );
  const entries = entriesOf(plan, options);
  if (entries.length === 0) return runResult(null, [], []);

  const folder = await DataFolder.open(options, env.stores);
  const attempt = { command: 'apply', shard: shareOf(plan, options) } as const;
  const run = await openRun(runIdOf(plan), attempt, folder, env, options);
  try {
    await run.journal.keep('plan.json', formatDocument(plan));
    const wave = new Set(await dueEntries(entries, run.progress, options));
    const jobs = entries.map((entry): Job => {
      const { source } = entry;
      const settled = run.progress.get(source)?.status === 'applied' ? 'already-applied' : 'deferred';
      return wave.has(entry) ? jobOf(entry, plan, options) : { source, unit: unitOf(entry), settled };
    });
    return await runJobs(run, jobs, 'applied');
  } finally {
    await run.journal.close();
  }
}
