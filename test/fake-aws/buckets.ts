import { createHash, randomUUID } from 'node:crypto';
import type { Clock, Instant } from './clock.js';
import { DEFAULT_ACCOUNT } from './identity.js';

export interface Grant {
  type: 'CanonicalUser' | 'Group';
  /** A canonical id, or a group's URI. */
  grantee: string;
  permission: string;
}

export interface ObjectAttributes {
  contentType: string;
  encryption: string;
  kmsKeyId: string | null;
  /** The account that owns it. */
  owner: string;
  /** The canned ACL that it was put with. */
  acl: string | null;
  /** Grants given one by one, in place of a canned ACL. */
  grants: Grant[];
  tags: Record<string, string>;
  metadata: Record<string, string>;
  /** Other stored headers, in lower case: `cache-control`, `x-amz-storage-class`, checksums and so on. */
  headers: Record<string, string>;
}

export interface StoredObject extends ObjectAttributes {
  key: string;
  body: Buffer;
  etag: string;
  /** `'null'` in a bucket without versioning, as in S3. */
  versionId: string;
  lastModified: Instant;
  deleteMarker: boolean;
}

export interface BucketSettings {
  versioned?: boolean;
  /** Requests signed for any other region are redirected. */
  region?: string;
  /** The account that owns it. */
  owner?: string;
  /** `ObjectWriter` by default, as in buckets from before 2023. */
  ownership?: 'ObjectWriter' | 'BucketOwnerPreferred' | 'BucketOwnerEnforced';
}

/** S3's content, which all accounts share. */
export class Buckets {
  readonly #buckets = new Map<string, { settings: BucketSettings; objects: Map<string, StoredObject[]> }>();

  constructor(private readonly clock: Clock) {}

  createBucket(name: string, settings: BucketSettings = {}): void {
    this.#buckets.set(name, { settings, objects: this.#buckets.get(name)?.objects ?? new Map() });
  }

  settings(bucket: string): BucketSettings | undefined {
    return this.#buckets.get(bucket)?.settings;
  }

  ownerOf(bucket: string): string {
    return this.settings(bucket)?.owner ?? DEFAULT_ACCOUNT;
  }

  /** Creates the bucket too, if need be. */
  put(bucket: string, key: string, content: string | Uint8Array, attributes: Partial<ObjectAttributes> = {}) {
    if (!this.settings(bucket)) this.createBucket(bucket);
    const versioned = this.settings(bucket)?.versioned;
    const body = Buffer.from(content);
    // Under KMS, an ETag is not the body's MD5.
    const salt = attributes.encryption?.startsWith('aws:kms') ? randomUUID() : '';
    const object: StoredObject = {
      contentType: 'binary/octet-stream',
      encryption: 'AES256',
      kmsKeyId: null,
      owner: this.ownerOf(bucket),
      acl: null,
      grants: [],
      tags: {},
      metadata: {},
      headers: {},
      ...attributes,
      key,
      body,
      etag: `"${createHash('md5').update(body).update(salt).digest('hex')}"`,
      versionId: versioned ? randomUUID() : 'null',
      lastModified: this.clock.now(),
      deleteMarker: false,
    };
    this.#buckets.get(bucket)?.objects.set(key, [object, ...(versioned ? this.versions(bucket, key) : [])]);
    return object;
  }

  find(bucket: string, key: string): StoredObject | undefined {
    const [latest] = this.versions(bucket, key);
    return latest?.deleteMarker ? undefined : latest;
  }

  get(bucket: string, key: string): StoredObject {
    const object = this.find(bucket, key);
    if (!object) throw new Error(`The fake S3 has no s3://${bucket}/${key}`);
    return object;
  }

  text(bucket: string, key: string): string {
    return this.get(bucket, key).body.toString();
  }

  /** Newest first, with delete markers. Without a key: of every key, in S3's order. */
  versions(bucket: string, key?: string): StoredObject[] {
    const objects = this.#buckets.get(bucket)?.objects ?? new Map<string, StoredObject[]>();
    const keys = key === undefined ? [...objects.keys()].sort(compareKeys) : [key];
    return keys.flatMap((each) => objects.get(each) ?? []);
  }

  keys(bucket: string): string[] {
    return [...new Set(this.versions(bucket).map(({ key }) => key))].filter((key) => this.find(bucket, key));
  }

  delete(bucket: string, key: string, versionId?: string): void {
    if (versionId === undefined && this.settings(bucket)?.versioned) {
      this.put(bucket, key, '').deleteMarker = true;
      return;
    }
    const kept = this.versions(bucket, key).filter((version) => versionId && version.versionId !== versionId);
    this.#buckets.get(bucket)?.objects.set(key, kept);
  }
}

export function compareKeys(left: string, right: string): number {
  return Buffer.compare(Buffer.from(left), Buffer.from(right));
}
