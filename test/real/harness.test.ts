import { CreateBucketCommand, ListObjectsV2Command, S3Client } from '@aws-sdk/client-s3';
import { createHash } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { startMoto } from './support/moto.js';
import { succeeds } from './support/process.js';
import { s3Backend, workspace } from './support/workspace.js';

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

const EVENTBRIDGE = `
resource "aws_scheduler_schedule_group" "lab" {
  name = "lab"
}

resource "aws_scheduler_schedule" "full" {
  name                         = "full"
  group_name                   = aws_scheduler_schedule_group.lab.name
  description                  = "Nights"
  schedule_expression          = "cron(0 19 ? * MON-FRI *)"
  schedule_expression_timezone = "Asia/Jakarta"
  start_date                   = "2090-01-01T00:00:00Z"
  end_date                     = "2091-01-01T00:00:00Z"
  state                        = "DISABLED"
  action_after_completion      = "DELETE"
  kms_key_arn                  = "arn:aws:kms:us-east-1:123456789012:key/1"
  flexible_time_window {
    mode                      = "FLEXIBLE"
    maximum_window_in_minutes = 15
  }
  target {
    arn      = "arn:aws:ecs:us-east-1:123456789012:cluster/shop"
    role_arn = "arn:aws:iam::123456789012:role/scheduler"
    input    = jsonencode({ containerOverrides = [] })
    retry_policy {
      maximum_event_age_in_seconds = 60
      maximum_retry_attempts       = 0
    }
    dead_letter_config {
      arn = "arn:aws:sqs:us-east-1:123456789012:dead"
    }
    ecs_parameters {
      task_definition_arn = "arn:aws:ecs:us-east-1:123456789012:task-definition/web:1"
      tags                = { team = "shop" }
      capacity_provider_strategy {
        capacity_provider = "FARGATE"
        weight            = 1
      }
      network_configuration {
        subnets = ["subnet-1"]
      }
    }
  }
}

resource "aws_scheduler_schedule" "plain" {
  name                = "plain"
  schedule_expression = "rate(1 day)"
  flexible_time_window {
    mode = "OFF"
  }
  target {
    arn      = "arn:aws:scheduler:::aws-sdk:rds:stopDBInstance"
    role_arn = "arn:aws:iam::123456789012:role/scheduler"
    input    = jsonencode({ DbInstanceIdentifier = "reports" })
  }
}

resource "aws_cloudwatch_event_rule" "stop" {
  name                = "stop"
  description         = "Nights"
  schedule_expression = "cron(0 19 ? * MON-FRI *)"
  state               = "DISABLED"
  tags                = { team = "shop" }
}`;

const NO_PROVIDER = 'resource "terraform_data" "marker" {}';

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

test('Terraform creates, refreshes and destroys schedules and rules, and its state seeds the same', async () => {
  const aws = await fakeAws();
  const tf = await workspace(aws, { files: { 'main.tf': EVENTBRIDGE } });
  await succeeds(tf.apply());
  expect((await tf.plan()).output).toContain('No changes');
  expect(aws.schedules.get('full')).toMatchObject({ group: 'lab', state: 'DISABLED', windowMinutes: 15 });

  const seeded = await fakeAws();
  seeded.seedState(JSON.parse(tf.read('terraform.tfstate')));
  for (const name of ['full', 'plain']) {
    const { createdAt, modifiedAt } = aws.schedules.get(name);
    expect({ ...seeded.schedules.get(name), createdAt, modifiedAt }).toEqual(aws.schedules.get(name));
  }
  expect(seeded.rules.all()).toEqual([aws.rules.get('stop')]);

  await succeeds(tf.apply('-destroy'));
  expect([...aws.schedules.all(), ...aws.rules.all()]).toEqual([]);
});

test('Terragrunt applies a unit', async () => {
  const files = { 'terragrunt.hcl': '', 'main.tf': NO_PROVIDER };
  const unit = await workspace(await fakeAws(), { tool: 'terragrunt', provider: null, files });
  await succeeds(unit.apply());
  expect((await unit.run('state', 'list')).stdout).toBe('terraform_data.marker\n');
});
