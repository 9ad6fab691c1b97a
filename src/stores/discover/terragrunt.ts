import { join, resolve, sep } from 'node:path';
import { dig, textOf } from '../../state/json/values.js';
import type { StoreContext } from '../store.js';
import { isTerraformFile, isTerragruntFile, readConfiguration } from '../terraform/configuration.js';
import { renderUnit } from '../terraform/run.js';
import { isFolder, type Folder } from './walk.js';

const LITERAL_SOURCE = /^terraform\s*\{[^{}]*?\bsource\s*=\s*"([^"$]+)"/m;

/** The folders that are units. A `terragrunt.hcl` that only others include, with no module of its own, is not one. */
export async function findUnits(folders: readonly Folder[]): Promise<Folder[]> {
  const marked = folders.filter(({ files }) => files.some(isTerragruntFile));
  const units: Folder[] = [];
  for (const folder of marked) {
    const isParent = marked.some(
      ({ path }) => path.startsWith(join(folder.path, sep)) && path !== folder.path,
    );
    if (!isParent || folder.files.some(isTerraformFile) || (await hasModuleOrParent(folder.path)))
      units.push(folder);
  }
  return units;
}

async function hasModuleOrParent(dir: string): Promise<boolean> {
  const { terragrunt = '' } = await readConfiguration(dir);
  return /^include\b|^terraform\s*\{[^{}]*\bsource\s*=/m.test(terragrunt);
}

/** A unit's `source`: `null` if it has none, `undefined` if Terragrunt cannot say. */
async function moduleSource(unit: string, context: StoreContext): Promise<string | null | undefined> {
  const { terragrunt = '' } = await readConfiguration(unit);
  const literal = LITERAL_SOURCE.exec(terragrunt)?.[1];
  if (literal !== undefined) return literal;
  const rendered = await renderUnit(unit, context);
  return rendered === undefined ? undefined : (textOf(dig(rendered, 'terraform', 'source')) ?? null);
}

/** Whether a unit may have inputs and a module on disk, which can be judged without running Terragrunt. */
export async function mayHaveModule({ path }: Folder): Promise<boolean> {
  const { terragrunt = '' } = await readConfiguration(path);
  if (!/^(inputs|include)\b/m.test(terragrunt)) return false;
  const source = LITERAL_SOURCE.exec(terragrunt)?.[1];
  if (source === undefined) return /^inputs\b|\bsource\s*=/m.test(terragrunt);
  return (await isFolder(resolve(path, source))) || isFolder(join(path, '.terragrunt-cache'));
}

/** The user's own copy of a unit's module. A downloaded one does not count, as an edit to it would be lost. */
export async function moduleOf(unit: Folder, context: StoreContext): Promise<string | undefined> {
  const source = await moduleSource(unit.path, context);
  if (source === null || source === undefined)
    return unit.files.some(isTerraformFile) ? unit.path : undefined;
  const path = resolve(unit.path, source);
  return (await isFolder(path)) ? path : undefined;
}
