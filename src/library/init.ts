import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { SchedfixError } from '../model/errors.js';
import type { Target } from '../model/location.js';
import { SETTINGS_NAMES } from '../settings/load.js';
import { checked } from './check.js';

export interface InitOptions {
  /** The repository. */
  readonly cwd?: string;
  /** Gives the result, and writes nothing. */
  readonly dryRun?: boolean;
  readonly signal?: AbortSignal;
}

export interface InitResult {
  readonly schemaVersion: 1;
  /** The file that was written. `null` in a dry run. */
  readonly file: string | null;
  /** Its content. */
  readonly text: string;
  readonly targets: readonly Target[];
  /** The commands to run before a scan can read every target. */
  readonly setUp: readonly string[];
}

/** Writes a `schedfix.yaml` that scans the whole repository. It runs no tool, calls no service and overwrites nothing. */
export async function init(options: InitOptions = {}): Promise<InitResult> {
  // `dryRun` stays out of the common check, or `apply` would accept it and write all the same.
  const { dryRun, ...common } = options;
  const { signal } = await checked(common);
  const cwd = resolve(options.cwd ?? '.');
  const present = SETTINGS_NAMES.find((name) => existsSync(resolve(cwd, name)));
  if (present !== undefined && !dryRun)
    throw new SchedfixError(
      'usage',
      `${present} exists, and was left as it is. To see what init would write, run: schedfix init --dry-run`,
    );

  const repository = await (await import('../init/repository.js')).readRepository(cwd, signal);
  const suggestion = (await import('../init/suggest-settings.js')).suggestSettings(repository);
  const text = (await import('../init/format-settings.js')).formatSettings(suggestion);
  const [file] = SETTINGS_NAMES;
  if (!dryRun) await (await import('../apply/write-file.js')).createFile(file, resolve(cwd, file), text);
  return {
    schemaVersion: 1,
    file: dryRun ? null : file,
    text,
    targets: suggestion.targets.map(({ target }) => target),
    setUp: suggestion.targets.flatMap(({ setUp }) => setUp ?? []),
  };
}
