import { join, relative, sep } from 'node:path';
import type { Target } from '../../model/location.js';
import { readBackend } from '../terraform/backend.js';
import { isTerraformFile } from '../terraform/configuration.js';
import { displayPath, pathSource, type Candidate } from './found.js';
import { likelihoodOfState, type Likelihood } from './names.js';
import { fileCandidate, homeOf, type StateFile } from './state-file.js';
import { localBackendFiles, remoteBackend } from './terraform-folder.js';
import type { Folder } from './walk.js';

export interface Matches {
  readonly base: string;
  readonly folders: readonly Folder[];
  /** The files that a glob matched. */
  readonly files: readonly string[];
}

function stateFiles(paths: readonly string[], wanted: readonly Likelihood[]): StateFile[] {
  return paths.flatMap((path) => {
    const likelihood = likelihoodOfState(path.replaceAll(sep, '/'));
    return wanted.includes(likelihood) ? [{ path, tentative: likelihood !== 'certain' }] : [];
  });
}

/** The states among what a search met, and the configured folders whose state is elsewhere or yet to come. */
export async function classify(
  { base, folders, files }: Matches,
  target: Target,
  cwd: string,
): Promise<Candidate[]> {
  const configured = new Set(
    folders.filter((folder) => folder.files.some(isTerraformFile)).map(({ path }) => path),
  );
  const listed = new Set(folders.map(({ path }) => path));
  const met = folders.flatMap(({ path, files: names }) => names.map((name) => join(path, name)));
  const stateIn = new Map<string, 'empty' | 'content'>();
  const look = (file: StateFile): Candidate[] => {
    const candidates = fileCandidate(file, target, cwd);
    if (file.owner !== undefined && !file.tentative && stateIn.get(file.owner) !== 'content')
      stateIn.set(file.owner, candidates[0]?.hasContent === false ? 'empty' : 'content');
    return candidates;
  };

  const states = [
    ...stateFiles(met, ['certain', 'likely']),
    ...stateFiles(files, ['certain', 'likely', 'possible']),
  ].flatMap((file) => {
    const { dir } = homeOf(file.path);
    return look(configured.has(dir) ? { owner: dir, ...file } : { isAlone: listed.has(dir), ...file });
  });

  const remote = new Set<string>();
  const others = await Promise.all(
    Array.from(configured, async (dir): Promise<Candidate[]> => {
      const backend = await readBackend(dir);
      if (backend && backend.type !== 'local' && stateIn.get(dir) !== 'content') {
        remote.add(displayPath(cwd, dir));
        return [await remoteBackend(dir, backend, cwd)];
      }
      const followed = backend?.type === 'local' ? await localBackendFiles(dir, backend) : [];
      if (followed.length > 0) return followed.flatMap(look);
      if (stateIn.has(dir) || relative(base, dir).split(sep).includes('modules')) return [];
      const shown = displayPath(cwd, dir);
      const location = { type: 'configuration', dir: shown } as const;
      return [
        {
          found: {
            source: pathSource(cwd, dir),
            location,
            configDir: shown,
            tentative: false,
            mayBeEmpty: true,
          },
        },
      ];
    }),
  );

  const isLeftover = ({ found, hasContent }: Candidate & { hasContent?: boolean }): boolean =>
    hasContent === false && 'configDir' in found && remote.has(found.configDir ?? '');
  return [...states.filter((state) => !isLeftover(state)), ...others.flat()];
}
