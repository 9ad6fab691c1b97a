// Where a Terraform folder's state is, when its backend says that it is not in the usual place.
import { existsSync, statSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { SchedfixError } from '../../model/errors.js';
import { shellCommand } from '../../model/text.js';
import { textOf } from '../../state/json/values.js';
import { readBackend, selectedWorkspace, type Backend } from '../terraform/backend.js';
import { localStatePath } from '../terraform/inspect.js';
import { displayPath, failure, pathSource, type Candidate } from './found.js';
import { fileIdentity, type StateFile } from './state-file.js';

export async function localBackendFiles(dir: string, { config }: Backend): Promise<StateFile[]> {
  const workspaces = resolve(dir, textOf(config.workspace_dir) ?? 'terraform.tfstate.d');
  const names = await readdir(workspaces).catch(() => []);
  return [
    { path: resolve(dir, textOf(config.path) ?? 'terraform.tfstate') },
    ...names.map((workspace) => ({ path: join(workspaces, workspace, 'terraform.tfstate'), workspace })),
  ]
    .filter(({ path }) => existsSync(path))
    .map((file) => ({ ...file, tentative: false, owner: dir, mayBeEmpty: true }));
}

function s3Target({ type, config }: Backend, workspace: string): string | undefined {
  const [bucket, key] = [textOf(config.bucket), textOf(config.key)];
  if (type !== 's3' || !bucket || !key) return undefined;
  const prefix =
    workspace === 'default' ? '' : `${textOf(config.workspace_key_prefix) ?? 'env:'}/${workspace}/`;
  return `s3://${bucket}/${prefix}${key}`;
}

/** The identity of the file or object that holds a workspace's state, under which a search may also meet it. */
export async function storedIdentity(
  dir: string,
  workspace: string,
  cwd: string,
): Promise<string | undefined> {
  const [backend, path] = [await readBackend(dir), await localStatePath(dir, workspace)];
  if (path === undefined) return backend && s3Target(backend, workspace);
  return existsSync(path) ? fileIdentity(statSync(path, { bigint: true }), pathSource(cwd, path)) : undefined;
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
