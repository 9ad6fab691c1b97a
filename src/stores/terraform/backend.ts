// What `terraform init` and `terraform workspace select` leave in a working folder.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { terraformDataDir } from '../../model/terraform-data.js';
import { textOf } from '../../state/json/values.js';
import { fieldsOf, parseFields, type Fields } from '../json.js';

export interface Backend {
  readonly type: string;
  /** Can hold credentials: never quote more than the names of places from it. */
  readonly config: Fields;
}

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

export async function selectedWorkspace(dir: string): Promise<string> {
  return textOf(process.env.TF_WORKSPACE) ?? ((await readDataFile(dir, 'environment')).trim() || 'default');
}
