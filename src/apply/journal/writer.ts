import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { CommonOptions } from '../../environment/options.js';
import type { DataFolder } from '../../journal/data-folder.js';
import { machineId, noteClosedUnended } from '../../journal/liveness.js';
import type { Claim, Header, JournalRecord } from '../../journal/records.js';
import { sha256 } from '../../model/hash.js';
import type { Shard } from '../../model/shard.js';
import type { KmsKey, Snapshot } from '../../stores/store.js';
import { openOnDisk } from './disk.js';
import { toLine, type Sink } from './sink.js';

const DEFAULT_CLAIM_SECONDS = 30;
const BEATS_PER_CLAIM = 6;

function newClaim(shard: Shard | null): Claim {
  const asked = Number(process.env.SCHEDFIX_CLAIM_SECONDS);
  const seconds = asked >= 1 && asked <= 3600 ? asked : DEFAULT_CLAIM_SECONDS;
  return { id: randomUUID(), seconds, machine: machineId(), shard };
}

function backupName(source: string, hash: string): string {
  return `backups/${source.replace(/[^\w.-]+/g, '_').slice(-80)}.${hash.slice(0, 16)}.backup`;
}

/** What a process is about to do to a run. */
export interface Attempt {
  readonly command: Header['command'];
  /** `null` for the whole run. */
  readonly shard: Shard | null;
}

/** One process's journal in a run. */
export class JournalWriter {
  readonly #sink: Sink;
  readonly #header: Header;
  readonly #backups = new Set<string>();
  readonly #beat: NodeJS.Timeout | undefined;
  /** The lines that wait for the append under way. They go into the next one together. */
  #waiting: string[] | undefined;
  /** The latest append. Once one has failed, every later one fails with it. */
  #appended = Promise.resolve();

  private constructor(sink: Sink, header: Header) {
    this.#sink = sink;
    this.#header = header;
    // An empty append shows other runners that this one is alive. If it fails, the next record reports that.
    const beat = (): void => void this.#append('').catch(() => undefined);
    if (header.claim) this.#beat = setInterval(beat, (header.claim.seconds * 1000) / BEATS_PER_CLAIM).unref();
  }

  static async open(
    folder: DataFolder,
    run: string,
    { command, shard }: Attempt,
    options: Pick<CommonOptions, 'signal' | 'onEvent'> & { readonly cwd: string },
  ): Promise<JournalWriter> {
    const { storage } = folder;
    const header: Header = {
      format: 'schedfix-journal',
      version: 3,
      command,
      startedAt: new Date().toISOString(),
      host: hostname(),
      pid: process.pid,
      cwd: options.cwd,
      cwdFromData: null,
      ...('bucket' in storage && { claim: newClaim(shard) }),
    };
    try {
      const sink =
        'bucket' in storage
          ? await (await import('./bucket.js')).openInBucket(folder, storage, run, header, options)
          : await openOnDisk(folder, storage, run, header);
      return new JournalWriter(sink, header);
    } catch (error) {
      // The header may have been stored all the same.
      noteClosedUnended(header);
      throw error;
    }
  }

  /** Resolves once the record is stored. */
  record(record: JournalRecord): Promise<void> {
    return this.#append(toLine(record));
  }

  /** Keeps a file beside the journal. */
  async keep(name: string, content: string | Buffer): Promise<void> {
    await this.#sink.keep(name, content);
  }

  /** Gives the backup's path within the run. The same bytes are stored once. */
  async backUp(source: string, bytes: Buffer): Promise<string> {
    const name = backupName(source, sha256(bytes));
    await this.#keepOnce(name, bytes);
    return name;
  }

  /** Backs up a state. Gives `null` for an encrypted state, unless its copy can be put under the same KMS key. */
  async backUpState(
    source: string,
    { bytes, encrypted, kmsKey }: Snapshot,
    hash = sha256(bytes),
  ): Promise<string | null> {
    if (encrypted && !kmsKey) return null;
    const name = backupName(source, hash);
    return (await this.#keepOnce(name, bytes, kmsKey)) ? name : null;
  }

  async close(): Promise<void> {
    clearInterval(this.#beat);
    const isSound = await this.#appended.then(
      () => true,
      () => false,
    );
    // A journal that cannot be ended has already failed the entry that needed it.
    await this.#sink.close(toLine({ type: 'end' }), isSound).catch(() => {
      noteClosedUnended(this.#header);
    });
  }

  async #keepOnce(name: string, bytes: Buffer, kmsKey?: KmsKey): Promise<boolean> {
    if (!this.#backups.has(name) && (await this.#sink.keep(name, bytes, kmsKey))) this.#backups.add(name);
    return this.#backups.has(name);
  }

  #append(line: string): Promise<void> {
    if (!this.#waiting) {
      const lines: string[] = (this.#waiting = []);
      this.#appended = this.#appended.then(() => {
        this.#waiting = undefined;
        return this.#sink.append(lines.join(''));
      });
    }
    this.#waiting.push(line);
    return this.#appended;
  }
}
