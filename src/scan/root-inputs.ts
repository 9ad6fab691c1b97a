// What the options, the settings and the environment say about each root's variables.
import { statSync } from 'node:fs';
import { basename, dirname, normalize, resolve } from 'node:path';
import { loadConfiguration, type Configuration } from '../declared/configuration.js';
import type { GivenValues } from '../declared/load/root-values.js';
import type { Environment } from '../environment/open.js';
import { unique } from '../model/collections.js';
import { overProcessEnv, type Env } from '../model/env.js';
import { SchedfixError } from '../model/errors.js';
import { isWithin } from '../model/paths.js';
import type { Notice } from '../model/results.js';
import type { State } from '../model/state.js';
import { varFlagsOf, type VarFlag } from '../model/variables.js';
import { realPath } from '../stores/discover/found.js';
import { backendOf, s3Target } from '../stores/terraform/folder.js';
import { renderUnit } from '../stores/terraform/run.js';
import type { ScanOptions } from './options.js';
import type { ReadState } from './read-fleet.js';

const WORKSPACE = '{workspace}';
const ENVIRONMENT_PREFIX = 'TF_VAR_';

export interface RootInputs {
  readonly workspace: string | undefined;
  readonly given: GivenValues;
  readonly notices: readonly Notice[];
}

function environmentValues(env: Env): Map<string, string> {
  return new Map(
    Object.entries(env).flatMap(([name, value]) =>
      name.startsWith(ENVIRONMENT_PREFIX) && value !== undefined
        ? [[name.slice(ENVIRONMENT_PREFIX.length), value] as const]
        : [],
    ),
  );
}

function unitOf(location: ReadState['location']): string | undefined {
  return location.type === 'terraform-cli' && location.tool === 'terragrunt' ? location.dir : undefined;
}

/** The workspaces of one folder are one root. Terragrunt units that share a module are not. */
function rootOf({ state, location, configDir }: ReadState): string[] {
  const root = unitOf(location) ?? configDir;
  return state.tool === 'terraform' && root !== null ? [root] : [];
}

function workspaceOf(read: ReadState, { workspaces }: ScanOptions, cwd: string): string | undefined {
  const { workspace, location, configDir, state } = read;
  if (location.type === 'configuration' && workspaces !== 'all' && workspaces?.length === 1)
    return workspaces[0];
  if (workspace !== undefined || state.format === 'terraform-plan') return workspace;
  const isInDefaultPlace =
    location.type === 'file' &&
    basename(location.path) === 'terraform.tfstate' &&
    resolve(cwd, dirname(location.path)) === resolve(cwd, configDir ?? '');
  return isInDefaultPlace || location.type === 'terraform-cli' ? 'default' : undefined;
}

function noConfiguration(): SchedfixError {
  return new SchedfixError(
    'usage',
    'Var files and --var need a Terraform configuration, and none was found. Name its folder with --config-dir or configDir.',
  );
}

/** A search also finds the roots below a root, such as its examples. The flags are then for the one that was named. */
function rootOfFlags(roots: readonly string[], { targets = ['.'] }: ScanOptions, cwd: string): string {
  const [only = '', another] = targets.map((given) =>
    typeof given === 'string' ? given : 'target' in given ? given.target : '',
  );
  const named = roots.filter((root) => another === undefined && resolve(cwd, root) === resolve(cwd, only));
  const [root, second] = named.length > 0 ? named : roots;
  if (root === undefined) throw noConfiguration();
  if (second !== undefined)
    throw new SchedfixError(
      'usage',
      `--var-file and --var are for one root module, and the targets hold ${roots.length}, such as ${roots.slice(0, 2).join(' and ')}. ` +
        'Name one, or give each target its varFiles in schedfix.yaml.',
    );
  return root;
}

/** A pipe, as in `--var-file <(sops -d prod.tfvars)`, is empty for its second reader. */
function checkPipes(flags: readonly VarFlag[], cwd: string): void {
  for (const { file } of flags.filter((flag) => 'file' in flag))
    if (statSync(resolve(cwd, file), { throwIfNoEntry: false })?.isFIFO())
      throw new SchedfixError(
        'usage',
        `--var-file ${file} is a pipe, which only one state can read. Name one state, or save it as a file.`,
      );
}

