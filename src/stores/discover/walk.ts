import type { Dirent } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, join, sep } from 'node:path';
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
        else if ((await stat(child).catch(() => undefined))?.isDirectory()) links.push(child);
        else files.push(entry.name);
      }),
    );
  }

  const realRoot = await realpath(root);
  await visit(root, realRoot);
  while (links.length > 0) {
    const pending = links.sort(compareText);
    links = [];
    for (const link of pending) {
      const real = await realpath(link);
      // A link back to a folder above is a loop, and would drag in everything beside the search.
      const above = join(real, sep);
      if (!realRoot.startsWith(above) && !(await realpath(join(link, '..'))).startsWith(above))
        await visit(link, real);
    }
  }
  return folders;
}
