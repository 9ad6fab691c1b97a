import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { openEnvironment } from '../environment/open.js';
import type { CommonOptions } from '../environment/options.js';
import { SchedfixError } from '../model/errors.js';
import type { Location } from '../model/location.js';
import { compareText } from '../model/text.js';
import { decodeText } from '../state/encoding.js';
import type { StoreContext } from '../stores/store.js';
import type { BucketStorage } from './bucket-storage.js';
import { DiskStorage } from './disk-storage.js';
import type { Header, Journal } from './records.js';

const DEFAULT_DATA_DIR = '.schedfix';

export function isInBucket(name = DEFAULT_DATA_DIR): boolean {
  return name.startsWith('s3://');
}

/** A path below `runs/`, spelled for a message or a command line. */
export function dataFileName(dataDir: string | undefined, ...below: string[]): string {
  const name = dataDir ?? DEFAULT_DATA_DIR;
  return isInBucket(name)
    ? [name.replace(/\/+$/, ''), 'runs', ...below].join('/')
    : join(name, 'runs', ...below);
}

/** The journals and backups of past runs: `runs/RUN/`, with `plan.json`, `journal-*.jsonl` and `backups/`. */
export class DataFolder {
  private constructor(
    /** As the user gave it. */
    readonly name: string,
    readonly storage: DiskStorage | BucketStorage,
  ) {}

  /** A data folder in S3 is reached with the same credentials and settings as a state in S3. */
  static async open(options: CommonOptions, stores?: StoreContext): Promise<DataFolder> {
    const { dataDir: name = DEFAULT_DATA_DIR, cwd = '.' } = options;
    if (isInBucket(name)) {
      const { BucketStorage } = await import('./bucket-storage.js');
      return new DataFolder(name, new BucketStorage(name, stores ?? (await openEnvironment(options)).stores));
    }
    // Any other URL would be taken for a local folder, and be lost with the CI runner.
    if (/^([a-z][a-z\d]+:\/\/|s3:)/i.test(name))
      throw new SchedfixError('usage', `--data-dir ${name} is neither a folder nor s3://BUCKET/PREFIX/.`);
    return new DataFolder(name, new DiskStorage(name, cwd));
  }

  /** The folder that a journal's paths start from: the first candidate in which any of `locations` exists, else `cwd`. */
  baseOf(header: Header, locations: readonly Location[], cwd: string): string {
    const paths = locations.flatMap((one) => ('path' in one ? one.path : 'dir' in one ? one.dir : []));
    const bases = this.storage.basesOf(header, cwd);
    return bases.find((base) => paths.some((path) => existsSync(resolve(base, path)))) ?? cwd;
  }

  runs(): Promise<string[]> {
    return this.#list(/^\d{8}-\d{6}-[\da-f]+$/);
  }

  journalFiles(run: string): Promise<string[]> {
    return this.#list(/^journal-.*\.jsonl$/, run);
  }

  /** Oldest first. */
  async journals(run: string): Promise<Journal[]> {
    const read = async (name: string): Promise<Journal[]> => {
      const { bytes, pulse } = await this.storage.readJournal(run, name);
      // A kill can cut the last line in the middle of a character.
      const whole = decodeText(bytes.subarray(0, bytes.lastIndexOf('\n') + 1));
      const journal = (await import('./parse.js')).parseJournal(dataFileName(this.name, run, name), whole);
      return journal ? [{ name, ...journal, pulse }] : [];
    };
    return (await Promise.all((await this.journalFiles(run)).map(read))).flat();
  }

  /** The plan, or a backup as the journal names it. */
  read(run: string, file: string): Promise<Buffer> {
    return this.storage.read(run, file);
  }

  async #list(pattern: RegExp, run?: string): Promise<string[]> {
    const names = await this.storage.list(run);
    return names.filter((name) => pattern.test(name)).sort(compareText);
  }
}
