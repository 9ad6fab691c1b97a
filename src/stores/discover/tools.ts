import { existsSync, statSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { join, resolve, sep } from 'node:path';
import pLimit from 'p-limit';
import { SchedfixError } from '../../model/errors.js';
import type { Target } from '../../model/location.js';
import { listStacks } from '../pulumi/run.js';
import { fileError } from '../refusals.js';
import type { StoreContext } from '../store.js';
import { localStatePath, readBackend, s3Target, selectedWorkspace } from '../terraform/folder.js';
import { isTerraformFile } from '../terraform/configuration.js';
import { displayPath, failure, fileIdentity, type Candidate, type Search } from './found.js';
import { findUnits, moduleOf } from './terragrunt.js';
import { walk } from './walk.js';

/** A target of the form `TOOL:DIR[#NAME]`, whose folder exists. */
interface ToolTarget extends Target {
  readonly path: string;
  readonly dir: string;
  readonly files: readonly string[];
  /** The workspace or stack after the `#`. */
  readonly name: string | undefined;
}

async function parse(target: Target, cwd: string): Promise<ToolTarget> {
  const rest = target.target.slice(target.target.indexOf(':') + 1);
  const mark = existsSync(resolve(cwd, rest)) ? -1 : rest.lastIndexOf('#');
  const path = resolve(cwd, mark === -1 ? rest : rest.slice(0, mark));
  const dir = displayPath(cwd, path);
  const files = await readdir(path).catch((error: unknown) => {
    throw fileError(`The folder ${dir}`, 'read', error);
  });
  return { ...target, path, dir, files, name: (mark !== -1 && rest.slice(mark + 1)) || undefined };
}

function workspacesOf({ name, workspaces = [] }: ToolTarget): readonly (string | undefined)[] {
  if (name !== undefined) return [name];
  return workspaces.length > 0 ? workspaces : [undefined];
}

/** The identity of the file or object that holds a workspace's state, under which a search may also meet it. */
async function storedIdentity(dir: string, workspace: string): Promise<string | undefined> {
  const [backend, path] = [await readBackend(dir), await localStatePath(dir, workspace)];
  if (path === undefined) return backend && s3Target(backend, workspace);
  return existsSync(path) ? fileIdentity(statSync(path, { bigint: true }), path) : undefined;
}

async function terraformStates(
  tool: 'terraform' | 'tofu',
  target: ToolTarget,
  cwd: string,
): Promise<Candidate[]> {
  const { path, dir } = target;
  if (!target.files.some(isTerraformFile))
    throw new SchedfixError(
      'no-states',
      `${dir} holds no Terraform configuration. Name the folder where you run ${tool}.`,
    );
  const [real, selected] = [await realpath(path), await selectedWorkspace(path)];
  // The workspace is pinned, so that a plan or a rollback does not follow a later `workspace select`.
  const candidates = workspacesOf(target).map(async (workspace = selected): Promise<Candidate> => ({
    found: {
      source:
        workspace === 'default' && selected === 'default' ? `${tool}:${dir}` : `${tool}:${dir}#${workspace}`,
      location: { type: 'terraform-cli', tool, dir, workspace },
      configDir: displayPath(cwd, target.configDir ?? path),
      workspace,
      tentative: false,
      mayBeEmpty: true,
    },
    identity: (await storedIdentity(path, workspace)) ?? `workspace ${real}#${workspace}`,
    // Of all ways to a state, only its tool can decrypt it.
    rank: Infinity,
  }));
  return Promise.all(candidates);
}

async function terragruntStates(target: ToolTarget, context: StoreContext): Promise<Candidate[]> {
  const { cwd, signal } = context;
  const unreadable: Candidate[] = [];
  const onUnreadable = (folder: string, error: unknown): void => {
    const dir = displayPath(cwd, folder);
    unreadable.push(failure(`terragrunt:${dir}`, fileError(dir, 'searched', error)));
  };
  const all = await findUnits(await walk(target.path, { signal, onUnreadable }));
  // `UNIT#WORKSPACE` is that unit alone, so a unit with others under it still has a name of its own.
  const named = all.filter(({ path }) => path === target.path && target.name !== undefined);
  const units = named.length > 0 ? named : all;
  if (units.length + unreadable.length === 0)
    throw new SchedfixError(
      'no-states',
      `No terragrunt.hcl was found in or under ${target.dir}. Check the path.`,
    );

  const states = await pLimit(4).map(units, async (unit) => {
    const [dir, real] = [displayPath(cwd, unit.path), await realpath(unit.path)];
    const hasUnitsBelow = all.some(({ path }) => path.startsWith(join(unit.path, sep)));
    const module = target.configDir ?? (await moduleOf(unit, context));
    return workspacesOf(target).map((workspace): Candidate => ({
      found: {
        source:
          workspace === undefined && !hasUnitsBelow
            ? `terragrunt:${dir}`
            : `terragrunt:${dir}#${workspace ?? 'default'}`,
        location: { type: 'terraform-cli', tool: 'terragrunt', dir, workspace: workspace ?? null },
        configDir: module === undefined ? null : displayPath(cwd, module),
        ...(workspace !== undefined && { workspace }),
        tentative: false,
        mayBeEmpty: true,
      },
      identity: `workspace ${real}#${workspace ?? 'default'}`,
    }));
  });
  return [...states.flat(), ...unreadable];
}

async function stacksOf(
  { dir, name, stacks = [] }: ToolTarget,
  { cwd, signal }: StoreContext,
): Promise<readonly string[]> {
  if (name !== undefined) return [name];
  if (stacks !== 'all' && stacks.length > 0) return stacks;
  const all = await listStacks(dir, { cwd, signal });
  if (all.length === 0)
    throw new SchedfixError(
      'no-states',
      `The project in ${dir} has no stacks. Check the backend with "pulumi whoami -v".`,
    );
  const wanted = all.filter(({ selected }) => selected || stacks === 'all').map((stack) => stack.name);
  if (wanted.length > 0) return wanted;
  throw new SchedfixError(
    'usage',
    `No stack is selected in ${dir}. Pass --all-stacks, or --stack with one of: ${all.map((stack) => stack.name).join(', ')}.`,
  );
}

async function pulumiStates(target: ToolTarget, context: StoreContext): Promise<Candidate[]> {
  const { dir } = target;
  const real = await realpath(target.path);
  return (await stacksOf(target, context)).map((stack) => ({
    found: {
      source: `pulumi:${dir}#${stack}`,
      location: { type: 'pulumi-cli', dir, stack },
      configDir: null,
      tentative: false,
    },
    identity: `stack ${real}#${stack}`,
  }));
}

export async function searchTerraform(given: Target, context: StoreContext): Promise<Search> {
  const target = await parse(given, context.cwd);
  if (given.target.startsWith('terragrunt:')) return { candidates: await terragruntStates(target, context) };
  return {
    candidates: await terraformStates(
      given.target.startsWith('tofu:') ? 'tofu' : 'terraform',
      target,
      context.cwd,
    ),
  };
}

export async function searchPulumi(given: Target, context: StoreContext): Promise<Search> {
  return { candidates: await pulumiStates(await parse(given, context.cwd), context) };
}
