// The functions that take options. What yargs checks for the CLI is checked here for a program,
// since a mistyped option that is passed over can widen a write.
import { apply as applyPlan, type ApplyOptions } from '../apply/apply.js';
import { rollback as rollBackRun, type RollbackOptions } from '../apply/rollback.js';
import type { Plan } from '../model/plan.js';
import type { PlanResult, RunResult, ScanResult } from '../model/results.js';
import type { ScanOptions } from '../scan/options.js';
import { surveyAndPlan, type PlanOptions } from '../scan/plan.js';
import { survey } from '../scan/survey.js';

async function checked<Options>(options: Options): Promise<Options> {
  (await import('./check.js')).checkOptions(options);
  return options;
}

/** Reports findings. It never writes and never locks. A state that cannot be read is in the result, and no exception. */
export async function scan(options: ScanOptions = {}): Promise<ScanResult> {
  return (await survey(await checked(options))).result;
}

/** Scans, and works out the repairs. It writes nothing: `apply` takes the result's `plan`. */
export async function plan(options: PlanOptions = {}): Promise<PlanResult> {
  return (await surveyAndPlan(await checked(options))).result;
}

/**
 * Carries out a plan, or the plan in a file, exactly. An entry that has changed since is refused, and the others go on.
 * Applying the same plan again resumes it. An abort ends the writes in flight, and resolves with what was done.
 */
export async function apply(planOrFile: Plan | string, options: ApplyOptions = {}): Promise<RunResult> {
  if (typeof planOrFile !== 'string') (await import('./check.js')).checkPlan(planOrFile);
  return applyPlan(planOrFile, await checked(options));
}

/** Restores the fields that a run repaired. A field that has changed since is refused, and every other change is kept. */
export async function rollback(options: RollbackOptions = {}): Promise<RunResult> {
  return rollBackRun(await checked(options));
}
