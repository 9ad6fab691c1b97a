import { resolve } from 'node:path';
import { cached } from '../../model/collections.js';
import { overProcessEnv } from '../../model/env.js';
import { SchedfixError, toProblem } from '../../model/errors.js';
import type { Location } from '../../model/location.js';
import { shellCommand } from '../../model/text.js';
import { dig, parseFields, textOf } from '../../state/json/values.js';
import { stateChanged, stateLocked } from '../refusals.js';
import { runTool, toolFailed, type ToolOptions, type ToolResult } from '../run-tool.js';
import type { StoreContext } from '../store.js';
import { describeLock } from './lock-info.js';

export type WorkingFolder = Pick<Extract<Location, { type: 'terraform-cli' }>, 'tool' | 'dir'>;

const SETTINGS: NodeJS.ProcessEnv = {
  TF_IN_AUTOMATION: '1',
  TF_INPUT: '0',
  TG_NON_INTERACTIVE: 'true',
  // Terragrunt would otherwise take that as leave to create or reconfigure the state bucket.
  TG_BACKEND_BOOTSTRAP: undefined,
  TG_BACKEND_REQUIRE_BOOTSTRAP: 'true',
  TG_DISABLE_BUCKET_UPDATE: 'true',
  TG_TF_FORWARD_STDOUT: undefined,
};

/** Extra arguments could add -force or -lock=false, and a trace log holds the state's plaintext. */
const UNWANTED = /^TF_(CLI_ARGS(_state.*|_workspace.*)?|LOG.*)$/;

const terragruntVersions = new Map<string, Promise<ToolResult>>();

/**
 * Before 0.87 Terragrunt creates a missing lock table by itself, whatever the settings above say. A strict control
 * stops that from 0.77.22, and nothing does before. Some builds, conda-forge's among them, state no version, and get the control.
 */
async function terragruntGuard({ cwd, env }: ToolOptions): Promise<NodeJS.ProcessEnv> {
  // A version manager can choose another release in each folder.
  const key = JSON.stringify([cwd, overProcessEnv(env).PATH]);
  const { stdout } = await cached(terragruntVersions, key, () =>
    runTool('terragrunt', ['--version'], { cwd, env }),
  );
  const version = /\d+\.\d+\.\d+/.exec(stdout.toString())?.[0];
  const isBefore = (release: string): boolean =>
    version !== undefined && version.localeCompare(release, 'en', { numeric: true }) < 0;
  if (isBefore('0.77.22'))
    throw new SchedfixError(
      'tool-failed',
      `Terragrunt ${String(version)} was not run, since it could create a state bucket or lock table during a scan. ` +
        'Upgrade it to 0.77.22 or later, or scan the states where they are: s3://BUCKET/PREFIX/.',
    );
  return version === undefined || isBefore('0.87.0')
    ? { TG_STRICT_CONTROL: 'require-explicit-bootstrap' }
    : {};
}

function explain({ tool, dir }: WorkingFolder, args: readonly string[], stderr: string): SchedfixError {
  const source = `${tool}:${dir}`;
  if (/acquiring the state lock/.test(stderr)) {
    const field = (name: string): string | undefined =>
      new RegExp(`\\b${name}: +(\\S.*)`).exec(stderr.slice(stderr.indexOf('Lock Info:')))?.[1];
    const id = field('ID');
    const holder = describeLock({
      ID: id,
      Who: field('Who'),
      Operation: field('Operation'),
      Created: field('Created'),
    });
    const unlock = shellCommand([tool, 'force-unlock', id ?? 'ID']);
    return stateLocked(source, holder, `If it has died, free the lock by running this in ${dir}: ${unlock}`);
  }
  if (/cannot (import|overwrite) (existing )?state with (serial|lineage)/.test(stderr))
    return stateChanged(source);
  if (/initialization required|Required plugins are not installed|Inconsistent dependency lock/i.test(stderr))
    return new SchedfixError('tool-failed', `${dir} is not initialised. Run "${tool} init" there first.`);
  return toolFailed([tool, ...args].join(' '), dir, stderr);
}

