/*
 * A fleet is read with thousands of requests that differ only in their keys, and the SDK takes as long to build each
 * as to sign and send it. So it builds one for each bucket, and the rest are copies, for its own signer and HTTP handler.
 */
import type { Readable } from 'node:stream';
import type { S3Client } from '@aws-sdk/client-s3';
import { extendedEncodeURIComponent, HttpRequest, type HttpResponse } from '@smithy/core/protocols';
import { callAws, type SendOptions } from '../../aws/call.js';
import { cached } from '../../model/collections.js';
import { collect } from '../bytes.js';
import type { Bucket } from './connection.js';
import { getObject, urlOf, type Built } from './objects.js';

type Response = Omit<HttpResponse, 'body'> & { readonly body: Readable };

/** Gives no bytes, or throws, unless S3 has sent the whole object. */
type Copier = (key: string, options: SendOptions) => Promise<{ ETag?: string; bytes?: Buffer }>;

/** By client and bucket. */
const copiers = new WeakMap<S3Client, Map<string, Copier | undefined>>();

function pathOf(key: string): string {
  return key.split('/').map(extendedEncodeURIComponent).join('/');
}

async function copierOf(
  bucket: Bucket,
  ownKey: string,
  { request, scheme }: Built,
): Promise<Copier | undefined> {
  // Directory buckets and multi-region access points are signed in other ways.
  if (scheme?.name !== 'sigv4' || !request.path.endsWith(pathOf(ownKey))) return undefined;
  const root = request.path.slice(0, -pathOf(ownKey).length);
  const { config } = await bucket.client();
  const signer = await config.signer(scheme);
  const scope = { signingRegion: scheme.signingRegion, signingService: scheme.signingName };

  return async (key, options) => {
    const copy = Object.assign(HttpRequest.clone(request), { path: root + pathOf(key) });
    const answer = await config.requestHandler.handle(await signer.sign(copy, scope), options);
    const { statusCode, headers, body } = answer.response as Response;
    const size = Number(headers['content-length'] ?? 0);
    const bytes = await collect(urlOf(bucket, key), body, size).finally(() => body.destroy());
    return { ETag: headers.etag, bytes: statusCode === 200 ? bytes : undefined };
  };
}

/** An object's bytes, or `undefined` if there is no such object. */
export async function getBytes(
  bucket: Bucket,
  key: string,
  signal = bucket.deadlines.work,
): Promise<Buffer | undefined> {
  const byBucket = async (): Promise<Map<string, Copier | undefined>> =>
    cached(copiers, await bucket.client(), () => new Map<string, Copier | undefined>());
  const copier = (await byBucket()).get(bucket.name);
  const copied =
    copier && (await callAws('s3:GetObject', (options) => copier(key, options), signal).catch(() => null));
  if (copied?.bytes) return copied.bytes;

  // Only the SDK's own way retries, follows a redirect and explains a failure. No copy is sent until that has worked.
  (await byBucket()).delete(bucket.name);
  let built: Built | undefined;
  const object = await getObject(bucket, key, { signal, onBuilt: (latest) => (built = latest) });
  if (object && built) (await byBucket()).set(bucket.name, await copierOf(bucket, key, built));
  return object?.bytes;
}
