import { resolve } from 'node:path';

/** Where `terraform init` keeps a root module's backend, workspace and installed modules. */
export function terraformDataDir(root: string): string {
  const named = process.env.TF_DATA_DIR ?? '';
  return resolve(root, named === '' ? '.terraform' : named);
}
