// A put replaces everything about an object, so whatever is to stay must be sent again.
import {
  GetObjectAclCommand,
  GetObjectTaggingCommand,
  type Grant,
  type HeadObjectOutput,
  type Permission,
} from '@aws-sdk/client-s3';
import { statusOf } from '../../aws/call.js';
import type { Bucket } from './connection.js';
import type { PutOptions } from './objects.js';

type Headers = Pick<HeadObjectOutput, keyof HeadObjectOutput & keyof PutOptions>;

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

function grantHeaders(grants: readonly Grant[]): PutOptions {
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

export async function tagsAndGrants(bucket: Bucket, key: string): Promise<PutOptions> {
  const input = { Bucket: bucket.name, Key: key };
  const [tagging, acl] = await Promise.all([
    bucket
      .call('s3:GetObjectTagging', (s3) => s3.send(new GetObjectTaggingCommand(input)))
      .catch(unlessUnsupported),
    bucket.call('s3:GetObjectAcl', (s3) => s3.send(new GetObjectAclCommand(input))).catch(unlessUnsupported),
  ]);
  const tags = (tagging?.TagSet ?? []).map(
    ({ Key = '', Value = '' }) => `${encodeURIComponent(Key)}=${encodeURIComponent(Value)}`,
  );
  // The owner's own grant comes by itself, and a bucket with ACLs turned off refuses to be sent it.
  const grants = acl?.Grants ?? [];
  const isShared = grants.some(({ Grantee }) => Grantee?.URI !== undefined || Grantee?.ID !== acl?.Owner?.ID);
  return { Tagging: tags.join('&') || undefined, ...(isShared && grantHeaders(grants)) };
}
