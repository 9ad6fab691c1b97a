import { randomUUID } from 'node:crypto';
import { mkdir, open, writeFile, type FileHandle } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { DataFolder } from '../../journal/data-folder.js';
import type { DiskStorage } from '../../journal/disk-storage.js';
import type { Header } from '../../journal/records.js';
import { DATA_FOLDER_MARKER } from '../../stores/discover/names.js';
import { fileError } from '../../stores/refusals.js';
import { replaceIgnoredFile, syncFolder } from '../replace-file.js';
import { journalName, toLine, type Sink } from './sink.js';

const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;

/** Makes the run's folder. The data folder may hold the user's files too, so git is told to ignore only ours. */
async function prepare(storage: DiskStorage, run: string): Promise<void> {
  const runs = storage.pathOf();
  await mkdir(storage.pathOf(run, 'backups'), { recursive: true, mode: PRIVATE_FOLDER });
  for (const [dir, pattern] of [
    [runs, '*\n'],
    [storage.path, '/.gitignore\n/runs/\n'],
  ] as const) {
    const file = await open(join(dir, '.gitignore'), 'a');
    try {
      // An empty .gitignore is what a kill or a full disk leaves.
      if ((await file.stat()).size === 0) await file.appendFile(pattern);
    } finally {
      await file.close();
    }
    await syncFolder(dir);
  }
  await writeFile(join(runs, DATA_FOLDER_MARKER), '');
}

/** Each process has a file of its own, so that no line is ever shared or rewritten. */
export async function openOnDisk(
  folder: DataFolder,
  storage: DiskStorage,
  run: string,
  header: Header,
): Promise<Sink> {
  const fail = (cause: unknown): never => {
    throw fileError(`The journal in ${folder.name}`, 'written', cause);
  };
  const create = async (): Promise<FileHandle> => {
    await prepare(storage, run);
    const name = journalName((await folder.journalFiles(run)).length + 1, `-${randomUUID().slice(0, 8)}`);
    return open(storage.pathOf(run, name), 'ax', PRIVATE_FILE);
  };
  const file = await create().catch(fail);
  const append = (lines: string): Promise<void> =>
    file
      .appendFile(lines)
      .then(() => file.datasync())
      .catch(fail);

  try {
    const up = relative(storage.path, header.cwd).replaceAll('\\', '/');
    await append(toLine({ ...header, cwdFromData: /^(\.\.\/?)*$/.test(up) ? up : null }));
    await syncFolder(storage.pathOf(run));
  } catch (cause) {
    await file.close();
    fail(cause);
  }
  return {
    append,
    async keep(name, content, kmsKey) {
      if (kmsKey) return false;
      // No leftover is cleared here: a runner in another container may share the folder, and would look dead.
      await replaceIgnoredFile(storage.pathOf(run, name), content, PRIVATE_FILE).catch((cause: unknown) => {
        throw fileError(`${name} in ${folder.name}`, 'written', cause);
      });
      return true;
    },
    async close(lastLine, isSound) {
      try {
        // A failed write may have left half a line, which is harmless only while it stays the last.
        if (!isSound) fail('an earlier write failed');
        await append(lastLine);
      } finally {
        await file.close();
      }
    },
  };
}
