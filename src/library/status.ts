import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { SchedfixError } from '../model/errors.js';
import { recordBeside } from '../model/record.js';
import { isComplete } from '../model/results.js';
import type { StatusResult } from '../model/status.js';
import { compareText } from '../model/text.js';
import { readText } from '../settings/read-text.js';
import { checked } from './check.js';
import { readMigration } from './migrate.js';
import type { StatusOptions } from './options.js';

async function yamlFilesIn(folder: string, cwd: string): Promise<string[]> {
  const names = await readdir(resolve(cwd, folder));
  return names
    .filter((name) => /\.ya?ml$/i.test(name))
    .sort()
    .map((name) => join(folder, name));
}

/** Other YAML, such as the settings, may stand beside the migrations. A file that cannot be parsed may be either. */
async function migrationsIn(folder: string, cwd: string): Promise<{ files: string[]; others: string[] }> {
  const { parseDocument } = await import('yaml');
  const [files, others]: [string[], string[]] = [[], []];
  for (const file of await yamlFilesIn(folder, cwd)) {
    const document = parseDocument((await readText(file, cwd, 'invalid-migration')) ?? '');
    const hasVersion = document.get('version') === 1 && !basename(file).startsWith('schedfix.');
    const isMigration =
      hasVersion ||
      document.has('steps') ||
      document.errors.length > 0 ||
      existsSync(resolve(cwd, recordBeside(file)));
    (isMigration ? files : others).push(file);
  }
  if (files.length > 0) return { files, others };
  throw new SchedfixError(
    'not-found',
    `${folder} holds no migration. Name a YAML file with steps, or a folder of them.`,
  );
}

/** Compares migrations with the source, the state and AWS, or with what a plan's apply leaves. It never writes. */
export async function status(options: StatusOptions): Promise<StatusResult> {
  const { steps, record, cwd = '.' } = await checked(options);
  const { scanForStatus } = await import('../planner/status.js');
  const kind = typeof steps === 'string' ? await stat(resolve(cwd, steps)).catch(() => null) : null;
  const isFolder = typeof steps === 'string' && kind?.isDirectory() === true;
  if (isFolder && record !== undefined)
    throw new SchedfixError(
      'usage',
      'Each migration in a folder has its own record. Leave out --record, or name one file.',
    );

  const named = isFolder ? [] : [await readMigration(options)];
  const { files, others } = isFolder ? await migrationsIn(steps, cwd) : { files: [], others: [] };
  // Only a migration that has been run, and so has a record, can have superseded the one that is named.
  const beside =
    typeof steps === 'string' && kind?.isFile()
      ? (await yamlFilesIn(dirname(steps), cwd)).filter(
          (file) =>
            resolve(cwd, file) !== resolve(cwd, steps) && existsSync(resolve(cwd, recordBeside(file))),
        )
      : [];
  const read = await Promise.all([...files, ...beside].map((file) => readMigration({ steps: file, cwd })));
  const all = [...named, ...read].sort((a, b) =>
    compareText(basename(a.origin.file ?? ''), basename(b.origin.file ?? '')),
  );
  const result = await scanForStatus(all, isFolder ? all : named, options);
  const notices = others.map((file) => ({
    message: `${file} has no steps, and was not read as a migration.`,
  }));
  return { ...result, ok: result.ok && isComplete(result), notices: [...result.notices, ...notices] };
}
