// From a `Stack` of the Automation API to a target.
import { tmpdir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { overProcessEnv, type Env } from '../model/env.js';
import { SchedfixError } from '../model/errors.js';
import type { PulumiStack } from '../model/pulumi-stack.js';
import { dig, textOf, type Fields } from '../state/json/values.js';
import { displayPath } from '../stores/discover/found.js';
import { inlineSource } from '../stores/pulumi/inline.js';
import { listStacks } from '../stores/pulumi/run.js';
import { readProjectFile, readStackFile } from '../stores/pulumi/settings-files.js';
import { backendDigest, type InlineProgram, type OpenTarget } from './target-env.js';

type WorkspaceFiles = Omit<InlineProgram, 'run'>;

/** What each stack's folder held when it was last seen. A temporary folder may be cleared away at any time. */
const lastSeen = new WeakMap<PulumiStack, WorkspaceFiles>();

async function readWorkspace(stack: PulumiStack): Promise<WorkspaceFiles | undefined> {
  const { workDir } = stack.workspace;
  const project = await readProjectFile('.', workDir);
  if (project) {
    const settings = await readStackFile(project, stack.name, workDir);
    lastSeen.set(stack, {
      project: project.content,
      stackSettings: settings?.content,
      files: [project, settings],
    });
  }
  return lastSeen.get(stack);
}

/** The variables that the Automation API itself would give the CLI. */
function envOf({ envVars, pulumiHome, pulumiCommand }: PulumiStack['workspace']): Env {
  const env = { ...(pulumiHome && { PULUMI_HOME: pulumiHome }), ...envVars };
  const command = pulumiCommand?.command ?? '';
  return isAbsolute(command)
    ? { ...env, PATH: [dirname(command), overProcessEnv(env).PATH].join(delimiter) }
    : env;
}

/** The same, for a CLI that runs in another folder: with the project's backend, and with no relative path. */
function portable(env: Env, project: Fields | undefined, workDir: string): Env {
  const { PULUMI_BACKEND_URL, PULUMI_CONFIG_PASSPHRASE_FILE: file } = overProcessEnv(env);
  const url = textOf(PULUMI_BACKEND_URL) ?? textOf(dig(project, 'backend', 'url'));
  const absolute = url?.replace(/(?<=^file:\/\/)[^/~][^?]*/, (path) => resolve(workDir, path));
  return {
    ...env,
    ...(absolute && { PULUMI_BACKEND_URL: absolute }),
    ...(file && { PULUMI_CONFIG_PASSPHRASE_FILE: resolve(workDir, file) }),
  };
}

/** With the folder gone, only a full name or the backend's list says which project a stack is in. */
async function findProject(stack: string, env: Env): Promise<string> {
  const anywhere = { dir: '.', inlineProject: 'schedfix' };
  const names =
    stack.split('/').length === 3
      ? [stack]
      : (await listStacks(anywhere, { cwd: '.', env }, '--all')).map(({ name }) => name);
  const [only, ...others] = names.filter((name) => `/${name}`.endsWith(`/${stack}`));
  const project = others.length === 0 ? only?.split('/').at(-2) : undefined;
  if (project) return project;
  throw new SchedfixError(
    'not-found',
    `The folder of the stack ${stack} is gone, and its backend does not show which project it is in. Select the stack again, and pass that.`,
  );
}

export async function stackTarget(stack: PulumiStack, cwd: string): Promise<OpenTarget> {
  const { name, workspace } = stack;
  const workDir = resolve(workspace.workDir);
  const files = await readWorkspace(stack);
  // A workspace with no program of its own may still be given one by each `up`.
  if (!workspace.program && !workDir.startsWith(join(tmpdir(), 'automation-')))
    return { target: `pulumi:${displayPath(cwd, workDir)}#${name}`, env: envOf(workspace) };

  const env = portable(envOf(workspace), files?.project, workDir);
  const projectName = textOf(files?.project.name) ?? (await findProject(name, env));
  const project = { runtime: 'nodejs', ...files?.project, name: projectName };
  return {
    target: inlineSource(projectName, name, backendDigest(env)),
    env,
    inline: { ...files, project, run: workspace.program },
  };
}
