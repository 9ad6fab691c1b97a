import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { isConfiguration, isTerragruntFile } from '../../hcl/file-names.js';
import type { Target } from '../../model/location.js';
import { compareText } from '../../model/text.js';
import { fileError, isMissing } from '../refusals.js';
import type { StoreContext } from '../store.js';
import { classify, fileCandidate, pathSource, unitsAndProjects, type Matches } from './classify.js';
import { displayPath, failure, nothingFound, type Candidate, type Search } from './found.js';
import { expandGlob, isGlob } from './glob.js';
import { onlyModules } from './modules.js';
import { isPulumiProjectFile } from './names.js';
import { isFolder, walk, withoutTerraformData, type Folder, type Walk } from './walk.js';

async function matchGlob(pattern: string, cwd: string, options: Walk): Promise<Matches> {
  const { base, matches } = await expandGlob(pattern, cwd, options);
  const folders = new Map<string, Folder>();
  const files: string[] = [];
  for (const path of matches.sort(compareText)) {
    if (folders.has(path)) continue;
    if (!(await isFolder(path))) files.push(path);
    else for (const folder of await walk(path, options)) folders.set(folder.path, folder);
  }
  return { base, folders: [...folders.values()], files };
}

/** The `pulumi:` or `terragrunt:` target to suggest for a folder in which the search found no state. */
function betterTarget({ base, folders }: Matches, cwd: string): string | undefined {
  const holding = (wanted: (name: string) => boolean): string[] =>
    folders
      .filter(({ files }) => files.some(wanted))
      .map(({ path }) => path)
      .sort(compareText);
  const [project] = holding(isPulumiProjectFile);
  if (project !== undefined) return `pulumi:${displayPath(cwd, project)}`;
  return holding(isTerragruntFile).length > 0 ? `terragrunt:${displayPath(cwd, base)}` : undefined;
}

/** What a file, a folder or a glob names. A path that exists is never taken as a glob. */
export async function searchLocal(target: Target, { cwd, signal }: StoreContext): Promise<Search> {
  const path = resolve(cwd, target.target);
  const stats = await stat(path).catch((error: unknown) => {
    if (isMissing(error) && isGlob(target.target)) return undefined;
    throw fileError(target.target, 'read', error);
  });
  if (stats && !stats.isDirectory())
    return { candidates: fileCandidate({ path, tentative: false }, target, cwd) };

  const unreadable: Candidate[] = [];
  const options: Walk = {
    signal,
    onUnreadable(folder, error) {
      const source = pathSource(cwd, folder);
      unreadable.push(failure(source, fileError(source, 'searched', error)));
    },
  };
  const met = stats
    ? { base: path, folders: await walk(path, options), files: [] }
    : await matchGlob(target.target, cwd, options);
  const matches = { ...met, folders: withoutTerraformData(met.folders) };
  const candidates = [...(await classify(matches, target, cwd)), ...unreadable];

  const source = stats ? pathSource(cwd, path) : target.target;
  const ifNothing = async (): Promise<Candidate> => {
    const better = betterTarget(matches, cwd);
    const modules = better === undefined ? await onlyModules(source, matches.folders, cwd) : undefined;
    return failure(source, modules ?? nothingFound(source, better));
  };
  const callers = matches.folders
    .filter(({ files }) => files.some(isConfiguration))
    .map((folder) => folder.path);
  return { candidates, unread: await unitsAndProjects(matches.folders, cwd), callers, ifNothing };
}
