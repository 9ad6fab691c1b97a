import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The commit that this checkout's speed is held against. */
export const BASELINE = '8b46553';
const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Builds a commit from git history, on this checkout's dependencies, and gives the path of its CLI. */
export function buildCommit(dir, commit) {
  const [cwd, archive] = [join(dir, commit), join(dir, `${commit}.tar`)];
  mkdirSync(cwd);
  execFileSync('git', ['archive', '--output', archive, commit, ':!test'], { cwd: ROOT });
  execFileSync('tar', ['-xf', archive], { cwd });
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  const bundle = "import('./scripts/bundle.js').then(({ bundle }) => bundle())";
  execFileSync(process.execPath, ['-e', bundle], { cwd });
  return join(cwd, 'dist/cli.js');
}
