import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import type { StoredObject } from '../buckets.js';
import { AwsError, type Context, type Operations } from '../call.js';
import { xmlResponse, type S3Input } from '../wire/rest-s3.js';
import { accessControlPolicy, aclIn } from './s3-acl.js';
import { requireBucket } from './s3-buckets.js';

const META = 'x-amz-meta-';
const STORED_HEADERS =
  /^(cache-control|content-(disposition|encoding|language)|expires|x-amz-(storage-class|object-lock-.*|checksum-(crc|sha).*|server-side-encryption-(bucket-key-enabled|context)))$/;

const CHECKSUMS: Record<string, (body: Buffer) => Buffer> = {
  'content-md5': (body) => createHash('md5').update(body).digest(),
  'x-amz-checksum-sha1': (body) => createHash('sha1').update(body).digest(),
  'x-amz-checksum-sha256': (body) => createHash('sha256').update(body).digest(),
  // A gzip stream ends with the CRC-32 of its content, least significant byte first, and the length.
  'x-amz-checksum-crc32': (body) => gzipSync(body, { level: 0 }).subarray(-8, -4).reverse(),
};

function preconditionFailed(): AwsError {
  return new AwsError(
    'PreconditionFailed',
    'At least one of the pre-conditions you specified did not hold',
    412,
  );
}

function notImplemented(): AwsError {
  return new AwsError(
    'NotImplemented',
    'A header you provided implies functionality that is not implemented',
    501,
  );
}

function sameTag(sent: string, object: StoredObject): boolean {
  return sent === '*' || sent.replaceAll('"', '') === object.etag.replaceAll('"', '');
}

/** The object that a request names, once its `If-Match` has been checked. */
function requireObject(input: S3Input, context: Context): StoredObject {
  const { versioned } = requireBucket(input, context);
  const { Bucket, Key, VersionId, IfMatch } = input;
  if (VersionId && VersionId !== 'null' && !versioned)
    throw new AwsError('InvalidArgument', 'Invalid version id specified');
  const versions = context.world.s3.versions(Bucket, Key);
  const object = VersionId ? versions.find(({ versionId }) => versionId === VersionId) : versions[0];
  if (VersionId && !object) throw new AwsError('NoSuchVersion', 'The specified version does not exist.', 404);
  if (VersionId && object?.deleteMarker)
    throw new AwsError('MethodNotAllowed', 'The specified method is not allowed against this resource.', 405);
  if (!object || object.deleteMarker)
    throw new AwsError('NoSuchKey', 'The specified key does not exist.', 404);
  if (IfMatch && !sameTag(IfMatch, object)) throw preconditionFailed();
  return object;
}

function identityHeaders(object: StoredObject) {
  return {
    etag: object.etag,
    'x-amz-version-id': object.versionId === 'null' ? undefined : object.versionId,
    'x-amz-server-side-encryption': object.encryption,
    'x-amz-server-side-encryption-aws-kms-key-id': object.kmsKeyId ?? undefined,
  };
}

function getObject(input: S3Input, context: Context): object {
  const object = requireObject(input, context);
  if (input.IfNoneMatch && sameTag(input.IfNoneMatch, object)) return { status: 304 };
  const tagCount = Object.keys(object.tags).length;
  const headers = {
    ...object.headers,
    ...identityHeaders(object),
    ...Object.fromEntries(Object.entries(object.metadata).map(([name, value]) => [META + name, value])),
    'content-type': object.contentType,
    'last-modified': new Date(object.lastModified).toUTCString(),
    'x-amz-tagging-count': tagCount > 0 ? String(tagCount) : undefined,
  };
  return { headers, body: object.body };
}

