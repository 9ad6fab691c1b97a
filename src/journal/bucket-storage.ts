// A data folder in S3. An object cannot be appended to, so `journal-0001.jsonl` holds only its header while it is
// being written, and its records go into numbered parts under `journal-0001/`. At the end it is stored whole.
import { SchedfixError } from '../model/errors.js';
import { openBucket, type Bucket } from '../stores/s3/connection.js';
import { getObject, listFolder, urlOf, type StoredObject } from '../stores/s3/objects.js';
import { parseUrl } from '../stores/s3/url.js';
import type { StoreContext } from '../stores/store.js';
import { isOnThisMachine } from './liveness.js';
import type { Header, JournalRecord } from './records.js';
import type { Storage } from './storage.js';

/** What another runner stores as a journal's next part, to end that journal and take over its run. */
export const TAKEN_OVER = `${JSON.stringify({ type: 'end', takenOver: true } satisfies JournalRecord)}\n`;

/**
 * Each part repeats all records after the part that this returns: part 12 (binary 1100) holds 9 to 12, and part 8 holds 1 to
 * 8. So one put stores a record, and a journal of any length is read in a few gets.
 */
export function partBefore(part: number): number {
  return part & (part - 1);
}

export class BucketStorage implements Storage {
  readonly bucket: Bucket;
  readonly #prefix: string;

  constructor(url: string, context: StoreContext) {
    const { bucket, key } = parseUrl(url);
    this.bucket = openBucket(bucket, context);
    this.#prefix = `${key.replace(/\/+$/, '')}/runs`.replace(/^\//, '');
  }

  keyOf(...below: string[]): string {
    return [this.#prefix, ...below].join('/');
  }

  partKey(run: string, journal: string, part: number): string {
    return this.#partsOf(run, journal) + String(part).padStart(8, '0');
  }

  async list(run?: string): Promise<string[]> {
    const folder = run === undefined ? this.keyOf('') : this.keyOf(run, '');
    return (await listFolder(this.bucket, folder)).entries.map(({ name }) => name);
  }

  async read(run: string, file: string): Promise<Buffer> {
    return (await this.#get(this.keyOf(run, file))).bytes;
  }

  async readJournal(run: string, file: string): ReturnType<Storage['readJournal']> {
    const { bytes, headers } = await this.#get(this.keyOf(run, file));
    const isWhole = bytes.indexOf('\n') < bytes.length - 1;
    if (isWhole) return { bytes };

    const { part: last, storedAt = headers.LastModified, now } = await this.lastPart(run, file);
    const parts: Buffer[] = [];
    for (let part = last; part > 0;) {
      const { bytes: records } = await this.#get(this.partKey(run, file, part));
      parts.unshift(records);
      part = records.toString() === TAKEN_OVER ? part - 1 : partBefore(part);
    }
    const silence = Math.max(0, now.getTime() - (storedAt ?? now).getTime());
    return { bytes: Buffer.concat([bytes, ...parts]), pulse: { part: last, silence } };
  }

  /** 0 if the journal has no part yet. Both times are by S3's clock. */
  async lastPart(run: string, journal: string): Promise<{ part: number; storedAt?: Date; now: Date }> {
    const { entries, now } = await listFolder(this.bucket, this.#partsOf(run, journal));
    const last = entries.findLast(({ name }) => /^\d+$/.test(name));
    return { part: Number(last?.name ?? 0), storedAt: last?.storedAt, now };
  }

  /** Every runner has a checkout of its own, at whatever path. */
  basesOf(header: Header, cwd: string): string[] {
    return isOnThisMachine(header) ? [cwd, header.cwd] : [cwd];
  }

  #partsOf(run: string, journal: string): string {
    return this.keyOf(run, journal.replace(/\.jsonl$/, '/'));
  }

  async #get(key: string): Promise<StoredObject> {
    const object = await getObject(this.bucket, key);
    if (!object) throw new SchedfixError('not-found', `${urlOf(this.bucket, key)} does not exist.`);
    return object;
  }
}
