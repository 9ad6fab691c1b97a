import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { cached } from '../model/collections.js';
import { isWithin } from '../model/paths.js';
import { realPath } from '../stores/discover/found.js';

function rootAbove(path: string): string | undefined {
  if (existsSync(join(path, '.git'))) return path;
  return dirname(path) === path ? undefined : rootAbove(dirname(path));
}

/**
 * Spells paths from the root of the working folder's Git checkout, so that a file of a submodule keeps its place in it.
 * A file outside that is spelt from its own checkout, and a file in none stays as it is.
 */
export function fromRepositoryRoot(cwd: string): (path: string) => string {
  const home = rootAbove(cwd);
  const spelt = new Map<string, string>();
  return (path) =>
    cached(spelt, path, () => {
      const file =
        home !== undefined && isWithin(home, resolve(cwd, path)) ? resolve(cwd, path) : realPath(cwd, path);
      const root = home !== undefined && isWithin(home, file) ? home : rootAbove(file);
      return root === undefined ? path : relative(root, file) || '.';
    });
}
