import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Location } from '../model/location.js';
import { compareText } from '../model/text.js';
import { decodeText } from '../state/encoding.js';
import { fileError, isMissing } from '../stores/refusals.js';
import type { Header, Journal } from './records.js';

const DEFAULT_DATA_DIR = '.schedfix';

/** The journals and backups of past runs: `runs/RUN/`, with `plan.json`, `journal-*.jsonl` and `backups/`. */
export class DataFolder {
  /** As the user gave it. */
  readonly name: string;
  readonly path: string;

  constructor(cwd: string, name = DEFAULT_DATA_DIR) {
    this.name = name;
    this.path = resolve(cwd, name);
  }

  runPath(run: string, ...below: string[]): string {
    return join(this.path, 'runs', run, ...below);
  }

  /** A file of a run, spelled for a message or a command line. */
  fileName(run: string, file: string): string {
    return join(this.name, 'runs', run, file);
  }

  /**
   * The folder that a journal's paths start from. First comes the checkout around the data folder, so that a copied
   * checkout never reaches back into the original. Else it is the recorded folder, if that has one of `locations`, or `cwd`.
   */
  baseOf({ cwd: recorded, cwdFromData }: Header, locations: readonly Location[], cwd: string): string {
    const around = cwdFromData === null ? [] : [resolve(this.path, cwdFromData)];
    if (around.includes(cwd)) return cwd;
    const paths = locations.flatMap((one) => ('path' in one ? one.path : 'dir' in one ? one.dir : []));
    return [...around, recorded].find((base) => paths.some((path) => existsSync(resolve(base, path)))) ?? cwd;
  }

  async runs(): Promise<string[]> {
    return (await this.#list(join(this.path, 'runs'))).filter((name) => /^\d{8}-\d{6}-[\da-f]+$/.test(name));
  }

  async journalFiles(run: string): Promise<string[]> {
    return (await this.#list(this.runPath(run))).filter((name) => /^journal-.*\.jsonl$/.test(name));
  }

  /** Oldest first. */
  async journals(run: string): Promise<Journal[]> {
    const journals: Journal[] = [];
    for (const file of await this.journalFiles(run)) {
      const bytes = await this.read(run, file);
      // A kill can cut the last line in the middle of a character.
      const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
      const journal = (await import('./parse.js')).parseJournal(this.fileName(run, file), decodeText(whole));
      if (journal) journals.push({ name: file, ...journal });
    }
    return journals;
  }

  /** A journal, or a backup as the journal names it. */
  read(run: string, file: string): Promise<Buffer> {
    return readFile(this.runPath(run, file)).catch((cause: unknown) => {
      throw fileError(this.fileName(run, file), 'read', cause);
    });
  }

  async #list(path: string): Promise<string[]> {
    try {
      return (await readdir(path)).sort(compareText);
    } catch (cause) {
      if (isMissing(cause)) return [];
      throw fileError(this.name, 'read', cause);
    }
  }
}
