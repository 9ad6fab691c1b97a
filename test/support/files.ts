import { cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export function fixture(path: string): string {
  return join(ROOT, 'test/fixtures', path);
}

/** A folder that lives as long as the running test, holding a copy of a fixture folder if one is named. */
export function scratch(fixtureDir?: string): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'schedfix-test-')));
  onTestFinished(() => {
    rmSync(dir, { recursive: true, force: true });
  });
  if (fixtureDir) cpSync(fixture(fixtureDir), dir, { recursive: true });
  return dir;
}
