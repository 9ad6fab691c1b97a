// Remote states and whole fleets, with moto for S3, DynamoDB and STS.
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { PutItemCommand, ScanCommand } from '@aws-sdk/client-dynamodb';
import { GetObjectCommand, ListObjectsV2Command, PutObjectCommand } from '@aws-sdk/client-s3';
import pLimit from 'p-limit';
import { beforeAll, expect, test } from 'vitest';
import { ACCOUNTS, brokenFleet, BUCKET, LOCK_TABLE, WINDOW as FLEET_WINDOW } from '../library/fleet.js';
import { filesIn } from '../stores/states.js';
import { cli, startCli } from '../support/cli.js';
import { fixture, scratch } from '../support/files.js';
import { fakeAwsOnMoto } from './support/behind-moto.js';
import { during } from './support/during.js';
import { startMoto, type Moto } from './support/moto.js';
import { succeeds } from './support/process.js';
import { providerFile } from './support/providers.js';
import { DAY, SCHEDULE, TARGET_ACTION, WINDOW } from './support/resources.js';
import { createBackend } from './support/s3-backend.js';
import { s3Backend, workspace } from './support/workspace.js';

/** Each group has one schedule, and each window is in 2090. */
const ONLY_INFO = ['one-way-schedule', 'dormant-action'];
const JSON_FORMAT = ['--format', 'json'];
const NO_WINDOW = { startTime: null, endTime: null };

let moto: Moto;
beforeAll(async () => {
  moto = await startMoto();
  return moto.close;
});

/** An empty bucket and lock table, with the clock three days back until `aws.clock.reset()`. */
async function backend() {
  const aws = await fakeAwsOnMoto(moto, { now: Date.now() - 3 * DAY });
  aws.groups.put({ name: 'app' });
  aws.targets.put({ resourceId: 'service/shop/web' });

  const config = { ...aws.clientConfig(), endpoint: moto.url };
  const { s3, dynamodb } = await createBackend(config, BUCKET, LOCK_TABLE);
  return {
    aws,
    async store({ key, body, digest }) {
      await s3.send(new PutObjectCommand({ Bucket: BUCKET, Key: key, Body: body }));
      const Item = { LockID: { S: digest.LockID }, Digest: { S: digest.Digest } };
      await dynamodb.send(new PutItemCommand({ TableName: LOCK_TABLE, Item }));
    },
    text: async (Key) =>
      (await s3.send(new GetObjectCommand({ Bucket: BUCKET, Key }))).Body.transformToString(),
    objects: async () => (await s3.send(new ListObjectsV2Command({ Bucket: BUCKET }))).Contents,
    items: async () => (await dynamodb.send(new ScanCommand({ TableName: LOCK_TABLE }))).Items,
  };
}

test.each([
  { lock: 'a lock file', lockFile: true, lockTable: undefined },
  { lock: 'a lock table', lockFile: false, lockTable: LOCK_TABLE },
])('under $lock, each side blocks the other, and Terraform plans cleanly after a repair', async (locking) => {
  const { aws, text } = await backend();
  const key = 'shop/terraform.tfstate';
  const files = { 'main.tf': SCHEDULE, 'backend.tf': s3Backend(aws, { bucket: BUCKET, key, ...locking }) };
  const tf = await workspace(aws, { files });
  await succeeds(tf.apply());
  const { startTime } = aws.groupSchedules.get('up');
  aws.clock.reset();
  expect((await tf.schedfix('scan', ...JSON_FORMAT)).json.states).toMatchObject([
    { error: { code: 'remote-backend' } },
  ]);

  const table = locking.lockTable ? ['--lock-table', locking.lockTable] : ['--no-lock-table'];
  const repair = () => tf.schedfix('repair', `s3://${BUCKET}/`, ...table, '--yes', ...JSON_FORMAT);
  tf.write('promo.tf', TARGET_ACTION);
  const [apply, refused] = await during(aws, 'PutScheduledAction', () => tf.apply('-refresh=false'), repair);
  expect(refused.json.outcomes).toMatchObject([{ status: 'refused', error: { code: 'state-locked' } }]);
  expect([apply.code, refused.code]).toEqual([0, 1]);
  expect(await text(key)).toContain(startTime);

  aws.targetActions.update('promo', NO_WINDOW);
  const [repaired, blocked] = await during(aws, 'PutScheduledAction', repair, tf.plan);
  expect(blocked).toMatchObject({
    code: 1,
    output: expect.stringContaining('Error acquiring the state lock'),
  });
  expect(repaired.json.outcomes).toMatchObject([{ status: 'applied' }]);
  expect(await text(key)).not.toContain(startTime);
  expect(aws.targetActions.get('promo')).toMatchObject(WINDOW);

  expect(await tf.plan()).toMatchObject({ code: 0, output: expect.stringContaining('No changes') });
});

