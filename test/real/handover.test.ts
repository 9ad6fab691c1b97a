// Handovers that follow what `adopt --from` prints, to the letter, while the fake's clock runs.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { run, succeeds } from './support/process.js';
import { pulumiProject } from './support/pulumi/project.js';
import { DAY } from './support/resources.js';
import { workspace } from './support/workspace.js';

const NO_CHANGES = { code: 0, output: expect.stringContaining('No changes') };
const RESUMES = '2090-01-04T22:00:00Z';

const ACTIONS = `
resource "aws_autoscaling_schedule" "daily" {
  for_each               = { up = 7, down = 22 }
  autoscaling_group_name = "app"
  scheduled_action_name  = each.key
  recurrence             = "0 \${each.value} * * *"
  min_size               = each.value
  max_size               = -1
  desired_capacity       = -1
}

resource "aws_appautoscaling_scheduled_action" "sale" {
  name               = "sale"
  service_namespace  = "ecs"
  resource_id        = "service/shop/web"
  scalable_dimension = "ecs:service:DesiredCount"
  schedule           = "cron(0 9 * * ? *)"
  timezone           = "Europe/Berlin"
  start_time         = "2090-01-02T00:00:00Z"
  end_time           = "2090-06-01T00:00:00Z"
  scalable_target_action {
    min_capacity = 4
  }
  lifecycle {
    ignore_changes = [start_time, scalable_target_action[0].max_capacity]
  }
}
`;

async function world() {
  const aws = await fakeAws({ now: '2090-01-01T00:00:00Z', runActions: true });
  aws.groups.put({ name: 'app' });
  aws.targets.put({ resourceId: 'service/shop/web' });
  const runs = () => [...aws.groupActivities.all(), ...aws.targetActivities.all()];
  return {
    aws,
    now: () => ['--now', new Date(aws.clock.now()).toISOString()],
    /** The fake plays only an action's latest run, when it is looked at. */
    passDay() {
      aws.clock.advance(DAY);
      runs();
    },
    daysOf: (name) =>
      runs()
        .flatMap(({ action, at }) => (action === name ? Number(at.slice(8, 10)) : []))
        .sort((a, b) => a - b),
    deletes: () => aws.writes().filter(({ operation }) => operation.startsWith('Delete')),
  };
}

