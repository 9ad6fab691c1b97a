// Which of the files and folders that a search met are states, or stand for one.
import { existsSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { isTerraformFile, isTerragruntFile } from '../../hcl/file-names.js';
import { SchedfixError } from '../../model/errors.js';
import type { Target } from '../../model/location.js';
import { shellCommand } from '../../model/text.js';
import { textOf } from '../../state/json/values.js';
import { readProjectFile } from '../pulumi/settings-files.js';
import { fileError } from '../refusals.js';
import { claimOf } from '../registry.js';
import { readSetup, toolOf, type Backend } from '../terraform/declarations.js';
import { readBackend, s3Target, selectedWorkspace } from '../terraform/folder.js';
import { displayPath, failure, fileIdentity, scanCommand, type Candidate, type Unread } from './found.js';
import { isPulumiProjectFile, likelihoodOfState, type Likelihood } from './names.js';
import { ungeneratedParts } from './stacks.js';
import { findUnits, mayHaveModule, unusedTemplates } from './terragrunt.js';
import type { Folder } from './walk.js';

/** A path as a target: one that would read as another kind of target, or as a flag, keeps its `./`. */
export function pathSource(cwd: string, path: string): string {
  const shown = displayPath(cwd, path);
  return shown.startsWith('-') || claimOf(shown) ? `./${shown}` : shown;
}

interface StateFile {
  readonly path: string;
  readonly tentative: boolean;
  /** The folder whose configuration is known to use this state. */
  readonly owner?: string;
  /** A search has listed its folder, and met no configuration. */
  readonly isAlone?: boolean;
  readonly mayBeEmpty?: boolean;
  readonly workspace?: string;
}

/** The folder that a state belongs to by its place, and its workspace. */
function homeOf(path: string): { dir: string; workspace?: string } {
  const dir = dirname(path);
  if (basename(dirname(dir)) !== 'terraform.tfstate.d') return { dir };
  return { dir: dirname(dirname(dir)), workspace: basename(dir) };
}

interface FileCandidate extends Candidate {
  /** It has bytes. Moving to a remote backend leaves an empty file behind. */
  readonly hasContent?: boolean;
}

/** The file as a candidate, or none if a search came upon it and it cannot be a state, as when it is empty. */
export function fileCandidate(file: StateFile, target: Target, cwd: string): FileCandidate[] {
  const source = pathSource(cwd, file.path);
  const { tentative } = file;
  try {
    // Handing so small a call to another thread costs several times as much as making it.
    const stats = statSync(file.path, { bigint: true });
    if (tentative && (!stats.isFile() || stats.size === 0n)) return [];
    const home = homeOf(file.path);
    const workspace = file.workspace ?? home.workspace;
    const dir = target.configDir ?? file.owner ?? (stats.isFile() && !file.isAlone ? home.dir : undefined);
    const found = {
      source,
      location: { type: 'file', path: source },
      configDir: dir === undefined ? null : displayPath(cwd, dir),
      ...(workspace !== undefined && { workspace }),
      tentative,
      mayBeEmpty: file.mayBeEmpty,
      ...(!stats.isFile() && { isPiped: true }),
    } as const;
    const rank = (target.configDir === undefined ? 0 : 4) + (file.owner === undefined ? 0 : 2);
    return [{ found, identity: fileIdentity(stats, file.path), rank, hasContent: stats.size > 0n }];
  } catch (error) {
    const problem = fileError(source, 'read', error);
    return tentative && problem.code === 'not-found' ? [] : [failure(source, problem)];
  }
}

async function localBackendFiles(dir: string, { config }: Backend): Promise<StateFile[]> {
  const workspaces = resolve(dir, textOf(config.workspace_dir) ?? 'terraform.tfstate.d');
  const names = await readdir(workspaces).catch(() => []);
  return [
    { path: resolve(dir, textOf(config.path) ?? 'terraform.tfstate') },
    ...names.map((workspace) => ({ path: join(workspaces, workspace, 'terraform.tfstate'), workspace })),
  ]
    .filter(({ path }) => existsSync(path))
    .map((file) => ({ ...file, tentative: false, owner: dir, mayBeEmpty: true }));
}

/** The error that points from a folder to its remote state. */
async function remoteBackend(dir: string, backend: Backend, cwd: string): Promise<Candidate> {
  const [source, shown] = [pathSource(cwd, dir), displayPath(cwd, dir)];
  const object = s3Target(backend, await selectedWorkspace(dir));
  const commands = [
    ...(object === undefined ? [] : [[object, '--config-dir', source]]),
    [`${await toolOf(dir)}:${shown}`],
  ].map((words) => scanCommand(...words));
  const error = new SchedfixError(
    'remote-backend',
    `The state of ${shown === '.' ? 'this folder' : shown} is in its "${backend.type}" backend, and was not read. ` +
      `Run: ${commands.join('  or: ')}`,
  );
  return { ...failure(source, error, shown), reachedBy: object === undefined ? [] : [object] };
}

export interface Matches {
  readonly base: string;
  readonly folders: readonly Folder[];
  /** The files that a glob matched. */
  readonly files: readonly string[];
}

function stateFiles(paths: readonly string[], wanted: readonly Likelihood[]): StateFile[] {
  return paths.flatMap((path) => {
    const likelihood = likelihoodOfState(path.replaceAll(sep, '/'));
    return wanted.includes(likelihood) ? [{ path, tentative: likelihood !== 'certain' }] : [];
  });
}

/** The states among what a search met, and the configured folders whose state is elsewhere or yet to come. */
export async function classify(
  { base, folders, files }: Matches,
  target: Target,
  cwd: string,
): Promise<Candidate[]> {
  const configured = new Set(
    folders.filter((folder) => folder.files.some(isTerraformFile)).map(({ path }) => path),
  );
  for (const unit of [...(await findUnits(folders)), ...(await unusedTemplates(folders))])
    if (await mayHaveModule(unit)) configured.add(unit.path);
  const listed = new Set(folders.map(({ path }) => path));
  const met = folders.flatMap(({ path, files: names }) => names.map((name) => join(path, name)));
  const stateIn = new Map<string, 'empty' | 'content'>();
  const look = (file: StateFile): Candidate[] => {
    const candidates = fileCandidate(file, target, cwd);
    if (file.owner !== undefined && !file.tentative && stateIn.get(file.owner) !== 'content')
      stateIn.set(file.owner, candidates[0]?.hasContent === false ? 'empty' : 'content');
    return candidates;
  };

  const states = [
    ...stateFiles(met, ['certain', 'likely']),
    ...stateFiles(files, ['certain', 'likely', 'possible']),
  ].flatMap((file) => {
    const { dir } = homeOf(file.path);
    return look(configured.has(dir) ? { owner: dir, ...file } : { isAlone: listed.has(dir), ...file });
  });

  const remote = new Set<string>();
  const others = await Promise.all(
    Array.from(configured, async (dir): Promise<Candidate[]> => {
      const backend = await readBackend(dir);
      if (backend && backend.type !== 'local' && stateIn.get(dir) !== 'content') {
        remote.add(displayPath(cwd, dir));
        return [await remoteBackend(dir, backend, cwd)];
      }
      const followed = backend?.type === 'local' ? await localBackendFiles(dir, backend) : [];
      if (followed.length > 0) return followed.flatMap(look);
      if (stateIn.has(dir) || relative(base, dir).split(sep).includes('modules')) return [];
      const shown = displayPath(cwd, dir);
      const location = { type: 'configuration', dir: shown } as const;
      return [
        {
          found: {
            source: pathSource(cwd, dir),
            location,
            configDir: shown,
            tentative: false,
            mayBeEmpty: true,
          },
        },
      ];
    }),
  );

  const isLeftover = ({ found, hasContent }: Candidate & { hasContent?: boolean }): boolean =>
    hasContent === false && 'configDir' in found && remote.has(found.configDir ?? '');
  return [...states.filter((state) => !isLeftover(state)), ...others.flat()];
}

// The folders of a search whose states only a tool can reach. A search runs none, so they go into its coverage.

export async function unitsAndProjects(folders: readonly Folder[], cwd: string): Promise<Unread[]> {
  const unread = (await findUnits(folders)).map(({ path: unit }): Unread => {
    const path = displayPath(cwd, unit);
    return { entry: { path, reason: 'a Terragrunt unit', command: scanCommand(`terragrunt:${path}`) } };
  });
  for (const folder of folders) {
    if (!folder.files.some(isPulumiProjectFile)) continue;
    const path = displayPath(cwd, folder.path);
    const project = await readProjectFile(path, cwd).catch(() => null);
    unread.push({
      entry: { path, reason: 'a Pulumi project', command: scanCommand(`pulumi:${path}`) },
      project: textOf(project?.content.name),
    });
  }
  return [...unread, ...(await ungeneratedParts(folders, cwd))];
}

/** For a root that has no state in sight: whether it declares a backend, where it may have one. */
export async function uninitialisedBackend(dir: string, cwd: string): Promise<Unread[]> {
  if ((await readdir(dir).catch(() => [])).some(isTerragruntFile)) return [];
  const { backend, tool: toolOfRoot } = await readSetup(dir);
  if (backend === undefined || (backend && (await readBackend(dir))?.type === backend.type)) return [];
  const [path, tool] = [displayPath(cwd, dir), toolOfRoot()];
  const command = `${shellCommand([tool, `-chdir=${path}`, 'init'])} && ${scanCommand(`${tool}:${path}`)}`;
  const reason = backend
    ? `the state in an uninitialised "${backend.type}" backend`
    : 'the state of a root whose backend could not be read';
  return [{ entry: { path, reason, command } }];
}
