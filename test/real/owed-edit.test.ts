import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { succeeds } from './support/process.js';
import { workspace } from './support/workspace.js';

const main = (half) => `resource "aws_autoscaling_schedule" "night" {
  autoscaling_group_name = "app"
  scheduled_action_name  = "night"
  recurrence             = "0 3 * * *"
  min_size               = 0
  max_size               = 2 * ${half}
  desired_capacity       = 1
}
`;

test("an edit that was left to a person is owed in the source and in Terraform's plan, until it is made", async () => {
  const aws = await fakeAws();
  aws.groups.put({ name: 'app' });
  const tf = await workspace(aws, {
    files: { 'main.tf': main(2), 'grow.yaml': 'version: 1\nsteps:\n  - set: { maxSize: 6 }\n' },
  });
  await succeeds(tf.apply());
  expect((await tf.schedfix('migrate', 'grow.yaml', '--allow', 'unedited-source', '--yes')).code).toBe(0);
  const codes = async () => {
    await succeeds(tf.run('plan', '-out=plan.bin'));
    tf.write('tfplan.json', (await succeeds(tf.run('show', '-json', 'plan.bin'))).stdout);
    const scan = async (target) => (await tf.schedfix('scan', target, '--rule', 'owed-edit')).code;
    return [await scan('terraform.tfstate'), await scan('tfplan.json')];
  };
  expect(await codes()).toEqual([2, 2]);
  tf.write('main.tf', main(3));
  expect(await codes()).toEqual([0, 0]);
});
