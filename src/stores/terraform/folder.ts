// What a working folder shows about its state, without running the tool.
import { existsSync } from 'node:fs';
import { open, readdir, readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { overProcessEnv, type Env } from '../../model/env.js';
import { terraformDataDir } from '../../model/paths.js';
import { fieldsOf, parseFields, textOf } from '../../state/json/values.js';
import { declaredBackend, declaresEncryption, type Backend } from './declarations.js';

async function readDataFile(dir: string, name: string): Promise<string> {
  const path = join(terraformDataDir(dir), name);
  // It is mostly absent, and a failed read costs many times as much as this look.
  return existsSync(path) ? readFile(path, 'utf8').catch(() => '') : '';
}

/** The backend that a folder was initialised with, if any. */
export async function readBackend(dir: string): Promise<Backend | undefined> {
  const backend = fieldsOf(parseFields(await readDataFile(dir, 'terraform.tfstate')).backend);
  const type = textOf(backend.type);
  return type === undefined ? undefined : { type, config: fieldsOf(backend.config) };
}

/** The backend that a folder was initialised with, or else the one that it declares. */
export async function backendOf(dir: string): Promise<Backend | undefined> {
  return (await readBackend(dir)) ?? (await declaredBackend(dir)) ?? undefined;
}

export async function selectedWorkspace(dir: string, env?: Env): Promise<string> {
  return (
    textOf(overProcessEnv(env).TF_WORKSPACE) ?? ((await readDataFile(dir, 'environment')).trim() || 'default')
  );
}

/** Errs towards yes: a wrong yes costs a full backup, and a wrong no puts plaintext on the disk. */
export async function mayBeEncrypted(dir: string | undefined, env?: Env): Promise<boolean> {
  if (dir === undefined || textOf(overProcessEnv(env).TF_ENCRYPTION)) return true;
  return (await declaresEncryption(dir)) ?? true;
}

/** Whether a Terragrunt unit, or a file above it that it may include, sets TF_ENCRYPTION for the tool. */
export async function setsEncryptionVariable(dir: string): Promise<boolean> {
  for (const name of await readdir(dir).catch(() => [])) {
    if (!/\.hcl(\.json)?$/.test(name)) continue;
    if ((await readFile(join(dir, name), 'utf8').catch(() => '')).includes('TF_ENCRYPTION')) return true;
  }
  return dirname(dir) !== dir && setsEncryptionVariable(dirname(dir));
}

/** The file of a workspace's state, where the backend is the local disk. */
export async function localStatePath(dir: string, workspace: string): Promise<string | undefined> {
  const backend = await readBackend(dir);
  const known = backend ?? (await declaredBackend(dir));
  if (known !== undefined && known?.type !== 'local') return undefined;
  const path =
    workspace === 'default'
      ? (textOf(backend?.config.path) ?? 'terraform.tfstate')
      : join(textOf(backend?.config.workspace_dir) ?? 'terraform.tfstate.d', workspace, 'terraform.tfstate');
  return resolve(dir, path);
}

/** The workspaces that have a state, where the backend is the local disk. */
export async function localWorkspaces(dir: string): Promise<string[] | undefined> {
  const [main, other] = [await localStatePath(dir, 'default'), await localStatePath(dir, 'other')];
  if (main === undefined || other === undefined) return undefined;
  const folder = dirname(dirname(other));
  const names = (await readdir(folder).catch(() => [])).filter((name) =>
    existsSync(join(folder, name, 'terraform.tfstate')),
  );
  return names.length === 0 || existsSync(main) ? ['default', ...names] : names;
}

/** The first bytes of a state in a local backend. */
export async function storedHead(dir: string, workspace: string): Promise<Buffer | undefined> {
  const path = await localStatePath(dir, workspace);
  const file = path === undefined ? undefined : await open(path, 'r').catch(() => undefined);
  try {
    return (await file?.read(Buffer.alloc(200), 0, 200, 0))?.buffer;
  } finally {
    await file?.close();
  }
}

/** The S3 object of a workspace's state, as a target. */
export function s3Target({ type, config }: Backend, workspace: string): string | undefined {
  const [bucket, key] = [textOf(config.bucket), textOf(config.key)];
  if (type !== 's3' || !bucket || !key) return undefined;
  const prefix =
    workspace === 'default' ? '' : `${textOf(config.workspace_key_prefix) ?? 'env:'}/${workspace}/`;
  return `s3://${bucket}/${prefix}${key}`;
}
