import { ApplicationAutoScaling } from '@aws-sdk/client-application-auto-scaling';
import { AutoScaling } from '@aws-sdk/client-auto-scaling';
import { S3 } from '@aws-sdk/client-s3';
import { STS } from '@aws-sdk/client-sts';
import { expect, test, vi } from 'vitest';
import { fakeAws } from './for-test.js';

const once = (aws, place = {}) => ({ ...aws.clientConfig(place), maxAttempts: 1 });
const outcome = (pending) => pending.then(() => 'ok').catch(({ name }) => name);
const OBJECT = { Bucket: 'states', Key: 'app', Body: 'new' };

test('the key gives the account, and an assumed role reaches another', async () => {
  const aws = await fakeAws();
  const sts = new STS(once(aws, { account: '111111111111', region: 'cn-north-1' }));
  expect((await sts.getCallerIdentity({})).Arn).toBe('arn:aws-cn:iam::111111111111:user/fake');
  const assume = (partition) =>
    sts.assumeRole({ RoleArn: `arn:${partition}:iam::222222222222:role/audit`, RoleSessionName: 'test' });
  expect(await outcome(assume('aws'))).toBe('AccessDenied');

  const { AccessKeyId: accessKeyId } = (await assume('aws-cn')).Credentials;
  aws.at({ account: '222222222222', region: 'cn-north-1' }).groups.put({ name: 'theirs' });
  aws.groups.put({ name: 'ours' });
  const credentials = { accessKeyId, secretAccessKey: 'fake' };
  const client = new AutoScaling({ ...once(aws, { region: 'cn-north-1' }), credentials });
  const { AutoScalingGroups } = await client.describeAutoScalingGroups({ MaxRecords: 5 });
  expect(AutoScalingGroups).toMatchObject([{ AutoScalingGroupName: 'theirs' }]);
  expect(aws.calls.at(-1)).toEqual({
    service: 'autoscaling',
    operation: 'DescribeAutoScalingGroups',
    iamAction: 'autoscaling:DescribeAutoScalingGroups',
    account: '222222222222',
    region: 'cn-north-1',
    caller: 'arn:aws-cn:sts::222222222222:assumed-role/audit/test',
    input: { MaxRecords: 5 },
  });
});

test.each([
  ['throttle', ['Throttling', 'ThrottlingException', 'SlowDown']],
  ['deny', ['AccessDenied', 'AccessDeniedException', 'AccessDenied']],
  ['expired-token', ['ExpiredToken', 'ExpiredTokenException', 'ExpiredToken']],
  ['server-error', ['InternalFailure', 'InternalServiceException', 'InternalError']],
])('each service reports %s in its own way', async (fault, names) => {
  const aws = await fakeAws();
  aws.inject({}, fault);
  const calls = [
    new AutoScaling(once(aws)).describeScheduledActions({}),
    new ApplicationAutoScaling(once(aws)).describeScheduledActions({ ServiceNamespace: 'ecs' }),
    new S3(once(aws)).putObject(OBJECT),
  ];
  expect(await Promise.all(calls.map(outcome))).toEqual(names);
});

test.each([
  [{ nth: 2 }, [false, true, false]],
  [{ times: 2 }, [true, true, false]],
  [{ nth: 2, times: Infinity }, [false, true, true]],
  [{ account: '999999999999' }, [false, false, false]],
  ['sts:GetCallerIdentity', [true, true, true]],
])('%j picks its calls', async (match, failed) => {
  const aws = await fakeAws();
  aws.inject(match, 'deny');
  for (let n = 0; n < 3; n++) await outcome(new STS(once(aws)).getCallerIdentity({}));
  expect(aws.calls.map(({ error }) => error !== undefined)).toEqual(failed);
});

test.each([
  ['drop', 'old'],
  ['hang', 'old'],
  ['drop-after', 'new'],
  ['hang-after', 'new'],
])('%s gives no answer, and leaves the %s content', async (fault, content) => {
  const aws = await fakeAws();
  aws.s3.put('states', 'app', 'old');
  aws.inject('PutObject', fault);
  const pending = outcome(new S3(once(aws)).putObject(OBJECT));
  await vi.waitUntil(() => aws.writes().length === 1, { timeout: 30_000 });
  if (fault.startsWith('hang')) await aws.close();
  expect(await pending).not.toBe('ok');
  expect(aws.s3.text('states', 'app')).toBe(content);
});

test('hooks run around the operation, and what one throws comes out of close', async () => {
  const aws = await fakeAws();
  const seen = [];
  aws.before('PutObject', async () => aws.s3.put('states', 'app', await Promise.resolve('rival')));
  aws.before('PutObject', () => seen.push(aws.s3.text('states', 'app')));
  aws.after('PutObject', () => seen.push(aws.s3.text('states', 'app')));
  await new S3(once(aws)).putObject(OBJECT);
  expect(seen).toEqual(['rival', 'new']);

  aws.heal();
  aws.before({}, () => Promise.reject(new Error('from the hook')));
  await outcome(new S3(once(aws)).putObject(OBJECT));
  expect(seen).toHaveLength(2);
  await expect(aws.close()).rejects.toThrow('from the hook');
});
