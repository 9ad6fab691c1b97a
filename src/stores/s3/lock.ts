import { HeadObjectCommand } from '@aws-sdk/client-s3';
import { statusOf } from '../../aws/failures.js';
import { SchedfixError } from '../../model/errors.js';
import { lockStack, stackPlace } from '../pulumi/lock.js';
import { notWritable } from '../refusals.js';
import type { LockRequest } from '../store.js';
import { encryptionOf } from './attributes.js';
import type { Bucket } from './connection.js';
import { bucketLockFolder } from './lock-folder.js';
import type { Digest } from './lock-table.js';
import { getObject, noSuchObject, urlOf, type PutOptions } from './objects.js';
import { lockObject, takeLocks } from './terraform-locks.js';
import { isDirectoryBucket } from './url.js';

export interface HeldLock {
  readonly digest?: Digest;
  readonly release: () => Promise<void>;
}

/** A lock is encrypted like its state, since a bucket's policy may refuse any other put. */
async function stateEncryption(bucket: Bucket, key: string): Promise<PutOptions> {
  const command = new HeadObjectCommand({ Bucket: bucket.name, Key: key });
  const headers = await bucket.call('s3:GetObject', command).catch(async (error: unknown) => {
    if (![400, 403, 404].includes(statusOf(error) ?? 0)) throw error;
    // The refusal of a HEAD has no body, so only a GET can tell why.
    return (await getObject(bucket, key))?.headers;
  });
  if (!headers) throw noSuchObject(bucket, key);
  return encryptionOf(headers);
}

/** Takes the locks that the object's owner would take. */
export async function lockState(
  bucket: Bucket,
  { key, lockTable }: { key: string; lockTable?: string | false },
  request: LockRequest,
): Promise<HeldLock> {
  const source = urlOf(bucket, key);
  if (isDirectoryBucket(bucket.name)) throw notWritable(`${source} is in a directory bucket, so it`);
  const place = stackPlace(key);
  if (place) {
    const folder = bucketLockFolder(bucket, place.lockFolder, await stateEncryption(bucket, key));
    return { release: await lockStack({ source, stack: place.stack, folder }, request) };
  }

  if (lockTable === undefined) {
    throw new SchedfixError(
      'lock-table-required',
      `${source} was not written: if its backend has a dynamodb_table, a write that ignores it breaks every ` +
        'later plan. Pass --lock-table NAME, or --no-lock-table if there is none.',
    );
  }
  const path = `${bucket.name}/${key}`;
  const object = lockObject(bucket, key, await stateEncryption(bucket, key));
  if (lockTable === false) return { release: await takeLocks([object], path, request) };

  const { openLockTable } = await import('./lock-table.js');
  const table = openLockTable(lockTable, path, await bucket.config(), bucket.deadlines);
  return { digest: table.digest, release: await takeLocks([object, table.slot], path, request) };
}
