import { CreateBucketCommand, ListObjectsV2Command, S3Client } from '@aws-sdk/client-s3';
import { createHash } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { startMoto } from './support/moto.js';
import { succeeds } from './support/process.js';
import { s3Backend, workspace } from './support/workspace.js';

const SCHEDULE = `
resource "aws_autoscaling_schedule" "up" {
  autoscaling_group_name = "app"
  scheduled_action_name  = "up"
  recurrence             = "0 10 * * *"
  min_size               = 0
  max_size               = 27
  desired_capacity       = 27
}`;

const TARGET_ACTION = `
resource "aws_appautoscaling_scheduled_action" "promo" {
  name               = "promo"
  service_namespace  = "ecs"
  resource_id        = "service/shop/web"
  scalable_dimension = "ecs:service:DesiredCount"
  schedule           = "cron(45 08 * * ? *)"
  start_time         = "2090-02-24T00:00:00Z"
  end_time           = "2090-02-25T00:00:00Z"
  scalable_target_action {
    min_capacity = 1
  }
}`;

const PARENTS = `
resource "aws_launch_template" "app" {
  name          = "app"
  image_id      = "ami-12c6146b"
  instance_type = "t3.micro"
}

resource "aws_autoscaling_group" "mixed" {
  for_each                  = { roomy = 4, cramped = 1 }
  name                      = each.key
  availability_zones        = ["us-east-1a"]
  min_size                  = 0
  max_size                  = each.value
  wait_for_capacity_timeout = "0"
  mixed_instances_policy {
    launch_template {
      launch_template_specification {
        launch_template_id = aws_launch_template.app.id
      }
    }
    instances_distribution {
      on_demand_base_capacity = 2
    }
  }
}

resource "aws_ecs_service" "web" {
  name                               = "web"
  cluster                            = "shop"
  task_definition                    = "web:1"
  deployment_minimum_healthy_percent = 0
}

resource "aws_appautoscaling_target" "web" {
  service_namespace  = "ecs"
  resource_id        = "service/shop/web"
  scalable_dimension = "ecs:service:DesiredCount"
  min_capacity       = 1
  max_capacity       = 20
}`;

const NO_PROVIDER = 'resource "terraform_data" "marker" {}';

test('an update without refresh sends the stale start, and is refused', async () => {
  const aws = await fakeAws({ now: Date.now() - 3 * 86_400_000 });
  aws.groups.put({ name: 'app' });
  const tf = await workspace(aws, { files: { 'main.tf': SCHEDULE } });
  await succeeds(tf.apply());

  aws.clock.reset();
  tf.edit('main.tf', '= 27', '= 28');
  const { code, output } = await tf.apply('-refresh=false');

  expect(output).toContain('Given start time is in the past');
  expect(code).toBe(1);
  expect(aws.groupSchedules.get('up').maxSize).toBe(27);
});

test("provider 5.38 erases a target action's window, and plans no change", async () => {
  const aws = await fakeAws();
  aws.targets.put({ resourceId: 'service/shop/web' });
  const tf = await workspace(aws, { provider: '5.38', files: { 'main.tf': TARGET_ACTION } });
  await succeeds(tf.apply());
  expect(aws.targetActions.get('promo').endTime).toBe('2090-02-25T00:00:00Z');

  tf.edit('main.tf', 'min_capacity = 1', 'min_capacity = 2');
  await succeeds(tf.apply());

  expect(aws.targetActions.get('promo')).toMatchObject({ minSize: 2, startTime: null, endTime: null });
  expect((await tf.plan()).output).toContain('No changes');
});

test('OpenTofu creates groups, services and targets, with moto behind the fake', async () => {
  const moto = await startMoto();
  onTestFinished(moto.close);
  const aws = await fakeAws({ upstream: moto.url, forward: ['s3', 'sts'] });
  const s3 = new S3Client(aws.clientConfig());
  await s3.send(new CreateBucketCommand({ Bucket: 'states' }));
  const backend = s3Backend(aws, { bucket: 'states', key: 'app.tfstate' });
  const tofu = await workspace(aws, { tool: 'tofu', files: { 'main.tf': PARENTS, 'backend.tf': backend } });

  const { output } = await tofu.apply();
  expect(output).toContain('Max bound, 1, must be greater than or equal to OnDemandBaseCapacity, 2.');
  expect(aws.groups.all()).toMatchObject([{ name: 'roomy', maxSize: 4, onDemandBase: 2 }]);
  expect(aws.services.get('web').deploymentConfiguration.minimumHealthyPercent).toBe(0);
  expect(aws.targets.all()).toMatchObject([{ minSize: 1, maxSize: 20 }]);

  tofu.edit('main.tf', ', cramped = 1', '');
  expect((await tofu.plan()).output).toContain('No changes');
  const { Contents } = await s3.send(new ListObjectsV2Command({ Bucket: 'states' }));
  expect(Contents).toMatchObject([{ Key: 'app.tfstate' }]);
  expect(aws.s3.keys('states')).toEqual([]);
});

test("Terraform keeps its state, digest and locks in the fake's S3 and DynamoDB", async () => {
  const aws = await fakeAws();
  aws.s3.createBucket('states');
  aws.dynamodb.createTable('locks');
  const backend = s3Backend(aws, { bucket: 'states', key: 'app.tfstate', lockTable: 'locks' });
  const tf = await workspace(aws, {
    provider: null,
    files: { 'main.tf': NO_PROVIDER, 'backend.tf': backend },
  });
  await succeeds(tf.apply());

  const Digest = createHash('md5').update(aws.s3.get('states', 'app.tfstate').body).digest('hex');
  expect(aws.dynamodb.all('locks')).toEqual([{ LockID: 'states/app.tfstate-md5', Digest }]);
  aws.s3.put('states', 'app.tfstate.tflock', '{"ID":"rival"}');
  expect((await tf.plan()).output).toContain('Error acquiring the state lock');
});

test('Terragrunt applies a unit', async () => {
  const files = { 'terragrunt.hcl': '', 'main.tf': NO_PROVIDER };
  const unit = await workspace(await fakeAws(), { tool: 'terragrunt', provider: null, files });
  await succeeds(unit.apply());
  expect((await unit.run('state', 'list')).stdout).toBe('terraform_data.marker\n');
});
