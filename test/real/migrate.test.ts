// Migrations of a module that a var file feeds. Their proof is the real provider's empty plan.
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { succeeds } from './support/process.js';
import { DAY } from './support/resources.js';
import { workspace } from './support/workspace.js';

const NO_CHANGES = { code: 0, output: expect.stringContaining('No changes') };
const VARS = '-var-file=prod.tfvars';
const TARGET = { namespace: 'ecs', resourceId: 'service/shop/web', dimension: 'ecs:service:DesiredCount' };
const inDays = (days) => `${new Date(Date.now() + days * DAY).toISOString().slice(0, 10)}T00:00:00Z`;

const MODULE = `
variable "schedules" {}
variable "actions" {}

resource "aws_autoscaling_schedule" "this" {
  for_each               = var.schedules
  autoscaling_group_name = "app"
  scheduled_action_name  = each.key
  recurrence             = each.value.recurrence
  time_zone              = lookup(each.value, "time_zone", null)
  start_time             = lookup(each.value, "start_time", null)
  min_size               = each.value.size
  max_size               = lookup(each.value, "max_size", 20)
  desired_capacity       = each.value.size
}

resource "aws_appautoscaling_scheduled_action" "this" {
  for_each           = var.actions
  name               = each.key
  service_namespace  = "${TARGET.namespace}"
  resource_id        = "${TARGET.resourceId}"
  scalable_dimension = "${TARGET.dimension}"
  schedule           = each.value.schedule
  timezone           = try(each.value.timezone, null)
  start_time         = try(each.value.start_time, null)
  end_time           = try(each.value.end_time, null)

  scalable_target_action {
    min_capacity = each.value.size
    max_capacity = try(each.value.max_size, 20)
  }
}
`;

const FILES = {
  'scaling/main.tf': MODULE,
  'main.tf': `
variable "schedules" {}
variable "actions" {}

module "scaling" {
  source    = "./scaling"
  schedules = var.schedules
  actions   = var.actions
}
`,
  'prod.tfvars': `schedules = {
  up = {
    recurrence = "0 13 * * MON-FRI"
    size       = 6
  }
  down = {
    recurrence = "0 2 * * TUE-SAT" # the evening in New York
    size       = 2
  }
}

actions = {
  open = {
    schedule   = "cron(0 13 ? * 2-6 *)"
    size       = 6
    start_time = "${inDays(-3)}"
    end_time   = "${inDays(60)}"
  }
  close = { schedule = "cron(0 2 ? * 3-7 *)", size = 2 }
}
`,
};

const FROM_YAML = {
  'scaling/main.tf': MODULE,
  'prod.tfvars': 'environment = "prod"\n',
  'main.tf': `
variable "environment" {}

locals {
  data = yamldecode(file("\${path.module}/config/\${var.environment}.yaml"))
}

module "scaling" {
  source    = "./scaling"
  schedules = { for name, item in local.data.groups : name => merge(item, { name = name }) }
  actions   = { for item in local.data.targets : item.name => merge(local.data.defaults, item) }
}
`,
  'config/prod.yaml': `defaults: { timezone: UTC }
groups:
  up: { recurrence: "0 13 * * MON-FRI", size: 6 }
  down:
    recurrence: 0 2 * * TUE-SAT # the evening in New York
    size: 2
targets:
  - name: open
    schedule: 'cron(0 13 ? * 2-6 *)'
    size: 6
  - { name: close, schedule: "cron(0 2 ? * 3-7 *)", size: 2 }
`,
};

async function applied(provider = '6.46', files: Record<string, string> = FILES) {
  const aws = await fakeAws({ runActions: true, computedStartsCollide: true });
  aws.groups.put({ name: 'app', minSize: 6, maxSize: 20, desiredCapacity: 6 });
  aws.targets.put({ ...TARGET, minSize: 6, maxSize: 20 });
  const tf = await workspace(aws, { files, provider });
  await succeeds(tf.apply(VARS, '-parallelism=1'));

  const migrate = async (step, ...flags) => {
    tf.write('step.yaml', `version: 1\nsteps:\n  - ${step}\n`);
    const args = ['step.yaml', '--var-file', 'prod.tfvars', '--write-config', '--yes', '--format', 'json'];
    const { code, json } = await tf.schedfix('migrate', ...args, ...flags);
    expect({
      code,
      heldBack: json.plan.heldBack,
      outcomes: json.outcomes.filter(({ error }) => error),
    }).toEqual({ code: 0, heldBack: [], outcomes: [] });
    return json;
  };

  /** Migrates, lets `check` look, and takes it all back. The provider finds nothing to do on either side. */
  const roundTrip = async (step, check, ...flags) => {
    const result = await migrate(step, ...flags);
    await check(result);
    expect(await tf.plan(VARS)).toMatchObject(NO_CHANGES);
    expect((await migrate(step)).plan.entries).toEqual([]);
    expect((await tf.schedfix('rollback', '--yes')).code).toBe(0);
    for (const [name, text] of Object.entries(files)) expect(tf.read(name)).toBe(text);
    expect(await tf.plan(VARS)).toMatchObject(NO_CHANGES);
  };
  return { aws, tf, migrate, roundTrip };
}

const EXTEND = `{ select: { name: open }, set: { endTime: ${inDays(90)} } }`;

