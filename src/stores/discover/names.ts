// What a search makes of a name, on disk and in a bucket alike.
import { stackPlace } from '../pulumi/lock.js';

/** Marks a folder of journals and backups, whatever it is called. */
export const DATA_FOLDER_MARKER = '.schedfix-data';

const SKIPPED_FOLDERS = new Set(['.git', '.schedfix', '.terraform', '.terragrunt-cache', 'node_modules']);

const NEVER_A_STATE = [
  /\.(backup|bak|attrs)(\.gz|\.zst)?$/,
  /\.(tf|tofu|tfvars|tftest|hcl)\.json$/,
  /\.(tflock|lock\.info|lock\.hcl|lock\.json)$/,
  // Every Pulumi project in TypeScript has these, and is still to be told where its state is.
  /(^|\/)(package|package-lock|tsconfig)\.json$/,
];

export function isPulumiProjectFile(name: string): boolean {
  return /^Pulumi\.(ya?ml|json)$/.test(name);
}

/** Whether a search passes over an entry of the folder named `parent`. */
export function isSkipped(parent: string, name: string): boolean {
  // The rest of `.pulumi` is history, backups, locks, plugins and credentials.
  return parent === '.pulumi' ? name !== 'stacks' : SKIPPED_FOLDERS.has(name);
}

/** Terraform leaves an empty file under these names before its first write, and after a move to another backend. */
export function isTerraformStateName(path: string): boolean {
  return /\.tfstate(\.\d+)?(\.backup)?$/.test(path);
}

/** `likely` is JSON, which a folder search reads; `possible` is read only under a glob or an S3 prefix. */
export type Likelihood = 'certain' | 'likely' | 'possible' | 'never';

/** Takes a path with forward slashes, or an object key. */
export function likelihoodOfState(path: string): Likelihood {
  if (stackPlace(path) || /\.tfstate(\.gz|\.zst)?$/.test(path)) return 'certain';
  if (/(^|\/)\.pulumi\/stacks\//.test(path) || NEVER_A_STATE.some((name) => name.test(path))) return 'never';
  return /\.json(\.gz|\.zst)?$/.test(path) ? 'likely' : 'possible';
}
