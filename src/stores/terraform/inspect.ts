// What a working folder shows about its state that `state pull` hides.
import { open, readdir, readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { textOf } from '../../state/json/values.js';
import { readBackend } from './backend.js';
import { declaredBackend, declaresEncryption, readConfiguration } from './configuration.js';

/** Errs towards yes: a wrong yes costs a full backup, and a wrong no puts plaintext on the disk. */
export async function mayBeEncrypted(dir: string | undefined): Promise<boolean> {
  if (dir === undefined || textOf(process.env.TF_ENCRYPTION)) return true;
  const { terraform, complete } = await readConfiguration(dir);
  return !complete || declaresEncryption(terraform);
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
  const type = backend?.type ?? declaredBackend((await readConfiguration(dir)).terraform) ?? 'local';
  if (type !== 'local') return undefined;
  const path =
    workspace === 'default'
      ? (textOf(backend?.config.path) ?? 'terraform.tfstate')
      : join(textOf(backend?.config.workspace_dir) ?? 'terraform.tfstate.d', workspace, 'terraform.tfstate');
  return resolve(dir, path);
}

/** The first bytes of that file. */
export async function storedHead(dir: string, workspace: string): Promise<Buffer | undefined> {
  const path = await localStatePath(dir, workspace);
  const file = path === undefined ? undefined : await open(path, 'r').catch(() => undefined);
  try {
    return (await file?.read(Buffer.alloc(200), 0, 200, 0))?.buffer;
  } finally {
    await file?.close();
  }
}
