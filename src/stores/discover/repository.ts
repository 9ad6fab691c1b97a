// What a repository's files say about where its states are. No tool is run, and nothing is fetched.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { compareText } from '../../model/text.js';
import { decodeText } from '../../state/encoding.js';
import { fieldsOf, textOf } from '../../state/json/values.js';
import { fileError } from '../refusals.js';
import {
  argumentsIn,
  backendArguments,
  declaredBackend,
  declaresEncryption,
  isTerraformFile,
  isTerragruntFile,
  modulesCalledBy,
  readConfiguration,
  type Arguments,
} from '../terraform/configuration.js';
import {
  localStatePath,
  localWorkspaces,
  readBackend,
  selectedWorkspace,
  toolOf,
} from '../terraform/folder.js';
import { displayPath } from './found.js';
import { isPulumiProjectFile } from './names.js';
import { findUnits } from './terragrunt.js';
import { walk, withoutTerraformData, type Folder } from './walk.js';

/** The names that teams give to files for `-backend-config`. */
const BACKEND_FILE = /\.tfbackend$|backend.*\.(hcl|conf|config|tfvars)$/i;
const VAR_FILE = /\.tfvars(\.json)?$/;
/** Terraform loads the first two by itself, and nobody applies the rest. */
const NO_CHOICE = /^terraform\.tfvars|\.auto\.tfvars|example|sample|template/i;

/** A Terraform root module. Paths are relative to the repository, with forward slashes. */
export interface Root {
  readonly dir: string;
  readonly tool: 'terraform' | 'tofu';
  readonly backend: string;
  readonly isInitialised: boolean;
  readonly isEncrypted: boolean;
  /** The backend's arguments: once, or once for each file that completes them. */
  readonly backends: readonly { readonly file?: string; readonly arguments: Arguments }[];
  /** Something shows that it is applied in named workspaces. */
  readonly namesWorkspaces: boolean;
  readonly varFiles: readonly string[];
  /** The state files of a local backend. */
  readonly states: readonly { readonly workspace: string; readonly path: string }[];
}

export interface Repository {
  readonly roots: readonly Root[];
  readonly units: readonly string[];
  readonly projects: readonly string[];
}

/** `files` are those in and just below the folder, relative to it. */
async function readRoot(dir: string, files: readonly string[], cwd: string): Promise<Root> {
  const shown = (path: string): string => displayPath(cwd, join(dir, path));
  const [{ terraform: text }, initialised] = [await readConfiguration(dir), await readBackend(dir)];
  const backend = declaredBackend(text) ?? initialised?.type ?? 'local';
  const isInitialised = initialised?.type === backend;

  const backendFiles = files.filter((file) => BACKEND_FILE.test(file));
  const stored =
    isInitialised && backendFiles.length === 0
      ? { ...initialised.config, ...fieldsOf(initialised.config.assume_role) }
      : {};
  const base = {
    ...Object.fromEntries(Object.entries(stored).filter(([, value]) => value !== null)),
    ...backendArguments(text),
  };
  const completed = backendFiles.map(async (file) => ({
    file: shown(file),
    arguments: { ...base, ...argumentsIn(await readFile(join(dir, file)).then(decodeText, () => '')) },
  }));
  const states = ((await localWorkspaces(dir)) ?? []).map(async (workspace) => ({
    workspace,
    path: displayPath(
      cwd,
      resolve(
        dir,
        (workspace === 'default' && textOf(base.path)) || ((await localStatePath(dir, workspace)) ?? ''),
      ),
    ),
  }));
  const isEncrypted = declaresEncryption(text);
  return {
    dir: shown('.'),
    tool: isEncrypted || files.some((file) => file.endsWith('.tofu')) ? 'tofu' : await toolOf(dir),
    backend,
    isInitialised,
    isEncrypted,
    backends: completed.length > 0 ? await Promise.all(completed) : [{ arguments: base }],
    namesWorkspaces:
      /\bterraform\.workspace\b|\bworkspace_key_prefix\b/.test(text) ||
      (await selectedWorkspace(dir)) !== 'default',
    varFiles: files
      .filter((file) => VAR_FILE.test(file) && !BACKEND_FILE.test(file) && !NO_CHOICE.test(basename(file)))
      .map(shown),
    states: (await Promise.all(states)).filter(({ path }) => existsSync(resolve(cwd, path))),
  };
}

export async function readRepository(cwd: string, signal: AbortSignal | undefined): Promise<Repository> {
  const onUnreadable = (path: string, error: unknown): never => {
    throw fileError(displayPath(cwd, path), 'searched', error);
  };
  const folders = withoutTerraformData(await walk(cwd, { signal, onUnreadable })).sort((left, right) =>
    compareText(left.path, right.path),
  );
  const holding = (wanted: (name: string) => boolean): Folder[] =>
    folders.filter(({ files }) => files.some(wanted));
  const [configured, units] = [holding(isTerraformFile), await findUnits(folders)];
  const modules = await modulesCalledBy(
    [...configured, ...holding(isTerragruntFile)].map(({ path }) => path),
  );

  const roots: Root[] = [];
  for (const folder of configured) {
    const { path } = folder;
    if (units.includes(folder) || modules.has(path) || relative(cwd, path).split(sep).includes('modules'))
      continue;
    const below = folders.filter((other) => dirname(other.path) === path && !configured.includes(other));
    const files = [folder, ...below].flatMap((near) =>
      near.files.map((name) => relative(path, join(near.path, name))),
    );
    roots.push(await readRoot(path, files.sort(compareText), cwd));
  }
  const shown = ({ path }: Folder): string => displayPath(cwd, path);
  return { roots, units: units.map(shown), projects: holding(isPulumiProjectFile).map(shown) };
}
