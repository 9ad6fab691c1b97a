// The files that a user keeps: plans and baselines.
import { resolve } from 'node:path';
import { formatDocument } from '../model/document.js';
import { SchedfixError } from '../model/errors.js';
import type { Finding, RuleId } from '../model/finding.js';
import type { AnyPlan, Plan } from '../model/plan.js';
import { formatBaseline } from '../settings/baseline.js';
import { readText } from '../settings/read-text.js';

export { collect as readStream } from '../stores/bytes.js';

/** Spells a plan as its file holds it. */
export function formatPlan(plan: AnyPlan): string {
  return formatDocument(plan);
}

/** For a migration's plan, `Cause` is `'migration'`. */
export async function readPlan<Cause extends string = RuleId>(
  file: string,
  cwd = '.',
): Promise<Plan<NoInfer<Cause>>> {
  const json = await readText(file, cwd, 'invalid-plan');
  if (json === null)
    throw new SchedfixError(
      'invalid-plan',
      `There is no plan at ${file}. Make one with: schedfix repair --save-plan FILE`,
    );
  return (await import('../plan/schema.js')).parsePlan(file, json) as Plan<Cause>;
}

/** A plan that comes as an object gets the check that its file would. */
export async function toPlan(planOrFile: AnyPlan | string, cwd?: string): Promise<AnyPlan> {
  if (typeof planOrFile === 'string') return readPlan(planOrFile, cwd);
  (await import('../plan/schema.js')).parsePlan('The first argument', formatPlan(planOrFile));
  return planOrFile;
}

async function save(file: string, json: string, cwd: string): Promise<void> {
  await (await import('../apply/write-file.js')).writeDocument(file, resolve(cwd, file), json);
}

/** Writes the file whole or not at all. It replaces another plan, and nothing else. */
export function savePlan(file: string, plan: AnyPlan, cwd = '.'): Promise<void> {
  return save(file, formatPlan(plan), cwd);
}

/** Records findings as known. It replaces another baseline, and nothing else. */
export function saveBaseline(file: string, findings: readonly Finding[], cwd = '.'): Promise<void> {
  return save(file, formatBaseline(findings), cwd);
}
