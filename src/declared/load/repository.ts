import { isUtf8 } from 'node:buffer';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type * as Glob from 'tinyglobby';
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
  private readonly listings = new Map<string, string[] | undefined>();

  constructor(
    private readonly dir: string,
    private readonly cwd: string,
    private readonly files?: Pick<Files, 'paths' | 'trial' | 'undecoded'>,
  ) {}

  read(path: string): Source | undefined {
    return cached(this.sources, path, () => {
      const text = this.textOf(path);
      const file = isAbsolute(path) ? relative(this.cwd, path) : join(this.dir, path);
      return text === undefined ? undefined : { file, text };
    });
  }

  noteUndecoded(text: string, line: number, trouble: string): void {
    const { file } = [...this.sources.values()].find((source) => source?.text.normalize() === text) ?? {};
    if (file === undefined) return;
    const message = `It ${trouble}, so its values are taken as unknown. Check it with "terraform console".`;
    this.files?.undecoded.set(file, { message, position: { file, line } });
  }

  /** `undefined` where nothing matches, since the files may be made before the apply. */
  list(dir: string, pattern: string): string[] | undefined {
    const folder = this.ownPathOf(dir);
    // The two glob dialects differ on brackets, `!`, escapes and `**` within a name, and `..` may leave the checkout.
    if (folder === undefined || /[()!\\]|^\/|\.\.|[^/]\*\*|\*\*[^/]/.test(pattern)) return undefined;
    return cached(this.listings, `${folder} ${pattern}`, () => {
      const { globSync } = createRequire(import.meta.url)('tinyglobby') as typeof Glob;
      const names = globSync(pattern, { cwd: folder, dot: true, expandDirectories: false });
      return names.length > 0 && names.every((name) => this.ownPathOf(join(folder, name)))
        ? names
        : undefined;
    });
  }

  private textOf(path: string): string | undefined {
    const file = this.ownPathOf(path);
    try {
      const stats = file === undefined ? undefined : statSync(file);
      const bytes = file && stats?.isFile() && stats.size < LIMITS.size && readFileSync(file);
      if (!bytes || !isUtf8(bytes)) return undefined;
      this.files?.paths.add(file);
      return this.files?.trial?.get(file) ?? bytes.toString();
    } catch {
      return undefined;
    }
  }

  /** The real path of a file or folder in the repository. */
  private ownPathOf(path: string): string | undefined {
    const root = resolve(this.cwd, this.dir);
    try {
      const git = findUp('.git', root);
      const repository = realpathSync(git ? dirname(git) : isWithin(this.cwd, root) ? this.cwd : root);
      const real = realpathSync(resolve(root, path));
      return isWithin(repository, real) && !relative(repository, real).split(sep).includes('.git')
        ? real
        : undefined;
    } catch {
      // The file may be made before the apply, so its absence proves nothing.
      return undefined;
    }
  }
}