test('an encrypted OpenTofu state is repaired and rolled back, with its plaintext in no file', async () => {
  const { aws, text } = await backend();
  const [key, secret, temporary] = ['shop/terraform.tfstate', 'plaintext-canary', scratch()];
  // The fewest iterations that OpenTofu accepts, since each command derives its keys again.
  const encryption = readFileSync(fixture('terraform/tofu-encrypted-aws6.46/encryption.tf'), 'utf8').replace(
    'passphrase =',
    'iterations = 200000\npassphrase =',
  );
  const tofu = await workspace(aws, {
    tool: 'tofu',
    env: { TMPDIR: temporary },
    files: {
      'main.tf': `${SCHEDULE}${TARGET_ACTION}variable "secret" {}\noutput "secret" { value = var.secret }\n`,
      'encryption.tf': encryption,
      'backend.tf': s3Backend(aws, { bucket: BUCKET, key, lockTable: LOCK_TABLE }),
    },
  });
  await succeeds(tofu.apply(`-var=secret=${secret}`));
  const { startTime } = aws.groupSchedules.get('up');
  aws.clock.reset();
  aws.targetActions.update('promo', NO_WINDOW);
  const pulled = async () => (await succeeds(tofu.run('state', 'pull'))).stdout;

  const direct = await tofu.schedfix('scan', `s3://${BUCKET}/${key}`, ...JSON_FORMAT);
  expect(direct.json.states).toMatchObject([{ error: { code: 'encrypted-state' } }]);

  const repair = await succeeds(tofu.schedfix('repair', 'tofu:.', '--yes'));
  expect(aws.targetActions.get('promo')).toMatchObject(WINDOW);
  const repaired = await pulled();
  expect(repaired).toContain(secret);
  expect(repaired).not.toContain(startTime);
  expect(JSON.parse(await text(key))).toHaveProperty('encrypted_data');

  const rollback = await succeeds(tofu.schedfix('rollback', '--yes'));
  expect(aws.targetActions.get('promo')).toMatchObject(NO_WINDOW);
  expect(await pulled()).toContain(startTime);

  const files = { ...filesIn(tofu.dir), ...filesIn(temporary) };
  expect(Object.keys(files)).toContainEqual(expect.stringMatching(/^\.schedfix.*journal/));
  expect(JSON.stringify([files, await text(key), repair, rollback])).not.toContain(secret);
});

