import type { Dirent, readdir } from 'node:fs';
import { join, resolve } from 'node:path';
import { isMissing } from '../refusals.js';
import { isFolder, leadsBack, searchableEntries, type Walk } from './walk.js';

const SPECIAL = /[*?[\]{}]|[+@!]\(/;

export function isGlob(text: string): boolean {
  return SPECIAL.test(text);
}

type DirEntry = Pick<Dirent, 'name' | 'isFile' | 'isDirectory' | 'isSymbolicLink'>;

/** A folder's entries with each link shown as what it leads to, since the matcher never matches a linked folder. */
async function entriesToMatch(dir: string): Promise<DirEntry[]> {
  const entries: DirEntry[] = [];
  for (const entry of await searchableEntries(dir)) {
    if (!entry.isSymbolicLink()) {
      entries.push(entry);
      continue;
    }
    const link = join(dir, entry.name);
    const folder = await isFolder(link);
    if (folder && (await leadsBack(link))) continue;
    entries.push({
      name: entry.name,
      isFile: () => !folder,
      isDirectory: () => folder,
      isSymbolicLink: () => false,
    });
  }
  return entries;
}

/** The folder that a glob searches, and the absolute paths of the files and folders that it matches. */
export async function expandGlob(
  pattern: string,
  cwd: string,
  { signal, onUnreadable }: Walk,
): Promise<{ base: string; matches: string[] }> {
  const { glob } = await import('tinyglobby');
  const segments = pattern.split(process.platform === 'win32' ? /[\\/]/ : '/');
  const fixed = Math.max(segments.findIndex(isGlob), 0);
  const base = resolve(
    cwd,
    segments
      .slice(0, fixed)
      .map((segment) => `${segment}/`)
      .join(''),
  );

  // Listing folders for the matcher gives a glob the same blind spots as a search, and no silent failure.
  const list = (path: string, _: unknown, done: (error: null, entries: DirEntry[]) => void): void => {
    void entriesToMatch(path)
      .catch((error: unknown) => {
        if (!isMissing(error)) onUnreadable(path, error);
        return [];
      })
      .then((entries) => {
        done(null, entries);
      });
  };
  const matches = await glob(segments.slice(fixed).join('/'), {
    cwd: base,
    dot: true,
    onlyFiles: false,
    expandDirectories: false,
    fs: { readdir: list as typeof readdir },
    ...(signal && { signal }),
  });
  signal?.throwIfAborted();
  return { base, matches: matches.map((match) => resolve(base, match)) };
}
