import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The path of `name` in `dir`, or in the nearest folder above it that has one. */
export function findUp(name: string, dir: string): string | undefined {
  if (existsSync(join(dir, name))) return join(dir, name);
  return dirname(dir) === dir ? undefined : findUp(name, dirname(dir));
}
