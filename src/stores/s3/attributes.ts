// A put replaces everything about an object, so whatever is to stay must be sent again.
import {
  GetObjectAclCommand,
  GetObjectTaggingCommand,
  PutObjectAclCommand,
  type Grant,
  type HeadObjectOutput,
  type Permission,
} from '@aws-sdk/client-s3';
import { statusOf } from '../../aws/failures.js';
import { SchedfixError, toProblem } from '../../model/errors.js';
import type { Bucket } from './connection.js';
import { urlOf, type PutOptions } from './objects.js';

type Headers = Pick<HeadObjectOutput, keyof HeadObjectOutput & keyof PutOptions>;

/** An object's ACL, when it lets in more than the owner. */
export interface Sharing {
  readonly owner: string | undefined;
  readonly grants: Pick<PutOptions, 'GrantFullControl' | 'GrantRead' | 'GrantReadACP' | 'GrantWriteACP'>;
}

export function encryptionOf({ ServerSideEncryption, SSEKMSKeyId, BucketKeyEnabled }: Headers): PutOptions {
  return { ServerSideEncryption, SSEKMSKeyId, BucketKeyEnabled };
}

export function headersToKeep(headers: Headers): PutOptions {
  const { CacheControl, ContentDisposition, ContentEncoding, ContentLanguage, ContentType } = headers;
  const content = { CacheControl, ContentDisposition, ContentEncoding, ContentLanguage, ContentType };
  return {
    ...content,
    ...encryptionOf(headers),
    Metadata: headers.Metadata,
    StorageClass: headers.StorageClass,
  };
}

function grantHeaders(grants: readonly Grant[]): Sharing['grants'] {
  const holders = (permission: Permission): string | undefined =>
    grants
      .filter((grant) => grant.Permission === permission)
      .map(({ Grantee }) => (Grantee?.URI ? `uri="${Grantee.URI}"` : `id="${Grantee?.ID ?? ''}"`))
      .join(', ') || undefined;
  return {
    GrantFullControl: holders('FULL_CONTROL'),
    GrantRead: holders('READ'),
    GrantReadACP: holders('READ_ACP'),
    GrantWriteACP: holders('WRITE_ACP'),
  };
}

/** A server that has no tags or no ACLs has none to lose. */
function unlessUnsupported(error: unknown): undefined {
  if (statusOf(error) === 501) return undefined;
  throw error;
}

export async function readTags(bucket: Bucket, key: string): Promise<PutOptions> {
  const command = new GetObjectTaggingCommand({ Bucket: bucket.name, Key: key });
  const tagging = await bucket.call('s3:GetObjectTagging', command).catch(unlessUnsupported);
  const tags = (tagging?.TagSet ?? []).map(
    ({ Key = '', Value = '' }) => `${encodeURIComponent(Key)}=${encodeURIComponent(Value)}`,
  );
  return { Tagging: tags.join('&') || undefined };
}

export async function readSharing(bucket: Bucket, key: string): Promise<Sharing | undefined> {
  const command = new GetObjectAclCommand({ Bucket: bucket.name, Key: key });
  const acl = await bucket.call('s3:GetObjectAcl', command).catch(unlessUnsupported);
  const [owner, grants] = [acl?.Owner?.ID, acl?.Grants ?? []];
  // The owner's own grant comes by itself, and a bucket with ACLs turned off refuses to be sent it.
  const isShared = grants.some(({ Grantee }) => Grantee?.URI !== undefined || Grantee?.ID !== owner);
  return isShared ? { owner, grants: grantHeaders(grants) } : undefined;
}

export async function restoreGrants(bucket: Bucket, key: string, { grants }: Sharing): Promise<void> {
  const command = new PutObjectAclCommand({ Bucket: bucket.name, Key: key, ...grants });
  try {
    await bucket.call('s3:PutObjectAcl', command, bucket.deadlines.cleanUp());
  } catch (cause) {
    const { code, message } = toProblem(cause);
    const wanted = Object.entries<string | undefined>(grants).flatMap(([name, holders]) =>
      holders ? `${name} ${holders}` : [],
    );
    throw new SchedfixError(
      code,
      `${urlOf(bucket, key)} was written, but has lost its grants. ${message} Restore these with "aws s3api put-object-acl": ${wanted.join('; ')}`,
      { cause },
    );
  }
}
