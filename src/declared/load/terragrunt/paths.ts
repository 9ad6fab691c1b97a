// Terragrunt's functions that only look at paths.
import { existsSync, statSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { findUp } from '../../../hcl/find-up.js';

/** The folders that a file's functions see. All are absolute, and may be yet to be generated. */
export interface Folders {
  /** The unit, or the folder of a file that `read_terragrunt_config` reads. */
  readonly dir: string;
  /** The unit, also within a file that the unit reads. */
  readonly original: string;
  /** The folder of the include that is being read, or of the unit's only include. */
  readonly included: () => string | undefined;
  /** For a path that a stack generates, the file that the stack copies there. Any other path is its own origin. */
  readonly originOf: (path: string) => string;
}

export const UNIT_FILE = 'terragrunt.hcl';

export function isFolder(path: string): boolean {
  // `statSync` alone would throw for a path that leads through a file.
  return existsSync(path) && statSync(path).isDirectory();
}

const slashed = (path: string): string => path.split(sep).join('/');

function between(from: string | undefined, to: string | undefined): string | undefined {
  return from && to && slashed(relative(from, to) || '.');
}

/** `undefined` where the function is of another kind, or its result is not known. */
export function folderFrom(name: string, { dir, original, included }: Folders): string | undefined {
  const repository = (): string | undefined => findUp('.git', dir)?.replace(/.\.git$/, '');
  switch (name) {
    case 'get_terragrunt_dir':
      return slashed(dir);
    case 'get_original_terragrunt_dir':
      return slashed(original);
    case 'get_parent_terragrunt_dir':
      return included()?.split(sep).join('/');
    case 'path_relative_to_include':
      return between(included(), dir);
    case 'path_relative_from_include':
      return between(dir, included());
    case 'get_repo_root':
      return repository()?.split(sep).join('/');
    case 'get_path_from_repo_root':
      return between(repository(), dir);
    case 'get_path_to_repo_root':
      return between(dir, repository());
    default:
      return undefined;
  }
}

export function findInParentFolders(name: string, { dir, originOf }: Folders): string | undefined {
  for (let below = dir; dirname(below) !== below; below = dirname(below)) {
    const path = join(dirname(below), name);
    if (existsSync(originOf(path))) return slashed(path);
  }
  return undefined;
}
