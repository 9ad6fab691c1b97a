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

test('Terragrunt applies a unit', async () => {
  const files = { 'terragrunt.hcl': '', 'main.tf': NO_PROVIDER };
  const unit = await workspace(await fakeAws(), { tool: 'terragrunt', provider: null, files });
  await succeeds(unit.apply());
  expect((await unit.run('state', 'list')).stdout).toBe('terraform_data.marker\n');
});
