import { isUtf8 } from 'node:buffer';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import { findUp } from '../../hcl/find-up.js';
import { cached } from '../../model/collections.js';
import { isWithin } from '../../model/paths.js';
import { LIMITS } from '../evaluate/budget.js';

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
