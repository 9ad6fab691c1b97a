import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { paginateListObjectsV2, S3 } from '@aws-sdk/client-s3';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { fakeAws } from './for-test.js';

const OBJECT = { Bucket: 'states', Key: 'env:/a b+é&/app.tfstate' };

async function withBucket(settings = {}, options = {}) {
  const aws = await fakeAws(options);
  aws.s3.createBucket('states', settings);
  return { aws, s3: new S3(aws.clientConfig()) };
}

test('an object has the attributes of its latest put alone', async () => {
  const { aws, s3 } = await withBucket();
  const attributes = {
    ContentType: 'application/json',
    ServerSideEncryption: 'aws:kms',
    SSEKMSKeyId: 'key',
    CacheControl: 'no-store',
    Metadata: { team: 'shop' },
  };
  await s3.putObject({ ...OBJECT, ...attributes, Body: 'é', Tagging: 'a=b%20c', ACL: 'public-read' });
  const got = await s3.getObject(OBJECT);
  expect(await got.Body.transformToString()).toBe('é');
  expect(got).toMatchObject({ ...attributes, TagCount: 1 });
  expect(await s3.headObject(OBJECT)).toMatchObject({ ...attributes, ContentLength: 2 });
  expect((await s3.getObjectTagging(OBJECT)).TagSet).toEqual([{ Key: 'a', Value: 'b c' }]);
  expect((await s3.getObjectAcl(OBJECT)).Grants).toMatchObject([
    { Permission: 'FULL_CONTROL', Grantee: { Type: 'CanonicalUser' } },
    { Permission: 'READ', Grantee: { Type: 'Group', URI: expect.stringContaining('AllUsers') } },
  ]);

  await s3.putObject({ ...OBJECT, Body: 'x' });
  const { kmsKeyId, acl, tags } = aws.s3.get(OBJECT.Bucket, OBJECT.Key);
  expect({ kmsKeyId, acl, tags }).toEqual({ kmsKeyId: null, acl: null, tags: {} });
});

test('honours conditions', async () => {
  const { s3 } = await withBucket();
  const put = (input) => s3.putObject({ ...OBJECT, Body: 'old', ...input });
  const failed = { name: 'PreconditionFailed' };
  await expect(put({ IfMatch: '"x"' })).rejects.toMatchObject({ name: 'NoSuchKey' });
  const { ETag } = await put({ IfNoneMatch: '*' });
  await expect(put({ IfNoneMatch: '*' })).rejects.toMatchObject(failed);
  await put({ IfMatch: ETag, Body: 'new' });
  await expect(put({ IfMatch: ETag })).rejects.toMatchObject(failed);
  await expect(s3.deleteObject({ ...OBJECT, IfMatch: ETag })).rejects.toMatchObject(failed);
  await s3.deleteObject(OBJECT);
  await expect(s3.headObject(OBJECT)).rejects.toMatchObject({ name: 'NotFound' });
});

test.each([
  [{ IfMatch: '*' }, 'NotImplemented'],
  [{ IfNoneMatch: '"etag"' }, 'NotImplemented'],
  [{ IfMatch: '"etag"', IfNoneMatch: '*' }, 'NotImplemented'],
  [{ ContentMD5: 'short' }, 'InvalidDigest'],
  [{ ACL: 'private', GrantRead: 'id="a"' }, 'InvalidRequest'],
])('refuses a put with %j, as recordings of AWS do', async (input, name) => {
  const { s3 } = await withBucket();
  await expect(s3.putObject({ ...OBJECT, Body: 'x', ...input })).rejects.toMatchObject({ name });
});

test('encrypts by default, and refuses an archived object, a stray version and a stray token', async () => {
  const { s3 } = await withBucket();
  await s3.putObject({ ...OBJECT, Body: 'x', StorageClass: 'DEEP_ARCHIVE' });
  expect(await s3.headObject(OBJECT)).toMatchObject({ ServerSideEncryption: 'AES256' });
  await expect(s3.getObject(OBJECT)).rejects.toMatchObject({ name: 'InvalidObjectState' });
  const invalid = { name: 'InvalidArgument' };
  await expect(s3.getObject({ ...OBJECT, VersionId: 'v' })).rejects.toMatchObject(invalid);
  await expect(s3.listObjectsV2({ Bucket: 'states', ContinuationToken: 'x' })).rejects.toMatchObject(invalid);
});

