import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { fakeAws } from '../../fake-aws/for-test.js';
import type { FakeAws, FakeAwsOptions } from '../../fake-aws/index.js';
import { forward } from '../../fake-aws/upstream.js';
import type { Moto } from './moto.js';

/** The fake tells a caller's account from its access key, and moto's session keys are random. */
function withAccountInKey(answer: string): string {
  const account = /:sts::(\d{12}):assumed-role/.exec(answer)?.[1];
  return account ? answer.replace(/(?<=<AccessKeyId>)\w{20}/, `ASIA${account}MOTO`) : answer;
}

/** A fake for the scaling services, with an emptied moto for S3, DynamoDB and STS. */
export async function fakeAwsOnMoto(moto: Moto, options: FakeAwsOptions = {}): Promise<FakeAws> {
  await fetch(`${moto.url}/moto-api/reset`, { method: 'POST' });
  const relay = createServer((incoming, outgoing) => {
    const { method = 'GET', url = '/', headers } = incoming;
    buffer(incoming)
      .then((body) => forward(moto.url, { method, url, headers, body }))
      .then(({ status, headers, body }) => {
        for (const [name, value] of Object.entries(headers)) if (value) outgoing.setHeader(name, value);
        outgoing.writeHead(status).end(withAccountInKey(body.toString('latin1')), 'latin1');
      })
      .catch(() => outgoing.destroy());
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  const upstream = `http://127.0.0.1:${(relay.address() as AddressInfo).port}`;
  return fakeAws({ ...options, upstream, forward: ['s3', 'dynamodb', 'sts'] });
}