export const s3Objects: Operations = {
  GetObject(input: S3Input, context) {
    if (/^(GLACIER|DEEP_ARCHIVE)$/.test(requireObject(input, context).headers['x-amz-storage-class'] ?? ''))
      throw new AwsError(
        'InvalidObjectState',
        "The operation is not valid for the object's storage class",
        403,
      );
    return getObject(input, context);
  },
  HeadObject: getObject,

  PutObject(input: S3Input, context) {
    const bucket = requireBucket(input, context);
    const { s3 } = context.world;
    const { Bucket, Key, Body, ACL, IfMatch, IfNoneMatch, headers } = input;
    if (IfMatch === '*' || (IfNoneMatch && (IfMatch || IfNoneMatch !== '*'))) throw notImplemented();
    if (IfMatch) requireObject(input, context);
    if (IfNoneMatch && s3.find(Bucket, Key)) throw preconditionFailed();
    if (headers['content-md5'] && !/^[\w+/]{22}==$/.test(headers['content-md5']))
      throw new AwsError('InvalidDigest', 'The Content-MD5 you specified was invalid.');
    for (const [name, checksum] of Object.entries(CHECKSUMS)) {
      if (headers[name] && headers[name] !== checksum(Body).toString('base64'))
        throw new AwsError('BadDigest', `The ${name} you specified did not match the calculated checksum.`);
    }
    const acl = aclIn(input, bucket);
    if (input.SSEKMSKeyId && !input.ServerSideEncryption?.startsWith('aws:kms'))
      throw new AwsError('InvalidArgument', 'A KMS key requires x-amz-server-side-encryption: aws:kms');
    const keyRegion = input.SSEKMSKeyId?.split(':')[3];
    if (keyRegion && keyRegion !== context.call.region)
      throw new AwsError('KMS.NotFoundException', `Invalid arn ${keyRegion}`);

    const goesToBucketOwner =
      bucket.ownership === 'BucketOwnerEnforced' ||
      (bucket.ownership === 'BucketOwnerPreferred' && ACL === 'bucket-owner-full-control');
    const sent = Object.entries(headers);
    const metadata = sent.filter(([name]) => name.startsWith(META));
    const object = s3.put(Bucket, Key, Body, {
      contentType: input.ContentType ?? 'binary/octet-stream',
      encryption: input.ServerSideEncryption ?? 'AES256',
      kmsKeyId: input.SSEKMSKeyId ?? null,
      owner: goesToBucketOwner ? s3.ownerOf(Bucket) : context.call.account,
      ...acl,
      tags: Object.fromEntries(new URLSearchParams(input.Tagging)),
      metadata: Object.fromEntries(metadata.map(([name, value]) => [name.slice(META.length), value])),
      headers: Object.fromEntries(sent.filter(([name, value]) => value && STORED_HEADERS.test(name))),
    });
    return { headers: identityHeaders(object) };
  },

  DeleteObject(input: S3Input, context) {
    requireBucket(input, context);
    if (input.IfMatch && !context.world.behaviour.conditionalDeletes) throw notImplemented();
    if (input.IfMatch) requireObject(input, context);
    const { s3 } = context.world;
    s3.delete(input.Bucket, input.Key, input.VersionId);
    const marker = input.VersionId ? undefined : s3.versions(input.Bucket, input.Key)[0];
    const headers = {
      'x-amz-delete-marker': marker && 'true',
      'x-amz-version-id': marker?.versionId ?? input.VersionId,
    };
    return { status: 204, headers };
  },

  GetObjectTagging(input: S3Input, context) {
    const Tag = Object.entries(requireObject(input, context).tags).map(([Key, Value]) => ({ Key, Value }));
    return xmlResponse('Tagging', { TagSet: { Tag } });
  },

  GetObjectAcl(input: S3Input, context) {
    const object = requireObject(input, context);
    const owner = context.world.s3.ownerOf(input.Bucket);
    const isOff = requireBucket(input, context).ownership === 'BucketOwnerEnforced';
    return xmlResponse(
      'AccessControlPolicy',
      accessControlPolicy(isOff ? { owner, acl: null, grants: [] } : object, owner),
    );
  },

  PutObjectAcl(input: S3Input, context) {
    Object.assign(requireObject(input, context), aclIn(input, requireBucket(input, context)));
  },
};