/** Each printed step, whole. */
const stepsOf = ({ stdout }) => stdout.split(/^(?=(?:#|\/\/) Step \d)/m).filter(Boolean);

test('a handover from Terraform to Pulumi in the printed order loses no run, and ends with one owner', async () => {
  const { aws, now, passDay, daysOf, deletes } = await world();
  const tf = await workspace(aws, { files: { 'main.tf': ACTIONS } });
  await succeeds(tf.apply('-parallelism=1'));
  aws.groupSchedules.update('down', { startTime: RESUMES });
  const shop = await pulumiProject(aws, {});
  await succeeds(shop.pulumi('stack', 'init', 'dev'));
  const state = join(tf.dir, 'terraform.tfstate');
  const adopt = () =>
    succeeds(shop.schedfix(['adopt', 'pulumi:.', '--from', state, '--tool', 'pulumi', ...now()]));
  passDay();

  const first = await adopt();
  expect(first.stderr).toContain(`down on app stays paused until ${RESUMES}`);
  const [program, release, ...more] = stepsOf(first);
  expect(more).toEqual([]);
  rmSync(join(shop.dir, 'index.js'));
  shop.write('index.ts', program);
  expect((await succeeds(shop.up())).output).toContain('2 imported');
  expect(aws.groupSchedules.get('down').startTime).toBe(RESUMES);
  passDay();

  expect(stepsOf(await adopt())).toEqual([release.replace('Step 2 of 2', 'Step 1 of 1')]);
  tf.write('main.tf', release);
  expect((await succeeds(tf.apply())).output).toContain('0 added, 0 changed, 0 destroyed');
  passDay();

  expect(await adopt()).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('Nothing is left to hand over'),
  });
  const { json } = await shop.schedfix(['list', 'pulumi:.', state, '--format', 'json', ...now()]);
  expect(json.actions.map(({ name, source }) => [name, source]).sort()).toEqual(
    ['down', 'sale', 'up'].map((name) => [name, 'pulumi:.#dev']),
  );
  expect((await succeeds(tf.run('state', 'list'))).stdout).toBe('');
  shop.write('index.ts', program.replace(/, \{ import: ".*" \}/g, ''));
  await succeeds(shop.up('--expect-no-changes'));
  passDay();
  passDay();

  expect([daysOf('up'), daysOf('sale'), daysOf('down')]).toEqual([
    [1, 2, 3, 4, 5],
    [2, 3, 4, 5],
    [4, 5],
  ]);
  expect(aws.targetActions.get('sale').endTime).toBe('2090-06-01T00:00:00Z');
  expect(deletes()).toEqual([]);
});

test('a handover from Pulumi to Terraform retains the actions before it drops them', async () => {
  const { aws, now, passDay, daysOf, deletes } = await world();
  const inputs = {
    autoscalingGroupName: 'app',
    scheduledActionName: 'up',
    recurrence: '0 7 * * *',
    minSize: 2,
    maxSize: 9,
    desiredCapacity: 3,
  };
  const up = { type: 'aws:autoscaling/schedule:Schedule', inputs };
  const shop = await pulumiProject(aws, { up });
  await succeeds(shop.pulumi('stack', 'init', 'dev'));
  await succeeds(shop.up());
  const tf = await workspace(aws);
  const adopt = async () =>
    stepsOf(await succeeds(shop.schedfix(['adopt', tf.dir, '--from', 'pulumi:.', ...now()])));

  const [code, retain, drop] = await adopt();
  tf.write('main.tf', code);
  expect((await succeeds(tf.apply())).output).toContain('1 imported, 0 added, 0 changed');
  passDay();
  shop.declare({ up: { ...up, options: new Function(`return {${retain}}`)() } });
  await succeeds(shop.up());
  passDay();
  expect(drop).toContain('Only after that update');
  expect(await adopt()).toEqual([expect.stringContaining('Delete these resources')]);
  shop.declare({});
  expect((await succeeds(shop.pulumi('preview'))).output).toContain('[retain]');
  await succeeds(shop.up());
  passDay();

  expect([await adopt(), daysOf('up'), deletes()]).toEqual([[], [1, 2, 3], []]);
  expect(await tf.plan()).toMatchObject(NO_CHANGES);
});

const schedules = (repetition, name, recurrence) => `
variable "names" {}

resource "aws_autoscaling_schedule" "this" {
  ${repetition}
  autoscaling_group_name = "app"
  scheduled_action_name  = ${name}
  recurrence             = ${recurrence}
  min_size               = 1
  max_size               = 9
  desired_capacity       = 2
}
`;
const call = (names) => `module "hours" {\n  source = "./hours"\n  names  = ${names}\n}\n`;
const ONCE = `
resource "aws_autoscaling_schedule" "once" {
  autoscaling_group_name = "app"
  scheduled_action_name  = "once"
  start_time             = "2090-03-01T00:00:00Z"
  min_size               = 3
  max_size               = 9
  desired_capacity       = 3
}
`;

test.each(['terraform', 'tofu'] as const)(
  "%s hands some of a module's instances to another root, and both plans are then empty",
  async (tool) => {
    const { aws, now, deletes } = await world();
    const files = {
      'hours/main.tf': schedules('for_each = var.names', 'each.key', '"0 ${each.value} * * *"'),
      'main.tf': call('{ stays = 5, "it\'s \\"$${odd}\\"" = 6 }') + ONCE + ACTIONS,
    };
    const [old, heir] = [await workspace(aws, { tool, files }), await workspace(aws, { tool })];
    await succeeds(old.apply('-parallelism=1'));
    const names = ['it*', 'once', 'sale', 'up', 'down'].flatMap((name) => ['--name', name]);
    const adopt = (...flags) =>
      succeeds(heir.schedfix('adopt', '--from', old.dir, ...names, ...now(), ...flags));
    const live = () => aws.groupSchedules.all();
    const before = live();

    const [, release] = stepsOf(await adopt('--output', 'main.tf'));
    await succeeds(heir.run('fmt', '-check', 'main.tf'));
    expect((await succeeds(heir.apply())).output).toContain('4 imported, 1 added, 0 changed');
    old.write('main.tf', call('{ stays = 5 }') + release);
    expect((await succeeds(old.apply())).output).toContain('0 added, 0 changed, 0 destroyed');

    expect([await old.plan(), await heir.plan()]).toMatchObject([NO_CHANGES, NO_CHANGES]);
    expect((await old.run('state', 'list')).stdout).toBe(
      'module.hours.aws_autoscaling_schedule.this["stays"]\n',
    );
    expect([(await adopt()).stdout, live(), deletes()]).toEqual(['', before, []]);
  },
);

test('the commands for a count renumber the instances that stay', async () => {
  const { aws, now, deletes } = await world();
  const files = {
    'main.tf': schedules(
      'count = length(var.names)',
      '"at-${var.names[count.index]}"',
      '"0 ${var.names[count.index]} * * *"',
    ),
    'terraform.tfvars': 'names = [5, 6, 7]\n',
  };
  const [old, heir] = [await workspace(aws, { files }), await workspace(aws)];
  await succeeds(old.apply('-parallelism=1'));
  const adopt = async () =>
    stepsOf(await heir.schedfix('adopt', '--from', `terraform:${old.dir}`, '--name', 'at-5', ...now()));

  const [code, commands] = await adopt();
  heir.write('main.tf', code);
  await succeeds(heir.apply());
  await succeeds(run('/bin/sh', ['-c', commands], { cwd: old.dir, env: old.env }));
  old.write('terraform.tfvars', 'names = [6, 7]\n');

  expect([await old.plan(), await adopt(), deletes()]).toMatchObject([NO_CHANGES, [], []]);
});
