import { expect, onTestFinished, test, vi } from 'vitest';
import { roleLogin } from '../../src/aws/identity.js';
import { fakeAws } from '../fake-aws/for-test.js';

test('a role whose renewal fails keeps its session, and renews it later', async () => {
  const aws = await fakeAws();
  vi.stubEnv('AWS_ENDPOINT_URL', aws.env().AWS_ENDPOINT_URL);
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const base = { credentials: () => Promise.resolve(aws.credentials('123456789012')) };
  const { credentials } = await roleLogin(base, 'us-east-1', {
    RoleArn: 'arn:aws:iam::111111111111:role/audit',
  });
  const first = await credentials();

  vi.setSystemTime(Number(first.expiration) - 50_000);
  aws.inject({ operation: 'AssumeRole', times: 3 }, 'server-error');
  expect(await credentials()).toBe(first);
  vi.setSystemTime(Number(first.expiration) + 600_000);
  expect(await credentials()).not.toBe(first);
  expect(aws.calls.map(({ error }) => Boolean(error))).toEqual([false, true, true, true, false]);
});
