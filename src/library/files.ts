// The files that a user keeps: plans and baselines.
import { resolve } from 'node:path';
import type { CommonOptions } from '../environment/options.js';
import { DataFolder, dataFileName, isInBucket } from '../journal/data-folder.js';
import { formatDocument } from '../model/document.js';
import { SchedfixError } from '../model/errors.js';
import type { Finding } from '../model/finding.js';
import type { Plan } from '../model/plan.js';
import { BASELINE_FORMAT, formatBaseline } from '../settings/baseline.js';
import { readText } from '../settings/read-text.js';

export { collect as readStream } from '../stores/bytes.js';

/** Spells a plan as its file holds it. */
export function formatPlan(plan: Plan): string {
  return formatDocument(plan);
}

/** Requires the plan's own `--data-dir`: with any other, `apply` would miss the run's journals and start the run again. */
async function readFromBucket(url: string, options: CommonOptions): Promise<string> {
  const [, dataDir, run = ''] = /^(.+\/)runs\/([^/]+)\/plan\.json$/.exec(url) ?? [];
  if (dataDir === undefined)
    throw new SchedfixError(
      'usage',
      `${url} is not a run's plan in a data folder. Copy it to a file, and name that.`,
    );
  if (dataFileName(options.dataDir, run, 'plan.json') !== url)
    throw new SchedfixError('usage', `${url} belongs to a data folder. Pass --data-dir ${dataDir} too.`);
  return (await (await DataFolder.open(options)).read(run, 'plan.json')).toString();
}

/** Reads a saved plan. `from` is the folder that a relative `file` starts from. For a run's plan in S3, pass the options of `apply` instead. */
export async function readPlan(file: string, from: string | CommonOptions = '.'): Promise<Plan> {
  const options = typeof from === 'string' ? { cwd: from } : from;
  const json = isInBucket(file)
    ? await readFromBucket(file, options)
    : await readText(file, options.cwd ?? '.', 'invalid-plan');
  if (json === null)
    throw new SchedfixError(
      'invalid-plan',
      `There is no plan at ${file}. Make one with the --save-plan of repair or migrate.`,
    );
  return (await import('../plan/schema.js')).parsePlan(file, json);
}

/** A plan that comes as an object gets the check that its file would. */
export async function toPlan(planOrFile: Plan | string, options: CommonOptions): Promise<Plan> {
  if (typeof planOrFile === 'string') return readPlan(planOrFile, options);
  return (await import('../plan/schema.js')).parsePlan('The first argument', formatPlan(planOrFile));
}

async function save(file: string, format: string, pieces: Iterable<string>, cwd: string): Promise<void> {
  if (isInBucket(file))
    throw new SchedfixError('usage', `${file} is in S3, and this is saved only to a file. Name one.`);
  await (await import('../apply/write-file.js')).writeDocument(file, resolve(cwd, file), format, pieces);
}

/** Writes the file whole or not at all. It replaces another plan, and nothing else. */
export async function savePlan(file: string, plan: Plan, cwd = '.'): Promise<void> {
  const { stringifyChunked } = await import('@discoveryjs/json-ext');
  // A large plan's text runs to tens of megabytes, so it is never held whole.
  function* pieces(): Generator<string> {
    yield* stringifyChunked(plan, { space: 2, highWaterMark: 2 ** 16 });
    yield '\n';
  }
  await save(file, 'schedfix-plan', pieces(), cwd);
}

/** Records findings as known. It replaces another baseline, and nothing else. */
export function saveBaseline(file: string, findings: readonly Finding<string>[], cwd = '.'): Promise<void> {
  return save(file, BASELINE_FORMAT, [formatBaseline(findings)], cwd);
}
