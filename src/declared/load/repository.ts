import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { cached } from '../../model/collections.js';
import { isWithin } from '../../model/paths.js';
import { LIMITS } from '../evaluate/budget.js';

/** The path of `name` in `dir`, or in the nearest folder above it that has one. */
export function findUp(name: string, dir: string): string | undefined {
  if (existsSync(join(dir, name))) return join(dir, name);
  return dirname(dir) === dir ? undefined : findUp(name, dirname(dir));
}

/**
 * Reads files for `file()`. A scanned pull request must not be able to put a runner's own files in a report, so
 * nothing is read outside the Git checkout, or in `.git`. With no checkout, the working folder stands in for one.
 */
export function repositoryReader(root: string, cwd: string): (path: string) => string | undefined {
  const read = (path: string): string | undefined => {
    try {
      const git = findUp('.git', root);
      const repository = realpathSync(git ? dirname(git) : isWithin(cwd, root) ? cwd : root);
      const file = realpathSync(resolve(root, path));
      const stats = statSync(file);
      const isOwn = isWithin(repository, file) && !relative(repository, file).split(sep).includes('.git');
      const bytes = isOwn && stats.isFile() && stats.size < LIMITS.size && readFileSync(file);
      return bytes && isUtf8(bytes) ? bytes.toString() : undefined;
    } catch {
      // It may be made before the apply, so its absence proves nothing.
      return undefined;
    }
  };
  const texts = new Map<string, string | undefined>();
  return (path) => cached(texts, path, () => read(path));
}
