import { resolve } from 'node:path';
import { SchedfixError } from '../../model/errors.js';
import { shellCommand } from '../../model/text.js';
import { fieldsOf, parseFields, textOf } from '../../state/json/values.js';
import { runTool, toolFailed, type ToolOptions, type ToolResult } from '../run-tool.js';
import { inlineSource, inScratchFolder } from './inline.js';
import { stackLocked, type LockedStack } from './lock.js';

/** A project folder, relative to the working folder, and the stack that a command is for. */
export interface StackRef {
  readonly dir: string;
  readonly stack?: string;
  readonly inlineProject?: string;
}

export function stackSource({ dir, stack = '', inlineProject }: StackRef): string {
  return inlineProject === undefined ? `pulumi:${dir}#${stack}` : inlineSource(inlineProject, stack);
}

/** A command for the user to run on the stack. An inline program has no folder to name. */
export function stackCommand({ dir, stack = '', inlineProject }: StackRef, ...words: string[]): string {
  return shellCommand([
    'pulumi',
    ...words,
    ...(inlineProject === undefined ? ['--cwd', dir] : []),
    '--stack',
    stack,
  ]);
}

export function missingPassphrase(stack: string, problem: string): SchedfixError {
  return new SchedfixError(
    'missing-passphrase',
    `The passphrase of the stack ${stack} is ${problem}. Set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE, or see that its target's passphraseEnv or passphraseFile leads to it.`,
  );
}

export function lockedStack(project: StackRef): Omit<LockedStack, 'folder'> {
  const { dir, stack = '', inlineProject } = project;
  return { source: stackSource(project), stack, ...(inlineProject === undefined && { dir }) };
}

/** Turns what a failed Pulumi command said into a coded error that quotes only its headlines. */
export function explainPulumi(project: StackRef, command: string, stderr: string): SchedfixError {
  const { dir, stack = '' } = project;
  if (/incorrect passphrase/.test(stderr)) return missingPassphrase(stack, 'wrong');
  if (/passphrase must be set/.test(stderr)) return missingPassphrase(stack, 'not set');
  if (/no stack named/.test(stderr))
    return new SchedfixError(
      'not-found',
      `The project ${project.inlineProject ?? `in ${dir}`} has no stack ${stack}. "pulumi stack ls" lists them.`,
    );
  if (/no Pulumi\.yaml project file found|no project file found/.test(stderr))
    return new SchedfixError(
      'not-found',
      `${dir} is not a Pulumi project. Name the folder that holds Pulumi.yaml.`,
    );
  if (/PULUMI_ACCESS_TOKEN must be set/.test(stderr))
    return new SchedfixError(
      'tool-failed',
      'Pulumi is not logged in. Run "pulumi login", or set PULUMI_BACKEND_URL.',
    );
  if (/currently locked by|update is currently in progress/.test(stderr))
    return stackLocked(lockedStack(project), /: created by (.+)/.exec(stderr)?.[1] ?? 'another update');
  return toolFailed(command, dir, stderr);
}

/** Runs the Pulumi CLI without prompts, and returns what it prints. Never changes the selected stack. */
export async function runPulumi(
  project: StackRef,
  args: readonly string[],
  options: ToolOptions,
): Promise<Buffer> {
  const flags = ['--non-interactive', ...(project.stack === undefined ? [] : [`--stack=${project.stack}`])];
  const env = { PULUMI_SKIP_UPDATE_CHECK: 'true', ...options.env };
  const runIn = (cwd: string): Promise<ToolResult> =>
    runTool('pulumi', [...args, ...flags], { ...options, cwd, env });
  const result = await (project.inlineProject === undefined
    ? runIn(resolve(options.cwd, project.dir))
    : inScratchFolder({ 'Pulumi.yaml': { name: project.inlineProject, runtime: 'nodejs' } }, runIn));
  if (!result.ok) throw explainPulumi(project, ['pulumi', ...args].join(' '), result.stderr);
  return result.stdout;
}

export interface StackSummary {
  readonly name: string;
  readonly selected: boolean;
  readonly busy: boolean;
}

export async function listStacks(
  project: StackRef,
  options: ToolOptions,
  ...flags: string[]
): Promise<StackSummary[]> {
  const listing = await runPulumi(
    { ...project, stack: undefined },
    ['stack', 'ls', '--json', ...flags],
    options,
  );
  return Object.values(parseFields(listing.toString()))
    .map(fieldsOf)
    .flatMap((stack) => {
      const name = textOf(stack.name);
      return name ? { name, selected: stack.current === true, busy: stack.updateInProgress === true } : [];
    });
}
