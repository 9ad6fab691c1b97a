import { homedir } from 'node:os';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';

/** The folder that a settings file is in, and the one that its paths must be relative to. */
export interface Move {
  readonly from: string;
  readonly to: string;
}

/** In `pulumi:DIR#STACK` and its kin, only DIR is a path. */
const TOOL_TARGET = /^((?:terraform|tofu|terragrunt|pulumi):)([^#]*)(#.*)?$/s;

export function rebasePath(path: string, { from, to }: Move): string {
  if (path.startsWith('~/')) return join(homedir(), path.slice(2));
  if (isAbsolute(path)) return path;
  return relative(to, resolve(from, path)).replaceAll(sep, '/') || '.';
}

export function rebaseTarget(target: string, move: Move): string {
  if (target === '-' || target.includes('://')) return target;
  const [, prefix, dir, name = ''] = TOOL_TARGET.exec(target) ?? [];
  return prefix ? prefix + rebasePath(dir ?? '', move) + name : rebasePath(target, move);
}

/** A glob that starts with `*` matches from any folder already, and matches remote sources too. */
export function rebaseSourceGlob(glob: string, move: Move): string {
  return (TOOL_TARGET.exec(glob)?.[2] ?? glob).startsWith('*') ? glob : rebaseTarget(glob, move);
}
