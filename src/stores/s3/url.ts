import { SchedfixError } from '../../model/errors.js';

const S3_URL = /^s3:\/\/([a-zA-Z\d][\w.-]{1,253}[a-zA-Z\d])(?:\/(.*))?$/s;

export function parseUrl(url: string): { bucket: string; key: string } {
  const [, bucket, key = ''] = S3_URL.exec(url) ?? [];
  if (bucket === undefined)
    throw new SchedfixError('usage', `${url} names no bucket. Write s3://BUCKET/KEY or s3://BUCKET/PREFIX/.`);
  return { bucket, key };
}

/** S3 reserves these endings for directory buckets and their access points, which list in no order and take no ACL. */
export function isDirectoryBucket(name: string): boolean {
  return /--xa?-s3$/.test(name);
}
