import { createHash, createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore } from '../../src/stores/open.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { coded, contextIn } from './contract.js';

const KEYS = ['a.tfstate', 'env:/prod/b.tfstate', "c d+e%20(f)*'&?#é.tfstate", 'g//../h.tfstate'];

/** Reads one key after another, so that each but the first can be a copy. */
async function readInTurn(keys, context = contextIn('/')) {
  const texts = [];
  for (const key of keys)
    texts.push(String((await openStore({ type: 's3', bucket: 'states', key }, context).read()).bytes));
  return texts;
}

async function bucketOfKeys(options) {
  const aws = await fakeAws();
  vi.stubEnv('AWS_ENDPOINT_URL', aws.url);
  aws.s3.createBucket('states', options);
  for (const key of KEYS.slice(0, 3)) aws.s3.put('states', key, key);
  return aws;
}

/** Signature Version 4, worked out from what arrived. The fake AWS does not check it. */
function signatureOf({ url, headers }, secret) {
  const [, scope, names] = /Credential=\w+\/(\S+), SignedHeaders=(\S+),/.exec(headers.authorization);
  const signed = names.split(';').map((name) => `${name}:${headers[name]}\n`);
  const canonical = ['GET', ...url.split('?'), signed.join(''), names, headers['x-amz-content-sha256']];
  const digest = createHash('sha256').update(canonical.join('\n')).digest('hex');
  const text = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, digest].join('\n');
  const sign = (key, part) => createHmac('sha256', key).update(part).digest();
  return [...scope.split('/'), text].reduce(sign, `AWS4${secret}`).toString('hex');
}

test('a copied request is for its own key, and is signed afresh with the credentials of the moment', async () => {
  const requests = [];
  const server = createServer((request, reply) => {
    requests.push(request);
    reply.setHeader('ETag', '"1"').end(decodeURIComponent(request.url.split('?')[0]));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  vi.stubEnv('AWS_ENDPOINT_URL', `http://127.0.0.1:${server.address().port}`);
  // Each set is about to expire, so every request gets a new one.
  let issued = 0;
  const credentials = async () => ({
    accessKeyId: 'KEY',
    secretAccessKey: `secret-${++issued}`,
    sessionToken: String(issued),
    expiration: new Date(Date.now() + 1000),
  });
  const context = { cwd: '/', stateAccess: async () => ({ credentials, region: 'eu-west-1' }) };

  expect(await readInTurn(KEYS, context)).toEqual(KEYS.map((key) => `/states/${key}`));
  const column = (name) => requests.map(({ headers }) => headers[name]);
  expect(column('amz-sdk-invocation-id').map(Boolean)).toEqual([true, false, false, false]);
  expect(new Set(column('x-amz-security-token')).size).toBe(KEYS.length);
  for (const request of requests) {
    const signature = signatureOf(request, `secret-${request.headers['x-amz-security-token']}`);
    expect(request.headers.authorization).toMatch(new RegExp(`/eu-west-1/s3/.*Signature=${signature}$`));
  }
});

test.each(['throttle', 'server-error', 'drop', { body: '' }, { body: 'a login page' }])(
  'a copy that meets %j is asked again',
  async (fault) => {
    const aws = await bucketOfKeys();
    aws.inject({ operation: 'GetObject', nth: 2 }, fault);
    expect(await readInTurn(KEYS.slice(0, 3))).toEqual(KEYS.slice(0, 3));
    expect(aws.calls).toHaveLength(4);
  },
);

test('a refusal or a missing object is explained as it is for a first read', async () => {
  const aws = await bucketOfKeys();
  await expect(readInTurn([KEYS[0], 'gone'])).rejects.toMatchObject(coded('not-found', 's3://states/gone'));
  aws.inject({ when: ({ input }) => input.Key === KEYS[1] }, 'deny');
  await expect(readInTurn(KEYS)).rejects.toMatchObject(coded('access-denied', 's3:GetObject'));
});

test('copies go to the region that the bucket turned out to be in', async () => {
  const aws = await bucketOfKeys({ region: 'eu-west-1' });
  expect(await readInTurn(KEYS.slice(0, 3))).toEqual(KEYS.slice(0, 3));
  expect(aws.calls.map(({ region }) => region)).toEqual(['us-east-1', 'eu-west-1', 'eu-west-1', 'eu-west-1']);
});
