// A data folder in moto's S3, and runners that are real processes, each with a host name and a folder of its own.
import { DeleteItemCommand } from '@aws-sdk/client-dynamodb';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  PutBucketEncryptionCommand,
  PutObjectCommand,
} from '@aws-sdk/client-s3';
import { expect, onTestFinished, test } from 'vitest';
import { brokenFleet, BUCKET, LOCK_TABLE, WINDOW } from '../library/fleet.js';
import { startCli } from '../support/cli.js';
import { scratch } from '../support/files.js';
import { fakeAwsOnMoto } from './support/behind-moto.js';
import { startMoto } from './support/moto.js';
import { succeeds } from './support/process.js';
import { createBackend } from './support/s3-backend.js';

const FLEET = `s3://${BUCKET}/prod/`;
const DATA_DIR = `${FLEET}schedfix/`;

test('a run that is killed on one runner is reported, resumed and rolled back on others', async () => {
  const moto = await startMoto();
  onTestFinished(moto.close);
  const aws = await fakeAwsOnMoto(moto);
  const { s3, dynamodb } = await createBackend(
    { ...aws.clientConfig(), endpoint: moto.url },
    BUCKET,
    LOCK_TABLE,
  );
  const Rules = [
    { ApplyServerSideEncryptionByDefault: { SSEAlgorithm: 'aws:kms', KMSMasterKeyID: 'alias/states' } },
  ];
  await s3.send(
    new PutBucketEncryptionCommand({ Bucket: BUCKET, ServerSideEncryptionConfiguration: { Rules } }),
  );
  const fleet = brokenFleet(aws, 4);
  for (const { key, body } of fleet)
    await s3.send(new PutObjectCommand({ Bucket: BUCKET, Key: key, Body: body }));
  const ends = () => fleet.map(({ liveEnd }) => liveEnd());
  const resources = () =>
    Promise.all(
      fleet.map(async ({ key }) => {
        const { Body } = await s3.send(new GetObjectCommand({ Bucket: BUCKET, Key: key }));
        return JSON.parse(await Body.transformToString()).resources;
      }),
    );
  const before = [ends(), await resources()];

  let runners = 0;
  const onNewRunner = (...args: string[]) => {
    const rename = `import os from 'node:os'; import { syncBuiltinESMExports } from 'node:module';
      os.hostname = () => 'runner-${++runners}'; syncBuiltinESMExports();`;
    const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(rename)}`;
    return startCli([...args, '--role-name', 'schedfix', '--data-dir', DATA_DIR, '--format', 'json'], {
      cwd: scratch(),
      env: { ...aws.env(), NODE_OPTIONS, SCHEDFIX_CLAIM_SECONDS: '3' },
    });
  };

  // The worst moment: a state is stored, its digest is not, and both of its locks are held.
  const isStateWrite = ({ operation, input }) => operation === 'PutObject' && input.Key.endsWith('.tfstate');
  const first = onNewRunner('repair', FLEET, '--concurrency', '1', '--lock-table', LOCK_TABLE, '--yes');
  aws.after({ when: isStateWrite, nth: 2 }, () => (first.child.kill('SIGKILL'), first.result));
  expect((await first.result).code).toBeNull();
  const { key } = fleet[1];

  const [{ run }] = (await onNewRunner('rollback', '--list').result).json.runs;
  const resume = ['apply', `${DATA_DIR}runs/${run}/plan.json`];
  const { outcomes } = (await onNewRunner(...resume, '--yes').result).json;
  expect(outcomes.map(({ status }) => status)).toEqual(['already-applied', 'refused', 'applied', 'applied']);
  expect(outcomes[1].error.message).toMatch(/runner-1.*terraform force-unlock/);

  const { states } = (await onNewRunner('scan', FLEET).result).json;
  expect(states.map(({ status }) => status)).toEqual(['ok', 'incomplete', 'ok', 'ok']);
  expect(states[1].problems[0].message).toContain(`schedfix ${resume.join(' ')} --data-dir ${DATA_DIR}`);

  await s3.send(new DeleteObjectCommand({ Bucket: BUCKET, Key: `${key}.tflock` }));
  await dynamodb.send(
    new DeleteItemCommand({ TableName: LOCK_TABLE, Key: { LockID: { S: `${BUCKET}/${key}` } } }),
  );
  await succeeds(onNewRunner(...resume, '--yes').result);
  expect(ends()).toEqual(Array(4).fill(WINDOW.endTime));
  expect(aws.calls.filter(isStateWrite)).toHaveLength(4);
  expect(aws.calls.filter(({ operation }) => operation === 'PutScheduledAction')).toHaveLength(4);

  await succeeds(onNewRunner('rollback', '--yes').result);
  expect([ends(), await resources()]).toEqual(before);

  const { Contents } = await s3.send(new ListObjectsV2Command({ Bucket: BUCKET }));
  const { Key } = Contents.find((object) => object.Key.endsWith('.backup'));
  expect(await s3.send(new HeadObjectCommand({ Bucket: BUCKET, Key }))).toMatchObject({
    ServerSideEncryption: 'aws:kms',
  });
});
