import { isAbsolute, relative, resolve, sep } from 'node:path';

/** Where `terraform init` keeps a root module's backend, workspace and installed modules. */
export function terraformDataDir(root: string): string {
  const named = process.env.TF_DATA_DIR ?? '';
  return resolve(root, named === '' ? '.terraform' : named);
}

/** Whether `path` is `folder` itself, or lies under it. */
export function isWithin(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps.split(sep)[0] !== '..' && !isAbsolute(steps);
}
