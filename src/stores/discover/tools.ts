// Targets of the form `TOOL:DIR[#NAME]`, where DIR may be a glob and NAME is a workspace or a stack.
import { existsSync, statSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { join, relative, resolve, sep } from 'node:path';
import pLimit from 'p-limit';
import { isTerraformFile } from '../../hcl/file-names.js';
import { OTHER_STACK, OTHER_WORKSPACE } from '../../model/coverage.js';
import { SchedfixError } from '../../model/errors.js';
import type { Target } from '../../model/location.js';
import { compareText } from '../../model/text.js';
import { listStacks } from '../pulumi/run.js';
import { fileError } from '../refusals.js';
import type { StoreContext } from '../store.js';
import { modulesCalledBy } from '../terraform/declarations.js';
import {
  localStatePath,
  localWorkspaces,
  readBackend,
  s3Target,
  selectedWorkspace,
} from '../terraform/folder.js';
import { listWorkspaces } from '../terraform/run.js';
import { displayPath, failure, fileIdentity, scanCommand, type Candidate, type Search } from './found.js';
import { expandGlob, isGlob } from './glob.js';
import { isPulumiProjectFile } from './names.js';
import { deployedParts, stackParts, ungeneratedParts } from './stacks.js';
import { findUnits, moduleOf } from './terragrunt.js';
import { walk, type Folder, type Walk } from './walk.js';

type ToolName = 'terraform' | 'tofu' | 'terragrunt' | 'pulumi';

/** One folder of a target, as the tool will be run in it. */
interface ToolTarget extends Target, Folder {
  readonly tool: ToolName;
  readonly dir: string;
  /** What follows the `#`. */
  readonly name: string | undefined;
  readonly options: Walk;
}

/** The folders that a glob matches, and that the tool can be run in. A module is no root. */
async function matchFolders(tool: ToolName, pattern: string, cwd: string, options: Walk): Promise<Folder[]> {
  const { base, matches } = await expandGlob(pattern, cwd, options);
  const folders = await pLimit(8).map(matches.sort(compareText), async (path) => ({
    path,
    files: await readdir(path).catch((): string[] => []),
  }));
  if (tool === 'pulumi') return folders.filter(({ files }) => files.some(isPulumiProjectFile));
  if (tool === 'terragrunt') {
    const tops = folders.filter(
      ({ path, files }) => files.length > 0 && !matches.some((above) => path.startsWith(above + sep)),
    );
    const below = (await Promise.all(tops.map(({ path }) => walk(path, options)))).flat();
    const homes = [
      ...(await findUnits(below)).map(({ path }) => path),
      ...deployedParts(await stackParts(below)).map(({ stack }) => stack),
    ];
    return tops.filter((top) => homes.some((path) => join(path, sep).startsWith(top.path + sep)));
  }
  const configured = folders.filter(({ files }) => files.some(isTerraformFile));
  const modules = await modulesCalledBy(configured.map(({ path }) => path));
  return configured.filter(
    ({ path }) => !modules.has(path) && !relative(base, path).split(sep).includes('modules'),
  );
}

/** Searches each folder that the target names. One that fails is an entry, and the others go on. */
export async function searchWithTool(target: Target, context: StoreContext): Promise<Search> {
  const { cwd, signal } = context;
  const tool = target.target.slice(0, target.target.indexOf(':')) as ToolName;
  const rest = target.target.slice(tool.length + 1);
  const mark = existsSync(resolve(cwd, rest)) ? -1 : rest.lastIndexOf('#');
  const [pattern, name] = mark === -1 ? [rest] : [rest.slice(0, mark), rest.slice(mark + 1) || undefined];

  const failures: Candidate[] = [];
  const fail = (path: string, error: unknown): void => {
    signal?.throwIfAborted();
    const dir = displayPath(cwd, path);
    failures.push(failure(`${tool}:${dir}`, fileError(dir, 'searched', error)));
  };
  const options = { signal, onUnreadable: fail };
  const searchIn = async (folder: Folder): Promise<Search> => {
    const dir = displayPath(cwd, folder.path);
    const own = await context.within?.(`${tool}:${dir}#${name ?? ''}`);
    return statesIn({ ...target, ...folder, tool, name, options, dir }, own ?? context);
  };

  const path = resolve(cwd, pattern);
  const searches: Search[] = [];
  if (existsSync(path) || !isGlob(pattern)) {
    const files = await readdir(path).catch((error: unknown) => {
      throw fileError(`The folder ${displayPath(cwd, path)}`, 'read', error);
    });
    searches.push(await searchIn({ path, files }));
  } else {
    await pLimit(4).map(await matchFolders(tool, pattern, cwd, options), (folder) =>
      searchIn(folder).then(
        (found) => searches.push(found),
        (error: unknown) => {
          fail(folder.path, error);
        },
      ),
    );
  }
  const candidates = [...searches.flatMap((found) => found.candidates), ...failures];
  const unread = searches.flatMap((found) => found.unread ?? []);
  if (candidates.length + unread.length > 0) return { candidates, unread };
  throw new SchedfixError(
    'no-states',
    tool === 'terragrunt'
      ? `No terragrunt.hcl was found in or under ${pattern || '.'}. Check the path.`
      : `${pattern} matches no folder where ${tool} can run. Check the glob.`,
  );
}

/** The identity of the file or object that holds a workspace's state, under which a search may also meet it. */
async function workspaceIdentity(dir: string, workspace: string): Promise<string> {
  const [backend, path] = [await readBackend(dir), await localStatePath(dir, workspace)];
  if (path !== undefined && existsSync(path)) return fileIdentity(statSync(path, { bigint: true }), path);
  return (backend && s3Target(backend, workspace)) ?? `workspace ${await realpath(dir)}#${workspace}`;
}

/** The workspaces that the user asked for, or `undefined` for the selected one. */
async function namedWorkspaces(
  { name, workspaces }: ToolTarget,
  all: () => Promise<string[]>,
): Promise<readonly string[] | undefined> {
  if (name !== undefined) return [name];
  return workspaces === 'all' ? all() : workspaces?.length ? workspaces : undefined;
}

/** Every backend lists `default`. Beside other workspaces it is mostly unused, and is then passed over. */
function mayBeUnused(
  { name, workspaces }: ToolTarget,
  workspace: string | undefined,
  listed: number,
): boolean {
  return name === undefined && workspaces === 'all' && workspace === 'default' && listed > 1;
}

async function terraformStates(
  tool: 'terraform' | 'tofu',
  target: ToolTarget,
  { cwd, signal, env }: StoreContext,
): Promise<Search> {
  const { path, dir } = target;
  if (!target.files.some(isTerraformFile))
    throw new SchedfixError(
      'no-states',
      `${dir} holds no Terraform configuration. Name the folder where you run ${tool}.`,
    );
  const selected = await selectedWorkspace(path, env);
  const all = async (): Promise<string[]> =>
    (await localWorkspaces(path)) ?? listWorkspaces({ tool, dir }, { cwd, signal, env });
  let named: readonly string[] | undefined;
  try {
    named = await namedWorkspaces(target, all);
  } catch (error) {
    signal?.throwIfAborted();
    return { candidates: [failure(`${tool}:${dir}`, error, displayPath(cwd, target.configDir ?? path))] };
  }

  // The workspace is pinned, so that a plan or a rollback does not follow a later `workspace select`.
  const candidates = (named ?? [selected]).map(async (workspace, _, { length }): Promise<Candidate> => ({
    found: {
      source:
        workspace === 'default' && selected === 'default' ? `${tool}:${dir}` : `${tool}:${dir}#${workspace}`,
      location: { type: 'terraform-cli', tool, dir, workspace },
      configDir: displayPath(cwd, target.configDir ?? path),
      workspace,
      tentative: mayBeUnused(target, workspace, length),
      mayBeEmpty: true,
    },
    identity: await workspaceIdentity(path, workspace),
    // Of all ways to a state, only its tool can decrypt it.
    rank: Infinity,
  }));
  // A backend without workspaces refuses to list them. Any other failure meets the pull too, which reports it.
  const others = named ? [] : (await all().catch(() => [])).filter((workspace) => workspace !== selected);
  const unread = others.map(async (name) => ({
    entry: {
      path: dir,
      reason: OTHER_WORKSPACE,
      name,
      command: scanCommand(`${tool}:${dir}`, '--all-workspaces'),
    },
    identity: await workspaceIdentity(path, name),
  }));
  return { candidates: await Promise.all(candidates), unread: await Promise.all(unread) };
}

async function terragruntStates(target: ToolTarget, context: StoreContext): Promise<Search> {
  const { cwd, signal, env } = context;
  const folders = await walk(target.path, target.options);
  const all = await findUnits(folders);
  // `UNIT#WORKSPACE` is that unit alone, so a unit with others under it still has a name of its own.
  const alone = all.filter(({ path }) => path === target.path && target.name !== undefined);

  const states = await pLimit(4).map(alone.length > 0 ? alone : all, async (unit) => {
    const [dir, real] = [displayPath(cwd, unit.path), await realpath(unit.path)];
    const hasUnitsBelow = all.some(({ path }) => path.startsWith(join(unit.path, sep)));
    const module = target.configDir ?? (await moduleOf(unit, context));
    let workspaces: readonly (string | undefined)[] | undefined;
    try {
      workspaces = await namedWorkspaces(target, () =>
        listWorkspaces({ tool: 'terragrunt', dir }, { cwd, signal, env }),
      );
    } catch (error) {
      signal?.throwIfAborted();
      return [failure(`terragrunt:${dir}`, error, dir)];
    }
    return (workspaces ?? [undefined]).map((workspace, _, { length }): Candidate => ({
      found: {
        source:
          workspace === undefined && !hasUnitsBelow
            ? `terragrunt:${dir}`
            : `terragrunt:${dir}#${workspace ?? 'default'}`,
        location: { type: 'terraform-cli', tool: 'terragrunt', dir, workspace: workspace ?? null },
        configDir: module === undefined ? null : displayPath(cwd, module),
        ...(workspace !== undefined && { workspace }),
        tentative: mayBeUnused(target, workspace, length),
        mayBeEmpty: true,
      },
      identity: `workspace ${real}#${workspace ?? 'default'}`,
    }));
  });
  return { candidates: states.flat(), unread: await ungeneratedParts(folders, cwd) };
}

/** The stacks to read, and those that are left out though the user did not choose so. */
async function stacksOf(
  { dir, name, stacks = [] }: ToolTarget,
  { cwd, signal, env }: StoreContext,
): Promise<{ wanted: readonly string[]; others?: string[] }> {
  if (name !== undefined) return { wanted: [name] };
  if (stacks !== 'all' && stacks.length > 0) return { wanted: stacks };
  const listed = await listStacks({ dir }, { cwd, signal, env });
  if (listed.length === 0)
    throw new SchedfixError(
      'no-states',
      `The project in ${dir} has no stacks. Check the backend with "pulumi whoami -v".`,
    );
  const wanted = listed.filter(({ selected }) => selected || stacks === 'all').map((stack) => stack.name);
  const others = listed.map((stack) => stack.name).filter((stack) => !wanted.includes(stack));
  if (wanted.length > 0) return { wanted, others };
  throw new SchedfixError(
    'usage',
    `No stack is selected in ${dir}. Pass --all-stacks, or --stack with one of: ${others.join(', ')}.`,
  );
}

async function pulumiStates(target: ToolTarget, context: StoreContext): Promise<Search> {
  const { dir } = target;
  const real = await realpath(target.path);
  const { wanted, others = [] } = await stacksOf(target, context);
  return {
    candidates: wanted.map((stack) => ({
      found: {
        source: `pulumi:${dir}#${stack}`,
        location: { type: 'pulumi-cli', dir, stack },
        configDir: null,
        tentative: false,
      },
      identity: `stack ${real}#${stack}`,
    })),
    unread: others.map((name) => ({
      entry: {
        path: dir,
        reason: OTHER_STACK,
        name,
        command: scanCommand(`pulumi:${dir}`, '--all-stacks'),
      },
      identity: `stack ${real}#${name}`,
    })),
  };
}

function statesIn(folder: ToolTarget, context: StoreContext): Promise<Search> {
  if (folder.tool === 'pulumi') return pulumiStates(folder, context);
  if (folder.tool === 'terragrunt') return terragruntStates(folder, context);
  return terraformStates(folder.tool, folder, context);
}
