import { isAbsolute, relative, resolve, sep } from 'node:path';

/** The folder that a settings file is in, and the one that its paths must be relative to. */
export interface Move {
  readonly from: string;
  readonly to: string;
}

const TOOL_PREFIX = /^(terraform|tofu|terragrunt|pulumi):/;

export function rebasePath(path: string, { from, to }: Move): string {
  if (isAbsolute(path)) return path;
  return relative(to, resolve(from, path)).replaceAll(sep, '/') || '.';
}

export function rebaseTarget(target: string, move: Move): string {
  if (target === '-' || target.includes('://')) return target;
  const prefix = TOOL_PREFIX.exec(target)?.[0] ?? '';
  return prefix + rebasePath(target.slice(prefix.length), move);
}

/** A glob that starts with `*` matches from any folder already, and matches remote sources too. */
export function rebaseSourceGlob(glob: string, move: Move): string {
  if (glob.replace(TOOL_PREFIX, '').startsWith('*')) return glob;
  // In `pulumi:DIR#STACK` and its kin, only DIR is a path.
  const hash = TOOL_PREFIX.test(glob) ? glob.indexOf('#') : -1;
  return hash === -1 ? rebaseTarget(glob, move) : rebaseTarget(glob.slice(0, hash), move) + glob.slice(hash);
}
