import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { succeeds } from './support/process.js';
import { DAY } from './support/resources.js';
import { workspace } from './support/workspace.js';

const SHUT_DOWN_AT_NIGHT = `resource "aws_autoscaling_group" "app" {
  name                      = "app"
  availability_zones        = ["us-east-1a"]
  min_size                  = 2
  max_size                  = 6
  desired_capacity          = 2
  wait_for_capacity_timeout = "0"
  launch_template {
    name = "app"
  }
}

resource "aws_autoscaling_schedule" "night" {
  autoscaling_group_name = aws_autoscaling_group.app.name
  scheduled_action_name  = "night"
  recurrence             = "0 19 * * *"
  min_size               = 0
  max_size               = 0
  desired_capacity       = 0
}

resource "aws_appautoscaling_target" "web" {
  service_namespace  = "ecs"
  resource_id        = "service/shop/web"
  scalable_dimension = "ecs:service:DesiredCount"
  min_capacity       = 2
  max_capacity       = 6
}

resource "aws_appautoscaling_scheduled_action" "night" {
  name               = "night"
  service_namespace  = aws_appautoscaling_target.web.service_namespace
  resource_id        = aws_appautoscaling_target.web.resource_id
  scalable_dimension = aws_appautoscaling_target.web.scalable_dimension
  schedule           = "cron(0 19 * * ? *)"
  scalable_target_action {
    min_capacity = 0
  }
}
`;

test('an apply undoes scheduled sizes, until the repair on request adds ignore_changes', async () => {
  const aws = await fakeAws({ now: Date.now() - 4 * DAY, runActions: true });
  const tf = await workspace(aws, { files: { 'main.tf': SHUT_DOWN_AT_NIGHT } });
  const sizes = () =>
    [aws.groups.get('app'), aws.targets.all()[0]].map(({ minSize, maxSize }) => [minSize, maxSize]);
  const AT_NIGHT = [
    [0, 0],
    [0, 6],
  ];
  await succeeds(tf.apply());
  aws.clock.advance(2 * DAY);
  expect(sizes()).toEqual(AT_NIGHT);

  expect((await tf.plan('-out=tfplan')).code).toBe(2);
  tf.write('tfplan.json', (await succeeds(tf.run('show', '-json', 'tfplan'))).stdout);
  const gate = await tf.schedfix('scan', 'tfplan.json', '--offline', '--format', 'json');
  expect(gate.code).toBe(2);
  expect(gate.json.findings).toMatchObject(
    ['aws_appautoscaling_target.web', 'aws_autoscaling_group.app'].map((address) => ({
      address,
      rule: 'apply-resets-capacity',
      severity: 'warning',
    })),
  );
  await succeeds(tf.run('apply', 'tfplan'));
  expect(sizes()).toEqual([
    [2, 6],
    [2, 6],
  ]);

  const asked = ['--rule', 'apply-resets-capacity', '--allow', 'apply-resets-capacity', '--write-config'];
  await succeeds(tf.schedfix('repair', 'terraform.tfstate', ...asked, '--yes'));
  aws.clock.reset();
  expect(sizes()).toEqual(AT_NIGHT);
  expect(await tf.plan()).toMatchObject({ code: 0, output: expect.stringContaining('No changes') });
});
