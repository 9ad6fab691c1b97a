// Migrations of EventBridge's schedules, proved by the real provider's empty plan.
import { GetScheduleCommand, SchedulerClient } from '@aws-sdk/client-scheduler';
import { expect, onTestFinished, test } from 'vitest';
import { DATABASE, EVERY_SETTING, rule, scheduler } from '../eventbridge/resources.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { startMoto } from './support/moto.js';
import { succeeds } from './support/process.js';
import { DAY, SCHEDULE, TARGET_ACTION } from './support/resources.js';
import { workspace } from './support/workspace.js';

const NO_CHANGES = { code: 0, output: expect.stringContaining('No changes') };
const KIND = { kind: 'scheduler-schedule' };
// Keeping the instants is safe at any hour of the real clock.
const ZONE = { zone: { to: 'Asia/Tokyo', keep: 'instants' } };
// At night by the real clock, removing the database's schedules leaves it stopped.
const MAY_STAY_STOPPED = ['--allow', 'zero-capacity'];
const BACKUP = scheduler('backup', 'cron(0 2 * * ? *)', { ...EVERY_SETTING, group_name: 'default' });
const blocks = (...resources) => resources.map(({ block }) => block).join('\n');
const inDays = (days) => new Date(Date.now() + days * DAY).toISOString().slice(0, 10);

async function runs(tf, ...args) {
  const { code, stdout, stderr } = await tf.schedfix(...args);
  expect(code, stdout + stderr).toBe(0);
}

async function migrates(tf, steps, flags = []) {
  tf.write('m.yaml', JSON.stringify({ version: 1, steps }));
  await runs(tf, 'migrate', 'm.yaml', '--write-config', '--yes', ...flags);
  expect(await tf.plan()).toMatchObject(NO_CHANGES);
}

async function rollsBack(tf, main) {
  await runs(tf, 'rollback', '--yes');
  expect(tf.read('main.tf')).toBe(main);
  expect(await tf.plan()).toMatchObject(NO_CHANGES);
}

test('a group, a service and a database move to one zone, and a job only where it is selected', async () => {
  const aws = await fakeAws();
  aws.groups.put({ name: 'app', desiredCapacity: 5 });
  aws.targets.put({ resourceId: 'service/shop/web' });
  const main = [SCHEDULE, TARGET_ACTION, blocks(...DATABASE, BACKUP)].join('\n');
  const tf = await workspace(aws, { files: { 'main.tf': main } });
  await succeeds(tf.apply());
  const backup = aws.schedules.get('backup');

  const night = await tf.schedfix('capacity', '--at', `${inDays(2)}T23:00:00Z`);
  expect(night.stdout).toMatch(/reports.*stopped/);

  await migrates(tf, [ZONE, { select: { ...KIND, target: 'reports' }, ...ZONE }]);
  const moved = [
    aws.groupSchedules.get('up'),
    aws.targetActions.get('promo'),
    aws.schedules.get('stop'),
    aws.schedules.get('start'),
  ];
  expect(moved.map(({ schedule, timeZone }) => `${schedule} ${timeZone}`)).toEqual([
    '0 19 * * * Asia/Tokyo',
    'cron(45 17 * * ? *) Asia/Tokyo',
    'cron(0 5 * * ? *) Asia/Tokyo',
    'cron(0 15 * * ? *) Asia/Tokyo',
  ]);
  expect(aws.schedules.get('backup')).toEqual(backup);
  await rollsBack(tf, main);

  await migrates(
    tf,
    [
      { select: { ...KIND, target: 'reports' }, remove: true },
      { select: { ...KIND, name: 'backup' }, pause: { until: `${inDays(9)}T00:00:00Z` } },
    ],
    MAY_STAY_STOPPED,
  );
  expect(aws.schedules.all()).toMatchObject([{ name: 'backup', startTime: `${inDays(9)}T01:59:00Z` }]);
  await rollsBack(tf, main);

  tf.edit('main.tf', '"aws_scheduler_schedule" "stop"', '"aws_scheduler_schedule" "halt"');
  await tf.plan('-out=rename.tfplan');
  tf.write('rename.json', (await tf.run('show', '-json', 'rename.tfplan')).stdout);
  expect((await tf.schedfix('scan', 'rename.json')).stdout).toContain('move-deletes-action');
}, 240_000);

test("moto's Scheduler and rules agree", async () => {
  const moto = await startMoto();
  onTestFinished(moto.close);
  const aws = await fakeAws({ upstream: moto.url, forward: ['scheduler', 'events'] });
  const main = blocks(...DATABASE, BACKUP, rule('report', 'cron(0 3 * * ? *)'));
  const tf = await workspace(aws, { files: { 'main.tf': main } });
  await succeeds(tf.apply());
  const { json } = await tf.schedfix('scan', '--strict', '--format', 'json');
  expect(json.findings).toEqual([]);

  await migrates(
    tf,
    [
      { select: { ...KIND, target: 'reports' }, remove: true },
      { select: { ...KIND, name: 'backup' }, ...ZONE },
    ],
    MAY_STAY_STOPPED,
  );
  const client = new SchedulerClient(aws.clientConfig());
  expect(await client.send(new GetScheduleCommand({ Name: 'backup' }))).toMatchObject({
    ScheduleExpression: 'cron(0 11 * * ? *)',
    ScheduleExpressionTimezone: 'Asia/Tokyo',
  });
  await rollsBack(tf, main);
}, 240_000);
