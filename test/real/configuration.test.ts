// Faults in a configuration, as real Terraform plans them, fails on them and applies their cure.
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { succeeds } from './support/process.js';
import { DAY } from './support/resources.js';
import { workspace } from './support/workspace.js';

const JSON_FORMAT = ['--format', 'json'];
/** These groups have schedules that go only one way, or that start in 2090. */
const FAULTS = ['--min-severity', 'warning', ...JSON_FORMAT];
// AWS refuses parallel puts on one group.
const IN_TURN = { TF_CLI_ARGS_apply: '-parallelism=1' };

const SIZES = `resource "aws_autoscaling_schedule" "only_min" {
  autoscaling_group_name = "app"
  scheduled_action_name  = "only_min"
  recurrence             = "0 11 * * *"

  # For the lunch rush.
  min_size = 15
}

resource "aws_autoscaling_schedule" "healthy" {
  autoscaling_group_name = "app"
  scheduled_action_name  = "healthy"
  recurrence             = "0 12 * * *"
  min_size               = 15
  max_size               = -1
  desired_capacity       = -1
}
`;

const COMPUTED_SIZES = `resource "aws_autoscaling_schedule" "night" {
  for_each               = { cramped = 20, roomy = 21 }
  autoscaling_group_name = "mixed"
  scheduled_action_name  = each.key
  recurrence             = "0 \${each.value} * * *"
  min_size               = 0
  max_size               = tonumber(split(".", cidrhost("10.0.0.0/8", each.key == "roomy" ? 2 : 0))[3])
  desired_capacity       = 0
}
`;

const startingAt = (name, start) => `resource "aws_autoscaling_schedule" "${name}" {
  autoscaling_group_name = "app"
  scheduled_action_name  = "${name}"
  recurrence             = "0 10 * * *"
  start_time             = "${start}"
  min_size               = 0
  max_size               = 27
  desired_capacity       = 5
}
`;

async function savePlan(tf) {
  await succeeds(tf.run('plan', '-out=plan.bin'));
  tf.write('plan.json', (await succeeds(tf.run('show', '-json', 'plan.bin'))).stdout);
}

test('min_size alone is reported before the apply, which works after --write-config', async () => {
  const aws = await fakeAws();
  aws.groups.put({ name: 'app' });
  const tf = await workspace(aws, { files: { 'main.tf': SIZES }, env: IN_TURN });
  const finding = {
    rule: 'implicit-zero-size',
    severity: 'error',
    address: 'aws_autoscaling_schedule.only_min',
  };

  await savePlan(tf);
  for (const target of ['.', 'plan.json']) {
    const scan = await tf.schedfix('scan', target, ...FAULTS);
    expect(scan.json.findings).toMatchObject([finding]);
    expect(scan.code).toBe(2);
  }
  expect(await tf.apply('plan.bin')).toMatchObject({ code: 1, output: expect.stringMatching(/min size/i) });

  await succeeds(tf.schedfix('repair', '--yes'));
  expect(tf.read('main.tf')).toBe(SIZES);
  await succeeds(tf.schedfix('repair', '--write-config', '--yes'));
  expect(tf.read('main.tf')).toContain('# For the lunch rush.');
  await succeeds(tf.run('fmt', '-check', 'main.tf'));

  await succeeds(tf.apply());
  expect(aws.groupSchedules.get('only_min')).toMatchObject({
    minSize: 15,
    maxSize: null,
    desiredCapacity: null,
  });
  expect((await tf.schedfix('scan', ...FAULTS)).json.findings).toEqual([]);
});

test('--tf-plan resolves a size that the configuration alone leaves unknown', async () => {
  const aws = await fakeAws();
  aws.groups.put({ name: 'mixed', onDemandBase: 2 });
  const tf = await workspace(aws, { files: { 'main.tf': COMPUTED_SIZES } });
  await savePlan(tf);
  expect((await tf.schedfix('scan', ...FAULTS)).json.findings).toEqual([]);

  const { json } = await tf.schedfix('scan', '--tf-plan', 'plan.json', ...FAULTS);
  expect(json.findings).toMatchObject([
    {
      rule: 'max-below-on-demand-base',
      address: 'aws_autoscaling_schedule.night["cramped"]',
      position: { file: 'main.tf', line: 7 },
      repairs: [],
    },
  ]);
});

test('a pinned start is cured in the configuration first, and in state second', async () => {
  const aws = await fakeAws({ now: Date.now() - 3 * DAY });
  aws.groups.put({ name: 'app' });
  const passed = `${new Date(Date.now() - 2 * DAY).toISOString().slice(0, 10)}T10:00:00Z`;
  const healthy = startingAt('healthy', '2090-01-01T10:00:00Z');
  const files = { 'main.tf': startingAt('pinned', passed), 'healthy.tf': healthy };
  const tf = await workspace(aws, { files, env: IN_TURN });
  await succeeds(tf.apply());
  aws.clock.reset();
  const state = tf.read('terraform.tfstate');

  const first = await tf.schedfix('repair', '--yes', '--rule', 'pinned-start-time', ...JSON_FORMAT);
  expect(first.json).toMatchObject({
    findings: [{ rule: 'pinned-start-time', severity: 'error', address: 'aws_autoscaling_schedule.pinned' }],
    plan: { entries: [], heldBack: [{ flag: '--write-config' }] },
  });
  expect(tf.read('terraform.tfstate')).toBe(state);

  tf.edit('main.tf', '= 27', '= 28');
  expect((await tf.apply()).output).toContain('Given start time is in the past');

  const edit = await tf.schedfix('repair', '--write-config', '--yes', ...JSON_FORMAT);
  expect(edit.json.changes).toMatchObject([{ target: 'configuration', field: 'startTime', to: null }]);
  // The failed apply stored the refused maximum, which would hide the edit from an apply without refresh.
  const second = await tf.schedfix('repair', '--allow', 'drifted-action', '--yes', ...JSON_FORMAT);
  expect(second.json.changes.map(({ target, field, to }) => `${target} ${field} ${to}`).sort()).toEqual([
    'state maxSize 27',
    'state startTime null',
  ]);
  expect(tf.read('healthy.tf')).toBe(healthy);
  await succeeds(tf.run('fmt', '-check', 'main.tf'));

  await succeeds(tf.apply('-refresh=false'));
  expect(aws.groupSchedules.get('pinned').maxSize).toBe(28);
});
