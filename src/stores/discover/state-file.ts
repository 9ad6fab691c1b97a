import { statSync, type BigIntStats } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Target } from '../../model/location.js';
import { fileError } from '../refusals.js';
import { displayPath, failure, pathSource, type Candidate } from './found.js';

export interface StateFile {
  readonly path: string;
  readonly tentative: boolean;
  /** The folder whose configuration is known to use this state. */
  readonly owner?: string;
  /** A search has listed its folder, and met no configuration. */
  readonly isAlone?: boolean;
  readonly mayBeEmpty?: boolean;
  readonly workspace?: string;
}

/** The folder that a state belongs to by its place, and its workspace. */
export function homeOf(path: string): { dir: string; workspace?: string } {
  const dir = dirname(path);
  if (basename(dirname(dir)) !== 'terraform.tfstate.d') return { dir };
  return { dir: dirname(dirname(dir)), workspace: basename(dir) };
}

export interface FileCandidate extends Candidate {
  /** It has bytes. Moving to a remote backend leaves an empty file behind. */
  readonly hasContent?: boolean;
}

/** The same for every path to one file. Some network file systems give every file the inode 0. */
export function fileIdentity({ dev, ino }: BigIntStats, source: string): string {
  return ino === 0n ? source : `inode ${dev} ${ino}`;
}

/** Nothing, for what a search met and cannot be a state. */
export function fileCandidate(file: StateFile, target: Target, cwd: string): FileCandidate[] {
  const source = pathSource(cwd, file.path);
  const { tentative } = file;
  try {
    // Handing so small a call to another thread costs several times as much as making it.
    const stats = statSync(file.path, { bigint: true });
    if (tentative && (!stats.isFile() || stats.size === 0n)) return [];
    const home = homeOf(file.path);
    const workspace = file.workspace ?? home.workspace;
    const dir = target.configDir ?? file.owner ?? (stats.isFile() && !file.isAlone ? home.dir : undefined);
    const found = {
      source,
      location: { type: 'file', path: source },
      configDir: dir === undefined ? null : displayPath(cwd, dir),
      ...(workspace !== undefined && { workspace }),
      tentative,
      mayBeEmpty: file.mayBeEmpty,
      ...(!stats.isFile() && { isPiped: true }),
    } as const;
    const rank = (target.configDir === undefined ? 0 : 4) + (file.owner === undefined ? 0 : 2);
    return [{ found, identity: fileIdentity(stats, source), rank, hasContent: stats.size > 0n }];
  } catch (error) {
    const problem = fileError(source, 'read', error);
    return tentative && problem.code === 'not-found' ? [] : [failure(source, problem)];
  }
}
