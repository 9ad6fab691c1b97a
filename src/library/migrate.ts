import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { z } from 'zod';
import type { CheckedStep } from '../migrate/choose.js';
import { formatPath } from '../model/document.js';
import { SchedfixError } from '../model/errors.js';
import { isObject } from '../model/fields.js';
import { sha256 } from '../model/hash.js';
import { recordBeside } from '../model/record.js';
import type { PlanResult } from '../model/results.js';
import type { MigrationInput } from '../planner/migration-input.js';
import { readText } from '../settings/read-text.js';
import { checked } from './check.js';
import type { MigrateOptions } from './options.js';
import { withTimeline, type TimelineResult } from './scans.js';

export type MigrationResult = PlanResult;

/** A step with each `Date` as a file would spell it. An invalid one is left for the schema to refuse. */
function withoutDates(value: unknown, key?: string): unknown {
  if (value instanceof Date) {
    if (isNaN(+value)) return value;
    return key === 'asOf' || key === 'dates'
      ? value.toISOString().slice(0, 'YYYY-MM-DD'.length)
      : value.toISOString();
  }
  if (Array.isArray(value)) return value.map((item) => withoutDates(item, key));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, member]) => [name, withoutDates(member, name)]),
  );
}

function parsed<T>(schema: z.ZodType<T>, value: unknown, name: string): T {
  const result = schema.safeParse(withoutDates(value));
  if (result.success) return result.data;
  const { issues } = result.error;
  const { path = [], message = '' } =
    issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0] ?? {};
  throw new SchedfixError('invalid-migration', `${formatPath([name, ...path])} ${message}`);
}

async function withRecords(
  given: Pick<MigrationInput, 'steps' | 'origin'>,
  file: string | undefined,
  cwd: string,
): Promise<MigrationInput> {
  if (file === undefined) return { ...given, record: null, neighbours: [] };
  const { readRecords } = await import('./records.js');
  return { ...given, ...(await readRecords(file, given.steps, cwd)) };
}

/** A program's steps get the check that a file's do, and so does whatever its functions return. */
export async function readMigration({
  steps,
  record,
  cwd = '.',
}: Partial<Pick<MigrateOptions, 'steps' | 'record' | 'cwd'>>): Promise<MigrationInput> {
  if (steps === undefined)
    throw new SchedfixError('usage', 'options.steps: Give a list of steps, or the path of a migration file.');
  const { operationSchema, parseMigration, stepSchema } = await import('../settings/migration.js');
  if (typeof steps === 'string') {
    const text = await readText(steps, cwd, 'invalid-migration');
    if (text === null)
      throw new SchedfixError('invalid-migration', `There is no migration file at ${steps}. Check the path.`);
    // Steps that come from a pipe, such as /dev/stdin, have no folder to keep a record in.
    const beside =
      (await stat(resolve(cwd, steps))).isFile() && !steps.startsWith('/dev/')
        ? recordBeside(steps)
        : undefined;
    const origin = { type: 'migration', file: steps, hash: sha256(text) } as const;
    return withRecords({ steps: parseMigration(text, steps), origin }, record ?? beside, cwd);
  }
  const checkedSteps = steps.map((step, index): CheckedStep => {
    if (typeof step !== 'function') return parsed(stepSchema, step, `steps[${index}]`);
    return async (action) => {
      const operation = await step(action);
      return operation && parsed(operationSchema, operation, `steps[${index}](${String(action.address)})`);
    };
  });
  const origin = { type: 'migration', file: null, hash: null } as const;
  return withRecords({ steps: checkedSteps, origin }, record, cwd);
}

/**
 * Works out a change to configuration, state and AWS together. It writes nothing: `apply` takes the result's `plan`.
 * Given `days`, it adds the timeline of the same scan.
 */
export async function migrate(options: MigrateOptions): Promise<MigrationResult & Partial<TimelineResult>> {
  const input = await readMigration(await checked(options));
  const [{ scanAndMigrate }, { withUnread }] = await Promise.all([
    import('../planner/migration.js'),
    import('../planner/scan-for-plan.js'),
  ]);
  const planned = await scanAndMigrate(input, options);
  return withTimeline({ ...planned, result: withUnread(planned.result) }, options);
}
