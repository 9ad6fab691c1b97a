import { isUtf8 } from 'node:buffer';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { findUp } from '../../hcl/find-up.js';
import type { Source } from '../../hcl/tree.js';
import { cached } from '../../model/collections.js';
import { isWithin } from '../../model/paths.js';
import { LIMITS } from '../evaluate/budget.js';
import type { Files } from './files.js';

/**
 * The files that `file()` can read, by their paths from the root module in `dir`. A scanned pull request must not be able
 * to put a runner's own files in a report, so nothing is read outside the Git checkout, or in `.git`. With no checkout, the
 * working folder stands in for one.
 */
export class Repository {
  private readonly sources = new Map<string, Source | undefined>();

  constructor(
    private readonly dir: string,
    private readonly cwd: string,
    private readonly files?: Pick<Files, 'paths' | 'trial'>,
  ) {}

  read(path: string): Source | undefined {
    return cached(this.sources, path, () => {
      const text = this.textOf(path);
      const file = isAbsolute(path) ? relative(this.cwd, path) : join(this.dir, path);
      return text === undefined ? undefined : { file, text };
    });
  }

  private textOf(path: string): string | undefined {
    const root = resolve(this.cwd, this.dir);
    try {
      const git = findUp('.git', root);
      const repository = realpathSync(git ? dirname(git) : isWithin(this.cwd, root) ? this.cwd : root);
      const file = realpathSync(resolve(root, path));
      const stats = statSync(file);
      const isOwn = isWithin(repository, file) && !relative(repository, file).split(sep).includes('.git');
      const bytes = isOwn && stats.isFile() && stats.size < LIMITS.size && readFileSync(file);
      if (!bytes || !isUtf8(bytes)) return undefined;
      this.files?.paths.add(file);
      return this.files?.trial?.get(file) ?? bytes.toString();
    } catch {
      // The file may be made before the apply, so its absence proves nothing.
      return undefined;
    }
  }
}
