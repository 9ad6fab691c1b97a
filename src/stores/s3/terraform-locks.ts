import { shellCommand } from '../../model/text.js';
import { stateLocked } from '../refusals.js';
import type { LockRequest } from '../store.js';
import { lockInfo, parseLockInfo } from '../terraform/lock-info.js';
import type { Bucket } from './connection.js';
import { conditionFailed, deleteObject, getObject, putObject, urlOf, type PutOptions } from './objects.js';

/** A place that holds at most one lock record: a `.tflock` object, or a DynamoDB item. */
export interface LockSlot {
  /** False if the slot is taken. */
  fill(info: string): Promise<boolean>;
  /** `remove` removes that very record, and no later one. */
  inspect(): Promise<{ info: string; remove(): Promise<void> } | undefined>;
  /** The command that empties the slot whatever the backend's settings are. */
  readonly removal: readonly string[];
}

export function lockObject(bucket: Bucket, stateKey: string, encryption: PutOptions): LockSlot {
  const key = `${stateKey}.tflock`;
  return {
    removal: ['aws', 's3', 'rm', urlOf(bucket, key)],
    async fill(info) {
      try {
        const options = { ...encryption, ContentType: 'application/json', IfNoneMatch: '*' };
        await putObject(bucket, key, Buffer.from(info), options);
        return true;
      } catch (error) {
        if (conditionFailed(error)) return false;
        throw error;
      }
    },
    async inspect() {
      const lock = await getObject(bucket, key, { signal: bucket.deadlines.cleanUp() });
      return (
        lock && { info: lock.bytes.toString(), remove: () => deleteObject(bucket, key, lock.headers.ETag) }
      );
    },
  };
}

async function take(slot: LockSlot, path: string, request: LockRequest): Promise<void> {
  const source = `s3://${path}`;
  for (let attempt = 0; attempt < 3; attempt++) {
    if (await slot.fill(lockInfo(request.id, path))) return;
    const record = await slot.inspect();
    if (!record) continue;
    const { id, description } = parseLockInfo(record.info);
    // Ours, if a first attempt landed and its answer was lost.
    if (id === request.id) return;
    if (id === undefined || !request.abandoned.has(id)) {
      const commands = [...(id === undefined ? [] : [['terraform', 'force-unlock', id]]), slot.removal];
      const remedy = `If it has died, free the lock with: ${commands.map(shellCommand).join('  or: ')}`;
      throw stateLocked(source, description, remedy);
    }
    await record.remove();
  }
  throw stateLocked(source, 'one run after another', 'Nothing needs freeing.');
}

/** Tries every slot, last taken first, even when one fails. */
async function release(slots: readonly LockSlot[], id: string): Promise<void> {
  const failures: unknown[] = [];
  for (const slot of slots.toReversed()) {
    try {
      const record = await slot.inspect();
      if (record && parseLockInfo(record.info).id === id) await record.remove();
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
}

/** Takes all the slots in order, or none. `path` is `BUCKET/KEY`. Returns the way to unlock. */
export async function takeLocks(
  slots: readonly LockSlot[],
  path: string,
  request: LockRequest,
): Promise<() => Promise<void>> {
  for (const [index, slot] of slots.entries()) {
    try {
      await take(slot, path, request);
    } catch (error) {
      // The slot that failed is included: its write may have landed all the same.
      await release(slots.slice(0, index + 1), request.id).catch(() => undefined);
      throw error;
    }
  }
  return () => release(slots, request.id);
}
