// What a repository's files say about where its states are. No tool is run, and nothing is fetched.
import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { modulesOfUnits } from '../declared/load/terragrunt.js';
import { isConfiguration, isTerraformFile, isTerragruntFile } from '../hcl/file-names.js';
import { expressionsIn, literalsOf, spell } from '../hcl/tree.js';
import type { TerraformTool } from '../model/location.js';
import { groupBy, unique } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import { compareText } from '../model/text.js';
import { isObject, textOf, type Fields } from '../state/json/values.js';
import { displayPath } from '../stores/discover/found.js';
import { onlyModules } from '../stores/discover/modules.js';
import { isPulumiProjectFile } from '../stores/discover/names.js';
import { deployedParts, stackParts } from '../stores/discover/stacks.js';
import { findUnits } from '../stores/discover/terragrunt.js';
import { walk, withoutTerraformData, type Folder } from '../stores/discover/walk.js';
import { fileError } from '../stores/refusals.js';
import {
  declaredBackend,
  declaresEncryption,
  modulesCalledBy,
  readFiles,
  toolOf,
} from '../stores/terraform/declarations.js';
import {
  localStatePath,
  localWorkspaces,
  readBackend,
  selectedWorkspace,
} from '../stores/terraform/folder.js';
import { backendFilesIn, looksLikeBackendFile } from './backend-files.js';

const VAR_FILE = /\.tfvars(\.json)?$/;
/** Terraform loads the first two by itself, in the root's own folder, and nobody applies the rest. */
const NO_CHOICE = /^terraform\.tfvars|^[^/\\]*\.auto\.tfvars|example|sample|template/i;

/** A backend's arguments by name, with those of its `assume_role`. A value that is no literal is `null`. */
export type Arguments = Fields;

/** A Terraform root module. Paths are relative to the repository, with forward slashes. */
export interface RepositoryRoot {
  readonly dir: string;
  readonly tool: TerraformTool;
  /** `null` where a broken file may declare the backend. */
  readonly backend: string | null;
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

export interface RepositoryLayout {
  readonly roots: readonly RepositoryRoot[];
  readonly units: readonly string[];
  /** The Terragrunt stacks that have parts yet to be generated. */
  readonly ungenerated: readonly string[];
  readonly projects: readonly string[];
}

function withRole({ assume_role: role = {}, ...others }: Fields): Arguments {
  return { ...others, ...(isObject(role) ? role : { role_arn: null }) };
}

function withoutNulls(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
}

async function readsWorkspace(dir: string, names: readonly string[]): Promise<boolean> {
  const declared = await readFiles(dir, names, /\bterraform\.workspace\b/);
  return (
    declared.broken.length > 0 ||
    expressionsIn(declared).some((part) => part.type === 'attribute' && spell(part) === 'terraform.workspace')
  );
}

/** `files` are those in the folder and up to two levels below it, relative to it. */
async function readRoot(dir: string, files: readonly string[], cwd: string): Promise<RepositoryRoot> {
  const shown = (path: string): string => displayPath(cwd, join(dir, path));
  const [declared, initialised] = [await declaredBackend(dir), await readBackend(dir)];
  const backend = (declared ?? initialised)?.type ?? (declared === null ? null : 'local');
  const isInitialised = initialised?.type === backend;

  const backendFiles = await backendFilesIn(dir, files, declared);
  const stored =
    isInitialised && backendFiles.length === 0
      ? withoutNulls(withRole(withoutNulls(initialised.config)))
      : {};
  const base = { ...stored, ...withRole(declared?.config ?? {}) };
  const completed = backendFiles.map(async (file) => {
    const given = await readFiles(dir, [file]);
    // A broken file may name any bucket, which leaves the root to its tool.
    const added = given.broken.length > 0 ? { bucket: null } : withRole(literalsOf(given));
    return { file: shown(file), arguments: { ...base, ...added } };
  });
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
  const isEncrypted = (await declaresEncryption(dir)) === true;
  return {
    dir: shown('.'),
    tool: await toolOf(dir),
    backend,
    isInitialised,
    isEncrypted,
    backends: completed.length > 0 ? await Promise.all(completed) : [{ arguments: base }],
    namesWorkspaces:
      'workspace_key_prefix' in (declared?.config ?? {}) ||
      (await readsWorkspace(dir, files.filter(isTerraformFile))) ||
      (await selectedWorkspace(dir)) !== 'default',
    varFiles: files
      .filter(
        (file) =>
          VAR_FILE.test(file) &&
          !looksLikeBackendFile(file) &&
          !backendFiles.includes(file) &&
          !NO_CHOICE.test(file),
      )
      .map(shown),
    states: (await Promise.all(states)).filter(({ path }) => existsSync(resolve(cwd, path))),
  };
}

export async function readRepository(
  cwd: string,
  signal: AbortSignal | undefined,
): Promise<RepositoryLayout> {
  const onUnreadable = (path: string, error: unknown): never => {
    throw fileError(displayPath(cwd, path), 'searched', error);
  };
  const folders = withoutTerraformData(await walk(cwd, { signal, onUnreadable })).sort((left, right) =>
    compareText(left.path, right.path),
  );
  const holding = (wanted: (name: string) => boolean): Folder[] =>
    folders.filter(({ files }) => files.some(wanted));
  const [configured, units] = [holding(isTerraformFile), await findUnits(folders)];
  const pathsOf = (some: readonly Folder[]): string[] => some.map(({ path }) => path);
  const marked = holding(isTerragruntFile);
  const modules = new Set([
    ...(await modulesCalledBy(pathsOf([...configured, ...marked]))),
    ...(await modulesOfUnits(pathsOf(marked), cwd)),
  ]);
  const children = groupBy(
    folders.filter(({ files }) => !files.some(isConfiguration)),
    ({ path }) => dirname(path),
  );
  const childrenOf = ({ path }: Folder): Folder[] => children.get(path) ?? [];

  const roots: RepositoryRoot[] = [];
  for (const folder of configured) {
    const { path } = folder;
    if (marked.includes(folder) || modules.has(path) || relative(cwd, path).split(sep).includes('modules'))
      continue;
    const below = childrenOf(folder).flatMap((child) => [child, ...childrenOf(child)]);
    const files = [folder, ...below].flatMap((near) =>
      near.files.map((name) => relative(path, join(near.path, name))),
    );
    roots.push(await readRoot(path, files.sort(compareText), cwd));
  }
  const shown = ({ path }: Folder): string => displayPath(cwd, path);
  const pending = deployedParts(await stackParts(folders)).filter(({ isGenerated }) => !isGenerated);
  const projects = holding(isPulumiProjectFile);
  if ([roots, units, pending, projects].every(({ length }) => length === 0))
    throw (
      (await onlyModules('.', folders, cwd)) ??
      new SchedfixError(
        'no-states',
        'No Terraform root, Terragrunt unit or Pulumi project was found. Run init at the top of your repository. State files need no settings: schedfix scan FILE',
      )
    );
  const ungenerated = unique(pending.map(({ stack }) => displayPath(cwd, stack)));
  return { roots, units: units.map(shown), ungenerated, projects: projects.map(shown) };
}
