import { homedir } from 'node:os';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { claimOf } from '../stores/registry.js';

/** The folder that a settings file is in, and the one that its paths must be relative to. */
export interface Rebase {
  readonly from: string;
  readonly to: string;
}

export function rebasePath(path: string, { from, to }: Rebase): string {
  if (path.startsWith('~/')) return join(homedir(), path.slice(2));
  if (isAbsolute(path)) return path;
  return relative(to, resolve(from, path)).replaceAll(sep, '/') || '.';
}

export function rebaseTarget(target: string, move: Rebase): string {
  if (target === '-' || target.includes('://')) return target;
  const prefix = claimOf(target)?.prefix;
  if (prefix === undefined) return rebasePath(target, move);
  // In `pulumi:DIR#STACK` and its kin, only DIR is a path.
  return prefix + target.slice(prefix.length).replace(/^[^#]*/, (dir) => rebasePath(dir, move));
}

/** A glob that starts with `*` matches from any folder already, and matches remote sources too. */
export function rebaseSourceGlob(glob: string, move: Rebase): string {
  return glob.startsWith('*', claimOf(glob)?.prefix.length) ? glob : rebaseTarget(glob, move);
}
