import type { Header, Journal } from './records.js';

/** How a data folder is read, on a disk or in a bucket. `apply/` has the writing side of each. */
export interface Storage {
  /** The names directly in `runs/`, or in one run's folder. None if there is no such folder. */
  list(run?: string): Promise<string[]>;
  /** Throws `not-found` if there is no such file. */
  read(run: string, file: string): Promise<Buffer>;
  /** As far as it has been written. */
  readJournal(run: string, file: string): Promise<{ bytes: Buffer } & Pick<Journal, 'pulse'>>;
  /** The folders that a journal's paths may start from, the likeliest first. */
  basesOf(header: Header, cwd: string): string[];
}
