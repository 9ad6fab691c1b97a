import { ListObjectVersionsCommand } from '@aws-sdk/client-s3';
import type { Location } from '../../model/location.js';
import { refuseVisibleLock, stackPlace } from '../pulumi/lock.js';
import { stateChanged } from '../refusals.js';
import type { LockedState, Snapshot, StoreContext, StoreParts } from '../store.js';
import { headersToKeep, readSharing, readTags, restoreGrants, type Sharing } from './attributes.js';
import { openBucket, type Bucket } from './connection.js';
import { bucketLockFolder } from './lock-folder.js';
import { lockState, type HeldLock } from './lock.js';
import {
  conditionFailed,
  getObject,
  noSuchObject,
  putObject,
  urlOf,
  type PutOptions,
  type StoredObject,
} from './objects.js';

const EARLIER_VERSIONS = 10;

async function readState(bucket: Bucket, key: string, signal?: AbortSignal): Promise<StoredObject> {
  const object = await getObject(bucket, key, { signal });
  if (!object) throw noSuchObject(bucket, key);
  return object;
}

function snapshotOf({ bytes, headers }: StoredObject): Snapshot {
  const { ServerSideEncryption, SSEKMSKeyId, BucketKeyEnabled, VersionId } = headers;
  const isUnderKms = ServerSideEncryption === 'aws:kms' || ServerSideEncryption === 'aws:kms:dsse';
  return {
    bytes,
    ...(isUnderKms && { encrypted: true, kmsKey: { ServerSideEncryption, SSEKMSKeyId, BucketKeyEnabled } }),
    // S3 names a version "null" if it was put while versioning was off, and may overwrite that version.
    ...(VersionId !== undefined && VersionId !== 'null' && { versionId: VersionId }),
  };
}

/** Puts under the condition in `options`, and returns the new ETag. */
async function swap(
  bucket: Bucket,
  key: string,
  bytes: Buffer,
  options: PutOptions,
): Promise<string | undefined> {
  try {
    return await putObject(bucket, key, bytes, options);
  } catch (error) {
    // An attempt whose answer was lost may have landed, and then fails its own retry's condition.
    const stored = await getObject(bucket, key, { signal: bucket.deadlines.cleanUp() });
    if (stored?.bytes.equals(bytes)) return stored.headers.ETag;
    throw conditionFailed(error) ? stateChanged(urlOf(bucket, key)) : error;
  }
}

/** Nothing here stops at an interrupt: what begins under the lock is finished, if AWS answers in time. */
function lockedObject(bucket: Bucket, key: string, { digest, release }: HeldLock): LockedState {
  let known: StoredObject | undefined;
  let extras: [tags: PutOptions, sharing: Sharing | undefined] | undefined;
  return {
    async read() {
      known = await readState(bucket, key);
      // Asked for now, so that a missing permission shows before anything is written anywhere.
      extras ??= await Promise.all([readTags(bucket, key), readSharing(bucket, key)]);
      return snapshotOf(known);
    },

    async checkDigest() {
      if (!known) throw stateChanged(urlOf(bucket, key));
      const { bytes } = known;
      await digest?.check(bytes).catch(async (error: unknown) => {
        // A writer that ignored the lock leaves a digest that is right for its own state.
        const changed = !(await readState(bucket, key)).bytes.equals(bytes);
        throw changed ? stateChanged(urlOf(bucket, key)) : error;
      });
    },

    async replace(bytes) {
      const IfMatch = known?.headers.ETag;
      if (!known || !extras || IfMatch === undefined) throw stateChanged(urlOf(bucket, key));
      const { bytes: replaced, headers } = known;
      const [tags, sharing] = extras;
      const kept = { ...headersToKeep(headers), ...tags };
      const ETag = await swap(bucket, key, bytes, { ...kept, ...sharing?.grants, IfMatch });
      known = { bytes, headers: { ...headers, ETag } };
      await digest?.update(bytes, replaced);

      // A put with grants makes the writer the owner. From another account, only one without them hands the object back.
      if (!sharing || (await readSharing(bucket, key))?.owner === sharing.owner) return;
      try {
        known = {
          bytes,
          headers: { ...headers, ETag: await putObject(bucket, key, bytes, { ...kept, IfMatch: ETag }) },
        };
      } finally {
        // Also after a failure, since a put whose answer was lost may have landed.
        await restoreGrants(bucket, key, sharing);
      }
    },

    async settle() {
      await digest?.update((await readState(bucket, key)).bytes);
    },

    release,
  };
}

export function s3Store(location: Extract<Location, { type: 's3' }>, context: StoreContext): StoreParts {
  const { key } = location;
  const { signal } = context;
  const bucket = openBucket(location.bucket, context);
  return {
    read: async () => snapshotOf(await readState(bucket, key, signal)),

    async *history() {
      // A key sorts before all others that start with it, so one page has its newest versions.
      const input = { Bucket: bucket.name, Prefix: key, MaxKeys: 100 };
      const { Versions = [] } = await bucket.call(
        's3:ListBucketVersions',
        new ListObjectVersionsCommand(input),
        signal,
      );
      const earlier = Versions.filter(({ Key, IsLatest }) => Key === key && !IsLatest);
      for (const { VersionId: version = 'null' } of earlier.slice(0, EARLIER_VERSIONS)) {
        const object = await getObject(bucket, key, { version, signal });
        if (object) yield { source: `${urlOf(bucket, key)}?versionId=${version}`, bytes: object.bytes };
      }
    },

    async checkIdle() {
      const place = stackPlace(key);
      if (!place) return;
      const folder = bucketLockFolder(bucket, place.lockFolder);
      await refuseVisibleLock({ source: urlOf(bucket, key), stack: place.stack, folder });
    },

    async lock(request) {
      signal?.throwIfAborted();
      return lockedObject(bucket, key, await lockState(bucket, location, request));
    },
  };
}
