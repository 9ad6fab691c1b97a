import { resolve } from 'node:path';
import type { UnreadPath } from '../model/coverage.js';
import type { Notice } from '../model/results.js';
import { configurationFiles, Files, type Trial } from './load/files.js';
import { lockedProviderVersion } from './load/installed.js';
import { repositoryReader } from './load/repository.js';
import type { Module, RootValues } from './module.js';

const LOCK_FILE = '.terraform.lock.hcl';

/** All that decides what is loaded. An edit is tried by loading again with the same options. */
export interface LoadOptions {
  readonly cwd: string;
  readonly workspace?: string;
  readonly hasInputs?: boolean;
}

/** How a configuration was loaded, and from which files. */
export interface Loading {
  readonly dir: string;
  readonly options: LoadOptions;
  readonly files: readonly string[];
}

/** A Terraform root module and all that it calls, parsed but not evaluated. */
export interface Configuration {
  /** `null` where no file could matter, or none can be trusted. */
  readonly root: Module | null;
  readonly values: RootValues;
  /** The value of `terraform.workspace`, which is unknown unless it is given. */
  readonly workspace: string | undefined;
  readonly providerVersion: string | undefined;
  /** What `file()` gives for a path, if that is inside the repository. */
  readonly readFile: (path: string) => string | undefined;
  readonly notices: Notice[];
  /** What it calls or declares that could hold scheduled actions, and was not read. */
  readonly unread: readonly UnreadPath[];
  readonly loading: Loading;
}

/** Reads the configuration in `dir`, or gives `null` if it has none. Positions spell files from `dir` as given. */
export async function loadConfiguration(
  dir: string,
  options: LoadOptions,
  trial?: Trial,
): Promise<Configuration | null> {
  const { cwd, workspace, hasInputs = false } = options;
  const files = new Files((path) => resolve(cwd, path), trial);
  const names = await files.list(dir);
  if (configurationFiles(names).length === 0) return null;

  const { loadModules } = await import('./load/modules.js');
  const { readRootValues } = await import('./load/root-values.js');
  const { root, unread } = await loadModules(dir, names, cwd, files);
  const values: RootValues = root
    ? await readRootValues(root, { dir, names, absolute: resolve(cwd, dir), hasInputs }, files)
    : { assigned: new Map(), doubtful: new Set() };
  const lock = names.includes(LOCK_FILE) ? await files.read(dir, LOCK_FILE) : null;
  const providerVersion = lock ? lockedProviderVersion(lock.text) : undefined;
  return {
    root,
    values,
    workspace,
    providerVersion,
    readFile: repositoryReader(resolve(cwd, dir), cwd),
    notices: files.notices,
    unread: [...unread, ...files.unread],
    loading: { dir, options, files: [...files.paths] },
  };
}
