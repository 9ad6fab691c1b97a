// The functions that write, and their previews. The writer loads on use, so that a scan never pays for it.
import type { ApplyOptions } from '../apply/apply.js';
import type { RollbackOptions } from '../apply/rollback.js';
import type { RunOptions } from '../apply/run.js';
import { DataFolder, dataFileName } from '../journal/data-folder.js';
import { isOvertaken, keptPlan, originsOf, readRuns } from '../journal/runs.js';
import type { Plan } from '../model/plan.js';
import type { ApplyPreview, RollbackPreview, RunResult, RunSummary } from '../model/results.js';
import { checked } from './check.js';
import { toPlan } from './files.js';

export { applyFlags, resumeCommand, undoCommand } from '../journal/advice.js';
export type { ApplyOptions, RollbackOptions, RunOptions };

/**
 * Carries out a plan, or the plan in a file, exactly. An entry that has changed since is refused, and the others go on.
 * Applying the same plan again resumes it. An abort ends the writes in flight, and resolves with what was done.
 */
export async function apply(planOrFile: Plan | string, options: ApplyOptions = {}): Promise<RunResult> {
  const plan = await toPlan(planOrFile, await checked(options));
  return (await import('../apply/apply.js')).applyPlan(plan, options);
}

/** Says which entries `apply` would work on with the same arguments. It writes nothing. */
export async function previewApply(
  planOrFile: Plan | string,
  options: ApplyOptions = {},
): Promise<ApplyPreview> {
  const plan = await toPlan(planOrFile, await checked(options));
  return (await import('../apply/apply.js')).previewPlan(plan, options);
}

/** Undoes a run, through the same checks as any plan. A field that has changed since is refused, and every other change is kept. */
export async function rollback(options: RollbackOptions = {}): Promise<RunResult> {
  return (await import('../apply/rollback.js')).rollBackRun(await checked(options));
}

/** Says what `rollback` would undo or refuse with the same options. It reads the states, AWS and the files, and writes nothing. */
export async function previewRollback<Run extends string | null>(
  options: RollbackOptions & { readonly run: Run },
): Promise<RollbackPreview<Run>>;
export async function previewRollback(options?: RollbackOptions): Promise<RollbackPreview>;
export async function previewRollback(
  options: RollbackOptions = {},
): Promise<RollbackPreview<string | null>> {
  return (await import('../apply/rollback.js')).previewUndo(await checked(options));
}

/** The runs in the data folder, the latest first. */
export async function listRuns(options: RunOptions = {}): Promise<RunSummary[]> {
  const folder = await DataFolder.open(options);
  const runs = await readRuns(folder);
  const origins = await originsOf(folder, runs);
  return runs.map(({ run, appliedAt, status, sources }, index) => ({
    ...{ run, appliedAt, status, sources },
    ...origins[index],
  }));
}

/** The interrupted runs that have work left which no later run has done. Unlike `listRuns`, this reads no plan of a finished run. */
export async function interruptedRuns(options: RunOptions): Promise<string[]> {
  const folder = await DataFolder.open(options);
  const runs = await readRuns(folder);
  const open: string[] = [];
  for (const run of runs.filter(({ status }) => status === 'interrupted')) {
    const { entries = [] } = (await keptPlan(folder, run.run)) ?? {};
    const left = entries.filter(({ source }) => run.progress.get(source)?.status !== 'applied');
    if (left.length === 0 || !left.every(({ source }) => isOvertaken(runs, run, source))) open.push(run.run);
  }
  return open;
}

/** The data folder's copy of a run's plan. `apply` takes it to finish the run. */
export function planFileOf(run: string, { dataDir }: Pick<RunOptions, 'cwd' | 'dataDir'> = {}): string {
  return dataFileName(dataDir, run, 'plan.json');
}
