import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const RELEASE = 'dd28906';
const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Builds the release from git history, on this checkout's dependencies, and gives the path of its CLI. */
export function buildRelease(dir) {
  const [cwd, archive] = [join(dir, 'release'), join(dir, 'release.tar')];
  mkdirSync(cwd);
  execFileSync('git', ['archive', '--output', archive, RELEASE, ':!test'], { cwd: ROOT });
  execFileSync('tar', ['-xf', archive], { cwd });
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  const bundle = "import('./scripts/bundle.js').then(({ bundle }) => bundle())";
  execFileSync(process.execPath, ['-e', bundle], { cwd });
  return join(cwd, 'dist/cli.js');
}