test('a Terragrunt tree is repaired and rolled back', async () => {
  const { aws, text } = await backend();
  const unit = (name, main) => ({
    [`modules/${name}/main.tf`]: main,
    [`modules/${name}/provider.tf`]: providerFile('6.46', 'us-east-1'),
    [`live/${name}/terragrunt.hcl`]: 'include "root" { path = find_in_parent_folders("root.hcl") }\n',
  });
  const root = `terraform { source = "\${get_parent_terragrunt_dir()}/../modules/\${path_relative_to_include()}" }
remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config = {
    bucket                      = "${BUCKET}"
    key                         = "\${path_relative_to_include()}.tfstate"
    region                      = "us-east-1"
    dynamodb_table              = "${LOCK_TABLE}"
    use_path_style              = true
    skip_credentials_validation = true
    skip_metadata_api_check     = true
    endpoints                   = { s3 = "${aws.url}", dynamodb = "${aws.url}", sts = "${aws.url}" }
  }
}
`;
  const files = { 'live/root.hcl': root, ...unit('workers', SCHEDULE), ...unit('shop', TARGET_ACTION) };
  const tree = await workspace(aws, { tool: 'terragrunt', provider: null, init: false, files });
  await succeeds(tree.run('run', '--all', '--working-dir', 'live', '--', 'apply'));
  const { startTime } = aws.groupSchedules.get('up');
  aws.clock.reset();
  aws.targetActions.update('promo', NO_WINDOW);

  aws.calls.length = 0;
  expect((await tree.schedfix('scan', 'terragrunt:live')).code).toBe(2);
  expect(aws.writes()).toEqual([]);

  const repair = await tree.schedfix('repair', 'terragrunt:live', '--yes', ...JSON_FORMAT);
  expect(repair.json.outcomes).toMatchObject([
    { source: 'terragrunt:live/shop', status: 'applied' },
    { source: 'terragrunt:live/workers', status: 'applied' },
  ]);
  expect(await text('workers.tfstate')).not.toContain(startTime);
  expect(aws.targetActions.get('promo')).toMatchObject(WINDOW);

  await succeeds(tree.schedfix('rollback', '--yes'));
  expect(await text('workers.tfstate')).toContain(startTime);
  expect(aws.targetActions.get('promo')).toMatchObject(NO_WINDOW);
});

test('400 states in five accounts, killed midway, resume to a clean scan and repeat no write', async () => {
  const { aws, store, objects, items } = await backend();
  aws.clock.reset();
  const fleet = brokenFleet(aws, 400);
  await pLimit(4).map(fleet, store);
  const options = { cwd: scratch(), env: aws.env() };
  const [target, role] = [`s3://${BUCKET}/prod/`, ['--role-name', 'schedfix']];

  const save = ['--lock-table', LOCK_TABLE, '--save-plan', 'plan.json'];
  await succeeds(cli(['repair', target, ...role, ...save], options));
  expect(aws.calls.filter(({ service }) => service !== 's3').length).toBeLessThanOrEqual(80);
  expect(aws.writes().filter(({ service }) => service !== 'sts')).toEqual([]);

  // The worst moment: a state is stored, its digest is not, and both of its locks are held.
  const isStateWrite = ({ operation, input }) => operation === 'PutObject' && input.Key.endsWith('.tfstate');
  const first = startCli(['apply', 'plan.json', ...role, '--yes'], options);
  aws.after({ when: isStateWrite, nth: 200 }, () => (first.child.kill('SIGKILL'), first.result));
  expect((await first.result).code).toBeNull();
  expect((await objects()).length).toBeGreaterThan(400);

  renameSync(join(options.cwd, '.schedfix'), join(options.cwd, 'moved'));
  const resume = ['apply', 'plan.json', ...role, '--data-dir', 'moved', '--yes', ...JSON_FORMAT];
  const { code, json } = await cli(resume, options);
  expect(json.outcomes.filter(({ error }) => error)).toEqual([]);
  expect(new Set(json.outcomes.map(({ status }) => status))).toEqual(new Set(['applied', 'already-applied']));
  expect(code).toBe(0);

  const puts = aws.calls.filter(({ operation }) => operation === 'PutScheduledAction');
  expect(puts).toHaveLength(400);
  expect(new Set(puts.map(({ account }) => account))).toEqual(new Set(ACCOUNTS));
  expect(aws.calls.filter(isStateWrite)).toHaveLength(400);
  expect(fleet.filter(({ liveEnd }) => liveEnd() !== FLEET_WINDOW.endTime)).toEqual([]);

  // No lock is left, and each digest is its object's MD5, which S3 gives as the ETag.
  const etags = (await objects()).map(({ Key, ETag }) => `${BUCKET}/${Key}-md5 ${JSON.parse(ETag)}`);
  expect((await items()).map(({ LockID, Digest }) => `${LockID.S} ${Digest?.S}`).sort()).toEqual(etags);

  const scan = await cli(
    ['scan', target, ...role, ...ONLY_INFO.flatMap((rule) => ['--skip-rule', rule]), ...JSON_FORMAT],
    options,
  );
  expect([scan.code, scan.json.states.length, scan.json.findings]).toEqual([0, 400, []]);
});
