import { SchedfixError } from '../../model/errors.js';

const S3_URL = /^s3:\/\/([^/]*)(?:\/(.*))?$/s;

/** The oldest buckets have longer names than a new one may, and capitals or underscores. */
function faultOf(bucket: string): string | undefined {
  if (bucket === '') return 'names no bucket. Write s3://BUCKET/KEY or s3://BUCKET/PREFIX/.';
  const start = `names the bucket "${bucket}", but a bucket's name`;
  if (!/^[a-z\d]([\w.-]*[a-z\d])?$/i.test(bucket))
    return `${start} has only letters, digits, dots and hyphens, with a letter or a digit at each end. Check the name.`;
  if (bucket.length < 3) return `${start} has at least 3 characters. Check the name.`;
  return bucket.length > 255 ? `${start} is never that long. Check the name.` : undefined;
}

export function parseUrl(url: string): { bucket: string; key: string } {
  const [, bucket = '', key = ''] = S3_URL.exec(url) ?? [];
  const fault = faultOf(bucket);
  if (fault) throw new SchedfixError('usage', `${url} ${fault}`);
  return { bucket, key };
}

/** S3 reserves these endings for directory buckets and their access points, which list in no order and take no ACL. */
export function isDirectoryBucket(name: string): boolean {
  return /--xa?-s3$/.test(name);
}
