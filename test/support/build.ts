import { execFileSync } from 'node:child_process';

/** Command tests run the built CLI, so the build must be current. */
export default function setup(): void {
  execFileSync(process.execPath, ['--eval', "import('./scripts/bundle.js').then(({ bundle }) => bundle())"], {
    stdio: 'inherit',
  });
}
