import type { Dirent } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import { isTerraformFile } from '../../hcl/file-names.js';
import { terraformDataDir } from '../../model/paths.js';
import { compareText } from '../../model/text.js';
import { DATA_FOLDER_MARKER, isSkipped } from './names.js';

/** Enough to keep the disk busy. Listing all at once would hold kilobytes for each. */
const FOLDERS_AT_ONCE = 64;

export interface Folder {
  readonly path: string;
  /** The names of its files, and of its links to anything but a folder. */
  readonly files: readonly string[];
}

export interface Walk {
  readonly signal: AbortSignal | undefined;
  readonly onUnreadable: (path: string, error: unknown) => void;
}

/** The entries of a folder that a search may look at. */
export async function searchableEntries(path: string): Promise<Dirent[]> {
  const entries = await readdir(path, { withFileTypes: true });
  const parent = basename(path);
  if (parent === '.schedfix' || entries.some(({ name }) => name === DATA_FOLDER_MARKER)) return [];
  return entries.filter(({ name }) => !isSkipped(parent, name));
}

export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

/** Whether a link to a folder points above itself. That is a loop, and would drag in all that is beside the search. */
export async function leadsBack(link: string): Promise<boolean> {
  const target = join(await realpath(link), sep);
  for (let dir = dirname(link); ; dir = dirname(dir)) {
    if (join(await realpath(dir), sep).startsWith(target)) return true;
    if (dir === dirname(dir)) return false;
  }
}

/** A folder's path as the search reached it, and with its links resolved. */
interface Reached {
  readonly path: string;
  readonly real: string;
}

/** Each folder at or under `root`, once. Links are followed last, so that a folder keeps its own name. */
export async function walk(root: string, { signal, onUnreadable }: Walk): Promise<Folder[]> {
  const folders: Folder[] = [];
  const visited = new Set<string>();
  const waiting: Reached[] = [];
  const links: string[] = [];

  async function visit({ path, real }: Reached): Promise<void> {
    if (visited.has(real)) return;
    visited.add(real);
    const entries = await searchableEntries(path).catch((error: unknown) => {
      onUnreadable(path, error);
      return [];
    });
    const files: string[] = [];
    folders.push({ path, files });
    for (const entry of entries) {
      const { name } = entry;
      if (entry.isDirectory()) waiting.push({ path: join(path, name), real: join(real, name) });
      else if (entry.isFile()) files.push(name);
      else if (!entry.isSymbolicLink()) continue;
      else if (await isFolder(join(path, name))) links.push(join(path, name));
      else files.push(name);
    }
  }

  async function visitTree(path: string): Promise<void> {
    waiting.push({ path, real: await realpath(path) });
    while (waiting.length > 0) {
      signal?.throwIfAborted();
      await Promise.all(waiting.splice(-FOLDERS_AT_ONCE).map(visit));
    }
  }

  await visitTree(root);
  while (links.length > 0) {
    for (const link of links.splice(0).sort(compareText)) if (!(await leadsBack(link))) await visitTree(link);
  }
  return folders;
}

/** A search skips `.terraform` by its name, but `TF_DATA_DIR` can give that folder any other. */
export function withoutTerraformData(folders: readonly Folder[]): Folder[] {
  const listed = new Set(folders.map(({ path }) => path));
  const roots = folders.filter(({ files }) => files.some(isTerraformFile)).map(({ path }) => path);
  const isWithin = (path: string, dir: string): boolean => (path + sep).startsWith(dir + sep);
  const dataDirs = roots.flatMap((root) => {
    const dir = terraformDataDir(root);
    return listed.has(dir) && !isWithin(root, dir) && !roots.includes(dir) ? dir : [];
  });
  return folders.filter(({ path }) => !dataDirs.some((dir) => isWithin(path, dir)));
}