/** Checks the options against the whole fleet, and gives the inputs of each of its states. */
export function rootInputs(
  states: readonly ReadState[],
  options: ScanOptions,
  plan: State | undefined,
  cwd: string,
): { inputsOf: (read: ReadState, env?: Env) => RootInputs; hasFlags: boolean; notices: Notice[] } {
  const allFlags = varFlagsOf(options);
  const roots = unique(states.flatMap(rootOf));
  const flagged = allFlags.length > 0 && states.length > 0 ? rootOfFlags(roots, options, cwd) : undefined;
  if (states.filter((read) => rootOf(read)[0] === flagged).length > 1) checkPipes(allFlags, cwd);
  const environment = environmentValues(process.env);
  const isOneRoot = roots.length <= 1;
  const shared = isOneRoot ? environment : undefined;

  const inputsOf = (read: ReadState, env?: Env): RootInputs => {
    const flags = rootOf(read)[0] === flagged ? allFlags : [];
    const workspace = workspaceOf(read, options, cwd);
    // As everywhere, an option wins over a target's own setting.
    const flagsNameFiles = flags.some((flag) => 'file' in flag);
    const written = flagsNameFiles ? undefined : read.varFiles;
    const lacksWorkspace = workspace === undefined && written?.some((file) => file.includes(WORKSPACE));
    const fromSettings = lacksWorkspace ? undefined : written;
    const files = fromSettings?.map((file) => ({ file: file.split(WORKSPACE).join(workspace) })) ?? [];
    const planned = (plan ?? read.state).variables;
    const notices = [
      lacksWorkspace && `Its varFiles were not used: they need ${WORKSPACE}, and its workspace is not known.`,
      flags.length > 0 &&
        !isOneRoot &&
        '--var-file and --var were used for this root, and not for those below it.',
      planned && flags.length > 0 && "--var-file and --var were not used: the plan's own variables win.",
    ];
    return {
      workspace,
      given: {
        flags: [...files, ...flags].map((flag) => ('file' in flag ? { file: normalize(flag.file) } : flag)),
        namesVarFiles: flagsNameFiles || fromSettings !== undefined,
        environment: env ? environmentValues(isOneRoot ? overProcessEnv(env) : env) : shared,
        planned,
      },
      notices: notices.flatMap((message) => (message ? { message } : [])),
    };
  };
  const message = `${ENVIRONMENT_PREFIX}* was passed over, since the targets hold ${roots.length} root modules.`;
  return {
    inputsOf,
    hasFlags: allFlags.length > 0,
    notices: !isOneRoot && environment.size > 0 ? [{ message }] : [],
  };
}

/** Whether an error is about a var file or a value that the user named. */
export function isFaultOfInput(error: unknown): boolean {
  return error instanceof SchedfixError && (error.code === 'usage' || error.code === 'invalid-var-file');
}

/** Whether a state is known to be a folder's own: its tool reads the state there, or its backend keeps it. */
async function isOwnState(
  { source, location, workspace }: ReadState,
  dir: string,
  cwd: string,
): Promise<boolean> {
  const folder = realPath(cwd, dir);
  if ('dir' in location) return unitOf(location) !== undefined || realPath(cwd, location.dir) === folder;
  if (location.type === 'file' && isWithin(folder, realPath(cwd, location.path))) return true;
  const backend = await backendOf(folder);
  return backend !== undefined && s3Target(backend, workspace ?? 'default') === source;
}

export async function configurationOf(
  read: ReadState,
  { workspace, given: values }: RootInputs,
  { cwd, stores }: Environment,
): Promise<Configuration | null> {
  const { state, location, configDir, writtenBy: lastTool } = read;
  if (state.tool !== 'terraform') return null;
  const given = { ...values, namesFolder: configDir !== null && !(await isOwnState(read, configDir, cwd)) };
  const unitDir = unitOf(location);
  const dir = configDir ?? unitDir;
  const unit =
    unitDir === undefined ? undefined : { dir: unitDir, rendered: await renderUnit(unitDir, stores) };
  const tool =
    location.type === 'terraform-cli' && location.tool !== 'terragrunt' ? location.tool : undefined;
  const configuration =
    dir === undefined ? null : await loadConfiguration(dir, { cwd, workspace, given, unit, tool, lastTool });
  if (!configuration && given.flags?.length && !given.planned) throw noConfiguration();
  return configuration;
}