test('reads a chunked stream, and checks checksums', async () => {
  const { aws, s3 } = await withBucket();
  const chunks = [Buffer.alloc(70_000, 'a\r\n'), Buffer.from('end')];
  await s3.putObject({ ...OBJECT, Body: Readable.from(chunks), ContentLength: 70_003 });
  expect(aws.calls[0].input.headers['x-amz-decoded-content-length']).toBe('70003');
  expect(aws.s3.get(OBJECT.Bucket, OBJECT.Key).body.equals(Buffer.concat(chunks))).toBe(true);
  await expect(s3.putObject({ ...OBJECT, Body: 'x', ChecksumCRC32: 'AAAAAA==' })).rejects.toThrow(
    /not match/,
  );
});

test('lists keys in pages, and folders', async () => {
  const { aws, s3 } = await withBucket({}, { pageSize: 2 });
  for (const key of ['p/c', 'p/a&', 'p/b/1', 'q']) aws.s3.put('states', key, '');
  const pages = [];
  for await (const page of paginateListObjectsV2({ client: s3 }, { Bucket: 'states', Prefix: 'p/' }))
    pages.push(page.Contents.map(({ Key }) => Key));
  expect(pages).toEqual([['p/a&', 'p/b/1'], ['p/c']]);
  expect(await s3.listObjectsV2({ Bucket: 'states', Delimiter: '/' })).toMatchObject({
    CommonPrefixes: [{ Prefix: 'p/' }],
    Contents: [{ Key: 'q' }],
  });
});

test('keeps versions behind a delete marker', async () => {
  const { aws, s3 } = await withBucket({ versioned: true }, { pageSize: 2 });
  const { VersionId } = await s3.putObject({ ...OBJECT, Body: 'first' });
  await s3.putObject({ ...OBJECT, Body: 'second' });
  expect(await s3.deleteObject(OBJECT)).toMatchObject({ DeleteMarker: true });

  const first = await s3.listObjectVersions({ Bucket: 'states' });
  expect(first).toMatchObject({ DeleteMarkers: [{ IsLatest: true }], Versions: [{ Size: 6 }] });
  const markers = { KeyMarker: first.NextKeyMarker, VersionIdMarker: first.NextVersionIdMarker };
  expect((await s3.listObjectVersions({ Bucket: 'states', ...markers })).Versions).toMatchObject([
    { VersionId },
  ]);
  expect(await (await s3.getObject({ ...OBJECT, VersionId })).Body.transformToString()).toBe('first');
  expect(aws.calls.at(-1).iamAction).toBe('s3:GetObjectVersion');
});

test("redirects to a bucket's own region", async () => {
  const { aws, s3 } = await withBucket({ region: 'eu-west-1' });
  await expect(s3.getObject(OBJECT)).rejects.toMatchObject({ name: 'PermanentRedirect' });
  await new S3({ ...aws.clientConfig(), followRegionRedirects: true }).putObject({ ...OBJECT, Body: 'x' });
  expect(aws.calls.at(-1).region).toBe('eu-west-1');
});

test("DynamoDB takes the conditions of Terraform's lock", async () => {
  const aws = await fakeAws();
  const client = new DynamoDB(aws.clientConfig());
  const [TableName, Key] = ['locks', { LockID: { S: 'states/app' } }];
  const Item = { ...Key, Info: { S: 'ours' } };
  const lock = () => client.putItem({ TableName, Item, ConditionExpression: 'attribute_not_exists(LockID)' });
  const unlock = (S) =>
    client.deleteItem({
      TableName,
      Key,
      ConditionExpression: 'Info = :x',
      ExpressionAttributeValues: { ':x': { S } },
    });

  await expect(lock()).rejects.toMatchObject({ name: 'ResourceNotFoundException' });
  aws.dynamodb.createTable(TableName);
  await lock();
  await expect(lock()).rejects.toMatchObject({ name: 'ConditionalCheckFailedException' });
  await expect(unlock('theirs')).rejects.toMatchObject({ name: 'ConditionalCheckFailedException' });
  expect((await client.getItem({ TableName, Key })).Item).toEqual(Item);
  await unlock('ours');
  expect(aws.dynamodb.all(TableName)).toEqual([]);
});
