import type { Protocol, Request, Response } from './protocol.js';
import { toXml } from './xml.js';

/** The SDK's names for the query parameters and headers that operations read. */
const MEMBERS = {
  versionId: 'VersionId',
  prefix: 'Prefix',
  delimiter: 'Delimiter',
  'max-keys': 'MaxKeys',
  'continuation-token': 'ContinuationToken',
  'start-after': 'StartAfter',
  'key-marker': 'KeyMarker',
  'version-id-marker': 'VersionIdMarker',
  'encoding-type': 'EncodingType',
  'if-match': 'IfMatch',
  'if-none-match': 'IfNoneMatch',
  'content-type': 'ContentType',
  'x-amz-acl': 'ACL',
  'x-amz-tagging': 'Tagging',
  'x-amz-server-side-encryption': 'ServerSideEncryption',
  'x-amz-server-side-encryption-aws-kms-key-id': 'SSEKMSKeyId',
} as const;

export type S3Input = Partial<Record<(typeof MEMBERS)[keyof typeof MEMBERS], string>> & {
  Bucket: string;
  Key: string;
  Body: Buffer;
  /** Every header, and the trailers of a chunked body. */
  headers: Record<string, string>;
};

const VERBS: Record<string, string> = { GET: 'Get', HEAD: 'Head', PUT: 'Put', DELETE: 'Delete' };
const SUBRESOURCES = { tagging: 'Tagging', acl: 'Acl', location: 'Location', versioning: 'Versioning' };
const PERMISSIONS: Record<string, string> = {
  HeadObject: 'GetObject',
  HeadBucket: 'ListBucket',
  ListObjectsV2: 'ListBucket',
  ListObjectVersions: 'ListBucketVersions',
};

function operationOf(method: string, key: string, query: URLSearchParams): string {
  if (!key && query.has('list-type')) return 'ListObjectsV2';
  if (!key && query.has('versions')) return 'ListObjectVersions';
  if (!key && method === 'PUT' && [...query.keys()].every((name) => name === 'x-id')) return 'CreateBucket';
  const subresource = Object.entries(SUBRESOURCES).find(([name]) => query.has(name))?.[1] ?? '';
  return `${VERBS[method] ?? method}${key ? 'Object' : 'Bucket'}${subresource}`;
}

/** Undoes `aws-chunked`, which the SDK uses for streams so that the checksum can follow the data. */
function unchunk({ headers: sent, body }: Request): Pick<S3Input, 'Body' | 'headers'> {
  const headers = Object.fromEntries(Object.entries(sent).map(([name, value]) => [name, String(value)]));
  const encodings = headers['content-encoding']?.split(/\s*,\s*/) ?? [];
  if (!encodings.includes('aws-chunked')) return { Body: body, headers };

  headers['content-encoding'] = encodings.filter((encoding) => encoding !== 'aws-chunked').join(',');
  const chunks: Buffer[] = [];
  let position = 0;
  for (;;) {
    const start = body.indexOf('\r\n', position) + 2;
    const size = parseInt(body.toString('latin1', position, start), 16);
    if (!size) break;
    chunks.push(body.subarray(start, start + size));
    position = start + size + 2;
  }
  const trailers = body.toString('latin1', position).matchAll(/^(x-amz-[\w-]+):(\S+)/gm);
  for (const [, name = '', value = ''] of trailers) headers[name] = value;
  return { Body: Buffer.concat(chunks), headers };
}

export function xmlResponse(name: string, content: unknown): Response {
  return { status: 200, headers: { 'content-type': 'application/xml' }, body: toXml(name, content, 'flat') };
}

/** Path-style S3. Its operations build their own responses. */
export const restS3: Protocol = {
  decode(request) {
    // Not `new URL`, which would resolve the dots in a key.
    const [, bucket = '', key = '', search] = /^\/([^/?]*)\/?([^?]*)(.*)$/.exec(request.url) ?? [];
    const query = new URLSearchParams(search);
    const input: S3Input = { Bucket: bucket, Key: decodeURIComponent(key), ...unchunk(request) };
    for (const [name, member] of Object.entries(MEMBERS)) {
      const value = query.get(name) ?? input.headers[name];
      if (value !== undefined) input[member] = value;
    }
    const operation = operationOf(request.method, key, query);
    const permission = PERMISSIONS[operation] ?? operation;
    const ofVersion = permission.replace('Object', 'ObjectVersion');
    return { operation, input, permission: input.VersionId ? ofVersion : permission };
  },
  encode: (output) => ({ status: 200, headers: {}, body: '', ...(output as Partial<Response> | undefined) }),
  encodeError({ code, message, status, headers }) {
    const response = xmlResponse('Error', { Code: code, Message: message });
    return { ...response, status, headers: { ...response.headers, ...headers } };
  },
};
