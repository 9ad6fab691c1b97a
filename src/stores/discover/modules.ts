import { isTerraformFile } from '../../hcl/file-names.js';
import { blocksOf } from '../../hcl/tree.js';
import { SchedfixError } from '../../model/errors.js';
import { compareText, count } from '../../model/text.js';
import { readFiles } from '../terraform/declarations.js';
import { pathSource } from './classify.js';
import { scanCommand } from './found.js';
import type { Folder } from './walk.js';

/** For a search that found no root: the error to give if it met modules. Its command names one that has a schedule. */
export async function onlyModules(
  source: string,
  folders: readonly Folder[],
  cwd: string,
): Promise<SchedfixError | undefined> {
  const modules = folders
    .filter(({ files }) => files.some(isTerraformFile))
    .sort((left, right) => compareText(left.path, right.path));
  let [example] = modules;
  if (!example) return undefined;
  for (const module of modules) {
    const declared = await readFiles(module.path, module.files.filter(isTerraformFile), /schedule/);
    if (!blocksOf(declared, 'resource').some(({ labels }) => labels[0]?.includes('schedule'))) continue;
    example = module;
    break;
  }
  return new SchedfixError(
    'no-states',
    `There are only modules in ${source === '.' ? 'this folder' : source} (${count(modules.length, 'folder')}), and no root that calls them. ` +
      `To scan one by itself, run: ${scanCommand(pathSource(cwd, example.path))}`,
  );
}
