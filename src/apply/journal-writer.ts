import { randomUUID } from 'node:crypto';
import { mkdir, open, writeFile, type FileHandle } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join, relative } from 'node:path';
import pLimit from 'p-limit';
import type { DataFolder } from '../journal/data-folder.js';
import { noteClosedUnended } from '../journal/liveness.js';
import type { Header, JournalRecord } from '../journal/records.js';
import { sha256 } from '../model/hash.js';
import { fileError } from '../stores/refusals.js';
import { syncFolder, writeFileSafely } from './write-file.js';

const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;

/** Makes the run's folder. The data folder may hold the user's files too, so git is told to ignore only ours. */
async function prepare(folder: DataFolder, run: string): Promise<void> {
  const runs = dirname(folder.runPath(run));
  await mkdir(folder.runPath(run, 'backups'), { recursive: true, mode: PRIVATE_FOLDER });
  await writeFile(join(runs, '.schedfix-data'), '');
  for (const [dir, pattern] of [
    [runs, '*\n'],
    [folder.path, '/.gitignore\n/runs/\n'],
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
}

/** One process's journal in a run. Each has a file of its own, so that no line is ever shared or rewritten. */
export class JournalWriter {
  readonly #folder: DataFolder;
  readonly #run: string;
  readonly #file: FileHandle;
  readonly #header: Header;
  readonly #inTurn = pLimit(1);
  readonly #backups = new Set<string>();
  #failure: Error | undefined;

  private constructor(folder: DataFolder, run: string, file: FileHandle, header: Header) {
    this.#folder = folder;
    this.#run = run;
    this.#file = file;
    this.#header = header;
  }

  static async open(
    folder: DataFolder,
    run: string,
    command: Header['command'],
    cwd: string,
  ): Promise<JournalWriter> {
    const up = relative(folder.path, cwd).replaceAll('\\', '/');
    const header: Header = {
      format: 'schedfix-journal',
      version: 2,
      command,
      startedAt: new Date().toISOString(),
      host: hostname(),
      pid: process.pid,
      cwd,
      cwdFromData: /^(\.\.\/?)*$/.test(up) ? up : null,
    };
    let writer: JournalWriter | undefined;
    try {
      await prepare(folder, run);
      // Numbered and not timed, since the machines that resume a run can disagree on the time.
      const number = String((await folder.journalFiles(run)).length + 1).padStart(4, '0');
      const name = `journal-${number}-${randomUUID().slice(0, 8)}.jsonl`;
      const file = await open(folder.runPath(run, name), 'ax', PRIVATE_FILE);
      writer = new JournalWriter(folder, run, file, header);
      await writer.#write(header);
      await syncFolder(folder.runPath(run));
      return writer;
    } catch (cause) {
      await writer?.close();
      throw fileError(`The journal in ${folder.name}`, 'written', cause);
    }
  }

  /** Resolves once the record is on disk. */
  record(record: JournalRecord): Promise<void> {
    return this.#write(record);
  }

  /** Keeps a file beside the journal, readable by its owner alone. */
  keep(name: string, content: string | Buffer): Promise<void> {
    return writeFileSafely(
      `${name} in ${this.#folder.name}`,
      this.#folder.runPath(this.#run, name),
      content,
      PRIVATE_FILE,
    );
  }

  /** Gives the backup's path within the run. The same bytes are stored once. */
  async backUp(source: string, bytes: Buffer, hash = sha256(bytes)): Promise<string> {
    const name = `backups/${source.replace(/[^\w.-]+/g, '_').slice(-80)}.${hash.slice(0, 16)}.backup`;
    if (!this.#backups.has(name)) await this.keep(name, bytes);
    this.#backups.add(name);
    return name;
  }

  async close(): Promise<void> {
    // A journal that cannot be ended has already failed the entry that needed it.
    await this.record({ type: 'end' }).catch(() => {
      noteClosedUnended(this.#header);
    });
    await this.#file.close();
  }

  #write(line: Header | JournalRecord): Promise<void> {
    return this.#inTurn(async () => {
      // A failed write may have left half a line, which is harmless only while it stays the last.
      if (this.#failure) throw this.#failure;
      try {
        await this.#file.appendFile(`${JSON.stringify(line)}\n`);
        await this.#file.datasync();
      } catch (cause) {
        throw (this.#failure = fileError(`The journal in ${this.#folder.name}`, 'written', cause));
      }
    });
  }
}
