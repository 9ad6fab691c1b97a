import type { Dirent } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import { compareText } from '../../model/text.js';
import { DATA_FOLDER_MARKER, isSkipped } from './names.js';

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

/** Each folder at or under `root`, once. Links are followed last, so that a folder keeps its own name. */
export async function walk(root: string, { signal, onUnreadable }: Walk): Promise<Folder[]> {
  const folders: Folder[] = [];
  const visited = new Set<string>();
  let links: string[] = [];

  async function visit(path: string, real: string): Promise<void> {
    signal?.throwIfAborted();
    if (visited.has(real)) return;
    visited.add(real);
    const entries = await searchableEntries(path).catch((error: unknown) => {
      onUnreadable(path, error);
      return [];
    });
    const files: string[] = [];
    folders.push({ path, files });
    await Promise.all(
      entries.map(async (entry) => {
        const child = join(path, entry.name);
        if (entry.isDirectory()) await visit(child, join(real, entry.name));
        else if (entry.isFile()) files.push(entry.name);
        else if (!entry.isSymbolicLink()) return;
        else if (await isFolder(child)) links.push(child);
        else files.push(entry.name);
      }),
    );
  }

  await visit(root, await realpath(root));
  while (links.length > 0) {
    const pending = links.sort(compareText);
    links = [];
    for (const link of pending) if (!(await leadsBack(link))) await visit(link, await realpath(link));
  }
  return folders;
}
