// The route of a team whose pipeline alone writes to AWS, and a freeze that an hourly job makes.
import { expect, onTestFinished, test, vi } from 'vitest';
import { apply, migrate, status } from '../../src/index.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { succeeds } from './support/process.js';
import { DAY } from './support/resources.js';
import { workspace } from './support/workspace.js';

const HOUR = DAY / 24;
const TARGET = { namespace: 'ecs', resourceId: 'service/shop/web', dimension: 'ecs:service:DesiredCount' };
const today = Math.floor(Date.now() / DAY) * DAY;
const day = (days) => new Date(today + days * DAY).toISOString().replace('.000', '');

const FILES = {
  'main.tf': `
locals {
  schedules = yamldecode(file("schedules.yaml"))
}

resource "aws_autoscaling_schedule" "this" {
  for_each               = local.schedules.group
  autoscaling_group_name = "app"
  scheduled_action_name  = each.key
  recurrence             = each.value.cron
  time_zone              = each.value.zone
  min_size               = each.value.size
  max_size               = each.value.most
  desired_capacity       = each.value.size
}

resource "aws_appautoscaling_scheduled_action" "this" {
  for_each           = local.schedules.target
  name               = each.key
  service_namespace  = "${TARGET.namespace}"
  resource_id        = "${TARGET.resourceId}"
  scalable_dimension = "${TARGET.dimension}"
  schedule           = each.value.cron
  timezone           = each.value.zone
  end_time           = try(each.value.end, null)

  scalable_target_action {
    min_capacity = each.value.size
    max_capacity = each.value.most
  }
}
`,
  'schedules.yaml': `group:
  up: { cron: "30 8 * * *", zone: UTC, size: 6, most: 20 }
  down: { cron: "30 20 * * *", zone: UTC, size: 2, most: 11 }
target:
  open: { cron: "cron(30 8 * * ? *)", zone: UTC, size: 6, most: 22, end: "${day(90)}" }
  close: { cron: "cron(30 20 * * ? *)", zone: UTC, size: 2, most: 12 }
`,
};

async function applied(steps, provider = '6.46') {
  const aws = await fakeAws({ runActions: true });
  aws.groups.put({ name: 'app', minSize: 6, maxSize: 20, desiredCapacity: 6 });
  aws.targets.put({ ...TARGET, minSize: 6, maxSize: 20 });
  const tf = await workspace(aws, {
    files: { ...FILES, 'm.yaml': JSON.stringify({ version: 1, steps }) },
    provider,
  });
  await succeeds(tf.apply('-parallelism=1'));
  const proof = async (...flags) => {
    await succeeds(tf.run('plan', '-out=tfplan', ...flags));
    tf.write('tfplan.json', (await succeeds(tf.run('show', '-json', 'tfplan'))).stdout);
    return tf.schedfix('status', 'm.yaml', 'tfplan.json', '--offline');
  };
  const edit = (...flags) =>
    tf.schedfix('migrate', 'm.yaml', '--via', 'source', '--offline', '--yes', ...flags);
  return { aws, tf, proof, edit };
}

const statusesIn = ({ migrations }) => [...new Set(migrations[0].actions.map((action) => action.status))];

test('the edits of --via source give a plan with every intended change, and no other', async () => {
  const { aws, tf, proof, edit } = await applied([
    { select: { zone: 'UTC' }, zone: { to: 'Asia/Tokyo', keep: 'instants' } },
    { select: { direction: 'up' }, scale: { maxSize: 1.5 } },
  ]);
  const standing = async () => {
    const { code, json } = await tf.schedfix('status', 'm.yaml', '--format', 'json');
    return [code, statusesIn(json)];
  };
  expect(await standing()).toEqual([2, ['todo']]);
  aws.calls.length = 0;
  expect(await edit()).toMatchObject({ code: 0 });
  expect(aws.calls).toEqual([]);
  expect(await standing()).toEqual([2, ['unapplied']]);

  tf.edit('schedules.yaml', 'most: 12', 'most: 13');
  expect(await proof()).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/unexpected .*"close".*max_capacity from 12 to 13/s),
  });
  tf.edit('schedules.yaml', 'most: 13', 'most: 12');
  expect(await proof()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('4 of 4 intended changes, and no other.'),
  });

  await succeeds(tf.apply('-parallelism=1', 'tfplan'));
  expect(await standing()).toEqual([0, ['done']]);
  expect(aws.targetActions.get('open')).toMatchObject({
    schedule: 'cron(30 17 * * ? *)',
    maxSize: 33,
    endTime: day(90),
  });
});

