import { expect, onTestFinished, test, vi } from 'vitest';
import { roleLogin } from '../../src/aws/identity.js';
import { fakeAws } from '../fake-aws/for-test.js';

test('a role whose renewal fails keeps its session, and renews it at the next call', async () => {
  const aws = await fakeAws();
  vi.stubEnv('AWS_ENDPOINT_URL', aws.env().AWS_ENDPOINT_URL);
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const base = { credentials: () => Promise.resolve(aws.credentials('123456789012')) };
  const { credentials } = roleLogin(base, 'us-east-1', { arn: 'arn:aws:iam::111111111111:role/audit' });
  const first = await credentials();

  vi.setSystemTime(Number(first.expiration) - 60_000);
  aws.inject({ operation: 'AssumeRole', times: 1 }, 'deny');
  expect(await credentials()).toBe(first);
  expect(await credentials()).not.toBe(first);
  expect(aws.calls.map(({ error }) => Boolean(error))).toEqual([false, true, false]);
});
