// Where a Terraform folder's state is, when its backend says that it is not in the usual place.
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { SchedfixError } from '../../model/errors.js';
import { shellCommand } from '../../model/text.js';
import { textOf } from '../../state/json/values.js';
import { selectedWorkspace, type Backend } from '../terraform/backend.js';
import { displayPath, failure, pathSource, type Candidate } from './found.js';
import type { StateFile } from './state-file.js';

export async function localBackendFiles(dir: string, { config }: Backend): Promise<StateFile[]> {
  const workspaces = resolve(dir, textOf(config.workspace_dir) ?? 'terraform.tfstate.d');
  const names = await readdir(workspaces).catch(() => []);
  return [
    { path: resolve(dir, textOf(config.path) ?? 'terraform.tfstate') },
    ...names.map((workspace) => ({ path: join(workspaces, workspace, 'terraform.tfstate'), workspace })),
  ]
    .filter(({ path }) => existsSync(path))
    .map((file) => ({ ...file, tentative: false, owner: dir }));
}

function s3Target({ type, config }: Backend, workspace: string): string | undefined {
  const [bucket, key] = [textOf(config.bucket), textOf(config.key)];
  if (type !== 's3' || !bucket || !key) return undefined;
  const prefix =
    workspace === 'default' ? '' : `${textOf(config.workspace_key_prefix) ?? 'env:'}/${workspace}/`;
  return `s3://${bucket}/${prefix}${key}`;
}

async function toolOf(dir: string): Promise<string> {
  const providers = await readFile(join(dir, '.terraform.lock.hcl'), 'utf8').catch(() => '');
  return providers.includes('registry.opentofu.org/') ? 'tofu' : 'terraform';
}

/** The error that points from a folder to its remote state. */
export async function remoteBackend(dir: string, backend: Backend, cwd: string): Promise<Candidate> {
  const [source, shown] = [pathSource(cwd, dir), displayPath(cwd, dir)];
  const object = s3Target(backend, await selectedWorkspace(dir));
  const commands = [
    ...(object === undefined ? [] : [[object, '--config-dir', source]]),
    [`${await toolOf(dir)}:${shown}`],
  ].map((words) => shellCommand(['schedfix', 'scan', ...words]));
  const error = new SchedfixError(
    'remote-backend',
    `The state of ${shown === '.' ? 'this folder' : shown} is in its "${backend.type}" backend, and was not read. ` +
      `Run: ${commands.join('  or: ')}`,
  );
  return { ...failure(source, error), reachedBy: object === undefined ? [] : [object] };
}
