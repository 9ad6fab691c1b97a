// Where the other readers of an edited file are looked for.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isWithin } from '../model/paths.js';

/** The Git checkout, or without one the nearest folder that holds the file and its roots or projects. */
export function repositoryOf(file: string, roots: readonly string[]): string {
  const above = [dirname(file)];
  for (let dir = dirname(file); dir !== dirname(dir);) above.push((dir = dirname(dir)));
  const common = above.find((dir) => roots.every((root) => isWithin(dir, root)));
  return above.find((dir) => existsSync(join(dir, '.git'))) ?? common ?? dirname(file);
}
