import { join, resolve, sep } from 'node:path';
import { textOf } from '../../state/json/values.js';
import { fieldsOf, parseFields } from '../json.js';
import type { StoreContext } from '../store.js';
import { isTerraformFile, isTerragruntFile, readConfiguration } from '../terraform/configuration.js';
import { runTerraform } from '../terraform/run.js';
import { isFolder, type Folder } from './walk.js';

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
async function moduleSource(unit: string, { cwd, signal }: StoreContext): Promise<string | null | undefined> {
  const { terragrunt = '' } = await readConfiguration(unit);
  const literal = /^terraform\s*\{[^{}]*?\bsource\s*=\s*"([^"$]+)"/m.exec(terragrunt)?.[1];
  if (literal !== undefined) return literal;
  try {
    const rendered = await runTerraform({ tool: 'terragrunt', dir: unit }, ['render', '--json'], {
      cwd,
      signal,
    });
    return textOf(fieldsOf(parseFields(rendered.toString()).terraform).source) ?? null;
  } catch {
    // Pulling the state meets the same failure, and reports it.
    signal?.throwIfAborted();
    return undefined;
  }
}

/** The user's own copy of a unit's module. A downloaded one does not count, as an edit to it would be lost. */
export async function moduleOf(unit: Folder, context: StoreContext): Promise<string | undefined> {
  const source = await moduleSource(unit.path, context);
  if (source === null || source === undefined)
    return unit.files.some(isTerraformFile) ? unit.path : undefined;
  const path = resolve(unit.path, source);
  return (await isFolder(path)) ? path : undefined;
}
