import { join, resolve, sep } from 'node:path';
import { isTerraformFile, isTerragruntFile } from '../../hcl/file-names.js';
import { argumentOf, blocksOf, literalsOf } from '../../hcl/tree.js';
import { groupBy } from '../../model/collections.js';
import { dig, textOf } from '../../state/json/values.js';
import type { StoreContext } from '../store.js';
import { readFiles } from '../terraform/declarations.js';
import { renderUnit } from '../terraform/run.js';
import { stackParts } from './stacks.js';
import { isFolder, type Folder } from './walk.js';

/** What a unit's own file says. */
interface UnitFile {
  /** `null` for a computed source. */
  readonly source: unknown;
  readonly hasInclude: boolean;
  readonly hasInputs: boolean;
  readonly isBroken: boolean;
}

async function readUnit({ path, files }: Folder): Promise<UnitFile> {
  const declared = await readFiles(path, files.filter(isTerragruntFile), /\b(source|include|inputs)\b/);
  const [terraform] = blocksOf(declared, 'terraform');
  return {
    source: terraform && literalsOf(terraform).source,
    hasInclude: blocksOf(declared, 'include').length > 0,
    hasInputs: argumentOf(declared, 'inputs') !== undefined,
    isBroken: declared.broken.length > 0,
  };
}

/** The folders that are units. A `terragrunt.hcl` that only others include, with no module of its own, is not one, nor is a stack's template. */
export async function findUnits(folders: readonly Folder[]): Promise<Folder[]> {
  const templates = new Set((await stackParts(folders)).map(({ template }) => template));
  const marked = folders.filter(({ path, files }) => files.some(isTerragruntFile) && !templates.has(path));
  const units: Folder[] = [];
  for (const folder of marked) {
    const below = join(folder.path, sep);
    const isParent = marked.some(({ path }) => path.startsWith(below) && path !== folder.path);
    if (!isParent || folder.files.some(isTerraformFile) || (await mayStandAlone(folder))) units.push(folder);
  }
  return units;
}

/** The templates from which no unit has been generated yet. Until then, only they show what will be deployed. */
export async function unusedTemplates(folders: readonly Folder[]): Promise<Folder[]> {
  const uses = groupBy(await stackParts(folders), ({ template }) => template);
  return folders.filter(({ path }) => uses.get(path)?.every(({ isGenerated }) => !isGenerated));
}

async function mayStandAlone(folder: Folder): Promise<boolean> {
  const { source, hasInclude, isBroken } = await readUnit(folder);
  return isBroken || hasInclude || source !== undefined;
}

/** A unit's `source`: `null` if it has none, `undefined` if Terragrunt cannot say. */
async function moduleSource(unit: Folder, context: StoreContext): Promise<string | null | undefined> {
  const literal = textOf((await readUnit(unit)).source);
  if (literal !== undefined) return literal;
  const rendered = await renderUnit(unit.path, context);
  return rendered === undefined ? undefined : (textOf(dig(rendered, 'terraform', 'source')) ?? null);
}

/** Whether a unit may have inputs and a module on disk, which can be judged without running Terragrunt. */
export async function mayHaveModule(unit: Folder): Promise<boolean> {
  if (!unit.files.includes('terragrunt.hcl')) return false;
  const { source, hasInclude, hasInputs, isBroken } = await readUnit(unit);
  if (!hasInputs && !hasInclude) return isBroken;
  // An include may give both the source and the inputs.
  if (typeof source !== 'string') return true;
  return (await isFolder(resolve(unit.path, source))) || isFolder(join(unit.path, '.terragrunt-cache'));
}

/** The user's own copy of a unit's module. A downloaded one does not count, as an edit to it would be lost. */
export async function moduleOf(unit: Folder, context: StoreContext): Promise<string | undefined> {
  const source = await moduleSource(unit, context);
  if (source === null || source === undefined)
    return unit.files.some(isTerraformFile) ? unit.path : undefined;
  const path = resolve(unit.path, source);
  return (await isFolder(path)) ? path : undefined;
}