test('a plan that keeps the old start is unexpected, and one that replaces the schedule is not', async () => {
  const { proof, edit } = await applied([{ select: { name: 'up' }, shift: '-30m' }]);
  expect(await edit()).toMatchObject({ code: 2, stdout: expect.stringContaining('-replace=') });
  expect(await edit('--allow', 'skipped-run')).toMatchObject({ code: 0 });
  expect(await proof()).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('one more run at the old time'),
  });
  expect(await proof('-replace=aws_autoscaling_schedule.this["up"]')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 of 1 intended change, and no other.'),
  });
});

test('under provider 5.38, the edit that would erase an end is held back', async () => {
  const { aws, tf, proof, edit } = await applied(
    [{ select: { name: 'open' }, set: { maxSize: 30 } }],
    '5.38',
  );
  expect(await edit()).toMatchObject({
    code: 2,
    stdout: expect.stringContaining(`would erase its end ${day(90)}`),
  });
  expect(tf.read('schedules.yaml')).toBe(FILES['schedules.yaml']);

  tf.edit('schedules.yaml', 'most: 22', 'most: 30');
  expect(await proof()).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/unexpected .*end_time from/s),
  });
  await succeeds(tf.apply('tfplan'));
  expect(aws.targetActions.get('open').endTime).toBeNull();
});

test('an hourly job freezes the scale-downs of a window, and no others', async () => {
  const [from, until] = [22, 25];
  const freezeOf = (first, last) => [
    { select: { direction: 'down' }, pause: { from: day(first), until: day(last) } },
  ];
  const { aws, tf, edit } = await applied(freezeOf(from, until));
  expect(await edit()).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Nothing is paused yet/) });
  expect(await tf.plan()).toMatchObject({ code: 0 });

  // The job runs in this process, whose clock the fake AWS shares.
  vi.useFakeTimers({ toFake: ['Date'], now: today + DAY, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  for (const [name, value] of Object.entries(aws.env())) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const options = { cwd: tf.dir, steps: 'm.yaml', targets: ['terraform.tfstate'] };
  const scaledDown = [];
  const seen = new Set();
  for (let hour = 24; hour < (until + 3) * 24; hour++) {
    vi.setSystemTime(today + hour * HOUR);
    if (hour % 24 === 21)
      scaledDown.push([aws.groups.get('app').minSize, aws.targets.get(TARGET).minSize].join());
    expect(await apply((await migrate(options)).plan, options)).toMatchObject({ ok: true });
    if (hour % 24 === 12) for (const word of statusesIn(await status(options))) seen.add(word);
    if (hour === (from + 1) * 24) {
      tf.edit('schedules.yaml', 'most: 11', 'most: 14');
      tf.edit('schedules.yaml', 'most: 12', 'most: 15');
      await succeeds(tf.apply('-parallelism=1'));
      expect([aws.groupSchedules.get('down').maxSize, aws.targetActions.get('close').maxSize]).toEqual([
        14, 15,
      ]);
    }
  }
  expect(scaledDown).toEqual(
    scaledDown.map((_, index) => (index + 1 >= from && index + 1 < until ? '6,6' : '2,2')),
  );
  expect([...seen]).toEqual(['waiting', 'done']);

  tf.write('next.yaml', JSON.stringify({ version: 1, steps: freezeOf(until + 5, until + 8) }));
  vi.setSystemTime(today + (until + 6) * DAY);
  expect(statusesIn(await status({ ...options, steps: 'next.yaml' }))).toEqual(['missed']);
});
