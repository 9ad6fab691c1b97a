import { createHash } from 'node:crypto';
import type { Readable } from 'node:stream';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  type _Object,
  type GetObjectCommandOutput,
  type ListObjectsV2Output,
  type PutObjectCommandInput,
} from '@aws-sdk/client-s3';
import { paginate } from '../../aws/call.js';
import { statusOf, unsoundAnswer } from '../../aws/failures.js';
import { messageOf, SchedfixError } from '../../model/errors.js';
import { fieldsOf, textOf } from '../../state/json/values.js';
import { collect } from '../bytes.js';
import type { Bucket } from './connection.js';

export interface StoredObject {
  readonly bytes: Buffer;
  readonly headers: Omit<GetObjectCommandOutput, 'Body'>;
}

export type PutOptions = Omit<PutObjectCommandInput, 'Bucket' | 'Key' | 'Body'>;

export function urlOf(bucket: Bucket, key: string): string {
  return `s3://${bucket.name}/${key}`;
}

export function noSuchObject(bucket: Bucket, key: string): SchedfixError {
  return new SchedfixError(
    'not-found',
    `${urlOf(bucket, key)} does not exist. Check the key; to search a prefix, end it with a slash.`,
  );
}

/** Whether S3 refused a write because its condition did not hold. */
export function conditionFailed(error: unknown): boolean {
  return [404, 412].includes(statusOf(error) ?? 0);
}

/** `undefined` if there is no such object. */
export async function getObject(
  bucket: Bucket,
  key: string,
  { version, signal }: { version?: string; signal?: AbortSignal } = {},
): Promise<StoredObject | undefined> {
  const command = new GetObjectCommand({ Bucket: bucket.name, Key: key, VersionId: version });
  let bytes: Buffer = Buffer.alloc(0);
  // The body is read inside the SDK's retries, so that a download that breaks off is tried again.
  command.middlewareStack.add(
    (next) => async (request) => {
      const result = await next(request);
      const { Body, ContentLength } = result.output as GetObjectCommandOutput & { Body: Readable };
      bytes = await collect(urlOf(bucket, key), Body, ContentLength).finally(() => Body.destroy());
      return result;
    },
    { step: 'deserialize', priority: 'high' },
  );
  try {
    const action = version === undefined ? 's3:GetObject' : 's3:GetObjectVersion';
    const headers = await bucket.call(action, command, signal);
    return { headers, bytes };
  } catch (error) {
    if (statusOf(error) === 404) return undefined;
    throw error;
  }
}

/** AWS takes the bucket owner's ACL in every bucket, but some servers that stand in for S3 take none. */
function takesNoAcl(error: unknown): boolean {
  return statusOf(error) === 501 || (statusOf(error) === 400 && /\bacls?\b/i.test(messageOf(error)));
}

/** Returns the new ETag. */
export async function putObject(
  bucket: Bucket,
  key: string,
  bytes: Buffer,
  options: PutOptions,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const ContentMD5 = createHash('md5').update(bytes).digest('base64');
  const put = async (ACL?: PutOptions['ACL']): Promise<string | undefined> => {
    const command = new PutObjectCommand({
      ...options,
      ACL,
      Bucket: bucket.name,
      Key: key,
      Body: bytes,
      ContentMD5,
    });
    return (await bucket.call('s3:PutObject', command, signal)).ETag;
  };
  // S3 refuses a canned ACL beside grants.
  if (options.GrantFullControl ?? options.GrantRead ?? options.GrantReadACP ?? options.GrantWriteACP)
    return put();
  // Without this one, an object in another account's bucket would belong to us, and shut the bucket's owner out.
  return put('bucket-owner-full-control').catch((error: unknown) => {
    if (takesNoAcl(error)) return put();
    throw error;
  });
}

/** With an `etag`, an object that has since been replaced or removed is left alone. */
export async function deleteObject(bucket: Bucket, key: string, etag?: string): Promise<void> {
  const command = new DeleteObjectCommand({ Bucket: bucket.name, Key: key, IfMatch: etag });
  try {
    await bucket.call('s3:DeleteObject', command, bucket.deadlines.cleanUp());
  } catch (error) {
    if (conditionFailed(error)) return;
    if (etag === undefined || statusOf(error) !== 501) throw error;
    // Some servers that stand in for S3 take no condition on a delete, so a fresh read has to serve.
    const present = await getObject(bucket, key, { signal: bucket.deadlines.cleanUp() });
    if (present?.headers.ETag === etag) await deleteObject(bucket, key);
  }
}

type Page = ListObjectsV2Output & { readonly date?: string };

async function* listPages(
  bucket: Bucket,
  query: { Prefix: string; Delimiter?: string },
  signal?: AbortSignal,
): AsyncGenerator<Page> {
  const read = async (ContinuationToken: string | undefined): Promise<Page> => {
    const command = new ListObjectsV2Command({ Bucket: bucket.name, ...query, ContinuationToken });
    let date: string | undefined;
    command.middlewareStack.add(
      (next) => async (request) => {
        const result = await next(request);
        date = textOf(fieldsOf(fieldsOf(result.response).headers).date);
        return result;
      },
      { step: 'deserialize' },
    );
    const page = await bucket.call('s3:ListBucket', command, signal);
    return { ...page, date };
  };
  for await (const page of paginate('s3:ListBucket', read, (page) => page.NextContinuationToken)) {
    if (page.IsTruncated && !page.NextContinuationToken)
      throw unsoundAnswer('s3:ListBucket', 'was cut short, and named no next page');
    yield page;
  }
}

export async function listObjects(
  bucket: Bucket,
  prefix: string,
  signal?: AbortSignal,
): Promise<(_Object & { Key: string })[]> {
  const objects = [];
  for await (const page of listPages(bucket, { Prefix: prefix }, signal))
    for (const { Key, ...rest } of page.Contents ?? []) if (Key !== undefined) objects.push({ Key, ...rest });
  return objects;
}

/** The objects and folders directly under a prefix that ends in a slash, and the time by S3's clock. */
export async function listFolder(
  bucket: Bucket,
  prefix: string,
): Promise<{ entries: { name: string; storedAt?: Date }[]; now: Date }> {
  const entries = [];
  let date: string | undefined;
  for await (const page of listPages(bucket, { Prefix: prefix, Delimiter: '/' })) {
    for (const { Prefix = '' } of page.CommonPrefixes ?? [])
      entries.push({ name: Prefix.slice(prefix.length, -1) });
    for (const { Key = '', LastModified } of page.Contents ?? [])
      entries.push({ name: Key.slice(prefix.length), storedAt: LastModified });
    date ??= page.date;
  }
  return { entries, now: new Date(date ?? Date.now()) };
}