/** Runs Terraform, OpenTofu or Terragrunt in a folder below `cwd`, and returns what it prints. */
export async function runTerraform(
  folder: WorkingFolder,
  args: readonly string[],
  options: ToolOptions,
): Promise<Buffer> {
  const cwd = resolve(options.cwd, folder.dir);
  const unwanted = Object.keys(overProcessEnv(options.env)).filter((name) => UNWANTED.test(name));
  const env = {
    ...options.env,
    ...Object.fromEntries(unwanted.map((name) => [name, undefined])),
    ...SETTINGS,
    ...(folder.tool === 'terragrunt' && (await terragruntGuard({ cwd, env: options.env }))),
  };
  const result = await runTool(folder.tool, args, { ...options, env, cwd });
  if (!result.ok) throw explain(folder, args, result.stderr);
  return result.stdout;
}

/** The arguments that run a command and leave its output as the tool prints it. Terragrunt would wrap it in its log. */
function withOwnOutput({ tool }: WorkingFolder, ...args: string[]): string[] {
  return tool === 'terragrunt' ? ['run', '--tf-forward-stdout', '--', ...args] : args;
}

export async function listWorkspaces(folder: WorkingFolder, options: ToolOptions): Promise<string[]> {
  const args = withOwnOutput(folder, 'workspace', 'list');
  const listing = await runTerraform(folder, args, {
    ...options,
    env: { ...options.env, TF_WORKSPACE: undefined },
  });
  return Array.from(listing.toString().matchAll(/^[* ] (\S+)\s*$/gm), ([, name = '']) => name);
}

/** What a failed plan says, like its arguments, can hold the value of a variable. */
function planFailed({ tool, dir }: WorkingFolder): SchedfixError {
  return new SchedfixError(
    'verification-failed',
    `"${tool} plan" failed in ${dir}, so nothing was verified. Run it there to see why.`,
  );
}

/** The tool takes no lock, and saves no plan, which would hold secrets. */
async function runPlan(
  folder: WorkingFolder,
  flags: readonly string[],
  options: ToolOptions,
): Promise<string> {
  const args = withOwnOutput(folder, 'plan', ...flags, '-lock=false');
  const output = await runTerraform(folder, args, options).catch((error: unknown) => {
    throw toProblem(error).code === 'tool-failed' ? planFailed(folder) : error;
  });
  return output.toString();
}

/** The attributes of each update in place. Short of a saved plan, only the text for people names them. */
export async function updatedAttributes(
  folder: WorkingFolder,
  flags: readonly string[],
  options: ToolOptions,
): Promise<Map<string, string[]>> {
  const text = await runPlan(folder, ['-no-color', ...flags], options);
  const updates = new Map<string, string[]>();
  for (const [, address = '', body = ''] of text.matchAll(
    /^ {2}# (.+) will be updated in-place$([^]*?)^ {4}\}/gm,
  )) {
    const names = Array.from(body.matchAll(/^ {6,}[~+-] (\S+) += /gm), ([, name = '']) => name);
    if (names.length > 0) updates.set(address, names);
  }
  return updates;
}

/** The resources that a plan with these flags would change. */
export async function plannedAddresses(
  folder: WorkingFolder,
  flags: readonly string[],
  options: ToolOptions,
): Promise<string[]> {
  const messages = (await runPlan(folder, ['-json', ...flags], options)).split('\n').map(parseFields);
  if (!messages.some(({ type }) => type === 'change_summary')) throw planFailed(folder);
  return messages
    .filter(
      (message) =>
        message.type === 'planned_change' &&
        !['noop', 'move'].includes(String(dig(message, 'change', 'action'))),
    )
    .flatMap((message) => textOf(dig(message, 'change', 'resource', 'addr')) ?? []);
}

/** By the context of one run, which asks for a unit when it finds it and again for each of its workspaces. */
const renderings = new WeakMap<StoreContext, Map<string, Promise<unknown>>>();

/** A unit's settings as Terragrunt works them out, or `undefined` if it cannot. They hold secrets. */
export function renderUnit(unit: string, context: StoreContext): Promise<unknown> {
  const { cwd, signal, env } = context;
  const dir = resolve(cwd, unit);
  const render = async (): Promise<unknown> => {
    try {
      const output = await runTerraform({ tool: 'terragrunt', dir }, ['render', '--json'], {
        cwd,
        signal,
        env,
      });
      return JSON.parse(output.toString());
    } catch {
      // What went wrong may quote an input. Pulling the state meets the same failure, and reports it.
      signal?.throwIfAborted();
      return undefined;
    }
  };
  return cached(
    cached(renderings, context, () => new Map<string, Promise<unknown>>()),
    dir,
    render,
  );
}