function extendsWindow(aws) {
  return () =>
    expect(aws.targetActions.get('open')).toMatchObject({ startTime: inDays(-3), endTime: inDays(90) });
}

test('a zone, an end and a pause are migrated with provider 6.46', async () => {
  const { aws, tf, migrate, roundTrip } = await applied();

  await roundTrip(
    'zone: { to: America/New_York, keep: instants }',
    ({ outcomes }) => {
      expect(outcomes[0].notes).toContainEqual(expect.stringContaining('Verified'));
      expect(tf.read('prod.tfvars')).toMatch(/"0 2[12] \* \* MON-FRI" # the evening/);
      expect(aws.targetActions.get('close')).toMatchObject({
        timeZone: 'America/New_York',
        schedule: expect.stringMatching(/^cron\(0 2[12] \? \* 2-6 \*\)$/),
      });
    },
    'terraform:.',
    '--verify',
  );
  await roundTrip(EXTEND, extendsWindow(aws));

  const pause = `{ select: { direction: down }, pause: { until: ${inDays(10)} } }`;
  await roundTrip(pause, ({ changes }) =>
    expect(changes.filter(({ target }) => target === 'aws')).toHaveLength(2),
  );

  await migrate(pause);
  tf.write('prod.tfvars', tf.read('prod.tfvars').replace(/size += 2\b/g, 'size = 3'));
  await succeeds(tf.apply(VARS, '-parallelism=1'));
  const minima = new Set();
  const watch = (hours) => {
    for (let hour = 0; hour < hours; hour += 6) {
      aws.clock.advance(DAY / 4);
      minima.add(`group ${aws.groups.get('app').minSize}`).add(`target ${aws.targets.get(TARGET).minSize}`);
    }
  };
  watch(9 * 24);
  expect([...minima].sort()).toEqual(['group 6', 'target 6']);
  watch(5 * 24);
  expect([...minima].sort()).toEqual(['group 3', 'group 6', 'target 3', 'target 6']);
});

test('an end is extended with provider 5.38, whose own update would erase the start', async () => {
  const { aws, roundTrip } = await applied('5.38');
  await roundTrip(EXTEND, extendsWindow(aws));
});

test("adopt's output applies with no run changed, and --verify fails on a source that still differs", async () => {
  const aws = await fakeAws();
  aws.groups.put({ name: 'app' });
  aws.targets.put(TARGET);
  const tf = await workspace(aws, {
    files: {
      ...FILES,
      'prod.tfvars':
        'schedules = { up = { recurrence = "0 13 * * *", size = 6 } }\nactions = { open = { schedule = "cron(0 13 * * ? *)", size = 6 } }\n',
    },
  });
  await succeeds(tf.apply(VARS));
  aws.groupSchedules.put({
    group: 'app',
    name: 'night',
    schedule: '0 23 * * *',
    timeZone: 'Europe/Berlin',
    minSize: 1,
  });
  aws.targetActions.put({
    ...TARGET,
    name: 'sale',
    schedule: 'cron(0 9 * * ? *)',
    minSize: 8,
    startTime: inDays(2),
    endTime: inDays(9),
  });
  const live = async () => {
    const { actions } = (await tf.schedfix('list', '--var-file', 'prod.tfvars', '--format', 'json')).json;
    return actions.map((row) => ({
      ...row,
      source: undefined,
      address: row.address && 'managed',
      timeZone: row.timeZone ?? 'UTC',
    }));
  };
  const before = await live();

  expect((await tf.schedfix('adopt', '--output', 'adopted.tf')).code).toBe(0);
  await succeeds(tf.run('fmt', '-check', 'adopted.tf'));
  expect((await succeeds(tf.apply(VARS))).output).toContain('1 imported, 1 added, 0 changed');
  expect(await live()).toEqual(before.map((row) => ({ ...row, address: 'managed' })));

  tf.write('adopted.tf', tf.read('adopted.tf').replace(/min_size +=.*/, 'min_size = 3 - 2'));
  tf.write('step.yaml', 'version: 1\nsteps:\n  - { select: { name: night }, set: { minSize: 0 } }\n');
  const flags = [
    '--var-file',
    'prod.tfvars',
    '--allow',
    'unedited-source',
    '--verify',
    '--yes',
    '--format',
    'json',
  ];
  const { code, json } = await tf.schedfix('migrate', 'step.yaml', 'terraform:.', ...flags);
  expect([code, json.outcomes]).toMatchObject([
    1,
    [
      {
        status: 'failed',
        error: {
          code: 'verification-failed',
          message: expect.stringContaining('would still change aws_autoscaling_schedule.night'),
        },
      },
    ],
  ]);
});

test('a zone is migrated in a YAML file that a for and a merge pass on', async () => {
  const { tf, roundTrip } = await applied('6.46', FROM_YAML);
  await roundTrip('zone: { to: America/New_York, keep: instants }', ({ plan }) => {
    expect(plan.entries.map(({ source }) => source)).toEqual(['terraform.tfstate', 'config/prod.yaml']);
    expect(tf.read('config/prod.yaml')).toMatch(/^defaults: \{ timezone: America\/New_York \}/);
    expect(tf.read('config/prod.yaml')).toMatch(/MON-FRI # the evening in New York\n {4}time_zone: America/);
  });
});
