import { compareKeys, type BucketSettings, type StoredObject } from '../buckets.js';
import { AwsError, type Context, type Operations } from '../call.js';
import { toDate } from '../clock.js';
import { xmlResponse, type S3Input } from '../wire/rest-s3.js';
import { page, pageLength } from './paging.js';

export function requireBucket({ Bucket }: S3Input, { world, call }: Context): BucketSettings {
  const settings = world.s3.settings(Bucket);
  if (!settings) throw new AwsError('NoSuchBucket', 'The specified bucket does not exist', 404);
  if (settings.region && settings.region !== call.region) {
    const message = 'The bucket you are attempting to access must be addressed using the specified endpoint.';
    throw new AwsError('PermanentRedirect', message, 301, { 'x-amz-bucket-region': settings.region });
  }
  return settings;
}

function maxKeys(input: S3Input): number {
  return Math.min(Number(input.MaxKeys ?? 1000), 1000);
}

function encoded(key: string, input: S3Input): string {
  return input.EncodingType ? encodeURIComponent(key).replaceAll('%2F', '/').replaceAll('%20', '+') : key;
}

function summary(object: StoredObject, input: S3Input): object {
  const { key, lastModified, etag, body } = object;
  return { Key: encoded(key, input), LastModified: toDate(lastModified), ETag: etag, Size: body.length };
}

export const s3Buckets: Operations = {
  CreateBucket({ Bucket }: S3Input, { world }) {
    world.s3.createBucket(Bucket, world.s3.settings(Bucket));
  },

  HeadBucket(input: S3Input, context) {
    return {
      headers: { 'x-amz-bucket-region': requireBucket(input, context).region ?? context.call.region },
    };
  },

  ListObjectsV2(input: S3Input, context) {
    requireBucket(input, context);
    const { s3, behaviour } = context.world;
    const { Bucket, Prefix = '', Delimiter, StartAfter = '' } = input;
    const folderOf = (key: string): string | null => {
      const end = Delimiter ? key.indexOf(Delimiter, Prefix.length) : -1;
      return end === -1 ? null : key.slice(0, end) + Delimiter;
    };
    const keys = s3.keys(Bucket).filter((key) => key.startsWith(Prefix) && compareKeys(key, StartAfter) > 0);
    const entries = [...new Set(keys.map((key) => folderOf(key) ?? key))];
    if (input.ContinuationToken?.startsWith('from-') === false)
      throw new AwsError('InvalidArgument', 'The continuation token provided is incorrect');
    const { items, NextToken } = page(entries, input.ContinuationToken, maxKeys(input), behaviour);
    return xmlResponse('ListBucketResult', {
      Name: Bucket,
      Prefix: encoded(Prefix, input),
      EncodingType: input.EncodingType,
      KeyCount: items.length,
      MaxKeys: maxKeys(input),
      IsTruncated: NextToken !== undefined,
      NextContinuationToken: NextToken,
      Contents: items.filter((key) => !folderOf(key)).map((key) => summary(s3.get(Bucket, key), input)),
      CommonPrefixes: items.filter(folderOf).map((folder) => ({ Prefix: encoded(folder, input) })),
    });
  },

  ListObjectVersions(input: S3Input, context) {
    requireBucket(input, context);
    const { s3, behaviour } = context.world;
    const { Bucket, Prefix = '', KeyMarker = '', VersionIdMarker } = input;
    const all = s3.versions(Bucket).filter(({ key }) => key.startsWith(Prefix));
    const rest = VersionIdMarker
      ? all.slice(
          all.findIndex(({ key, versionId }) => key === KeyMarker && versionId === VersionIdMarker) + 1,
        )
      : all.filter(({ key }) => compareKeys(key, KeyMarker) > 0);
    const items = rest.slice(0, pageLength(maxKeys(input), behaviour));
    const last = items.length < rest.length ? items.at(-1) : undefined;
    const describe = (version: StoredObject) => ({
      ...summary(version, input),
      VersionId: version.versionId,
      IsLatest: version === s3.versions(Bucket, version.key)[0],
    });
    return xmlResponse('ListVersionsResult', {
      Name: Bucket,
      EncodingType: input.EncodingType,
      MaxKeys: maxKeys(input),
      IsTruncated: last !== undefined,
      NextKeyMarker: last && encoded(last.key, input),
      NextVersionIdMarker: last?.versionId,
      Version: items.filter(({ deleteMarker }) => !deleteMarker).map(describe),
      DeleteMarker: items.filter(({ deleteMarker }) => deleteMarker).map(describe),
    });
  },
};
