// The files that a user keeps: plans and baselines.
import { resolve } from 'node:path';
import { formatDocument } from '../model/document.js';
import { SchedfixError } from '../model/errors.js';
import type { Finding } from '../model/finding.js';
import type { Plan } from '../model/plan.js';
import { formatBaseline } from '../settings/baseline.js';
import { readText } from '../settings/read-text.js';

export { collect as readStream } from '../stores/bytes.js';

/** Spells a plan as its file holds it. */
export function formatPlan(plan: Plan): string {
  return formatDocument(plan);
}

export async function readPlan(file: string, cwd = '.'): Promise<Plan> {
  const json = await readText(file, cwd, 'invalid-plan');
  if (json === null)
    throw new SchedfixError(
      'invalid-plan',
      `There is no plan at ${file}. Make one with: schedfix repair --save-plan FILE`,
    );
  return (await import('../plan/schema.js')).parsePlan(file, json);
}

/** A plan that comes as an object gets the check that its file would. */
export async function toPlan(planOrFile: Plan | string, cwd?: string): Promise<Plan> {
  if (typeof planOrFile === 'string') return readPlan(planOrFile, cwd);
  (await import('../plan/schema.js')).parsePlan('The first argument', formatPlan(planOrFile));
  return planOrFile;
}

async function save(file: string, json: string, cwd: string): Promise<void> {
  await (await import('../apply/write-file.js')).writeDocument(file, resolve(cwd, file), json);
}

/** Writes the file whole or not at all. It replaces another plan, and nothing else. */
export function savePlan(file: string, plan: Plan, cwd = '.'): Promise<void> {
  return save(file, formatPlan(plan), cwd);
}

/** Records findings as known. It replaces another baseline, and nothing else. */
export function saveBaseline(file: string, findings: readonly Finding[], cwd = '.'): Promise<void> {
  return save(file, formatBaseline(findings), cwd);
}
