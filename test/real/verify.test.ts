// --verify on a state that schedfix reads from S3 itself, proved by the real plan of its root.
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { succeeds } from './support/process.js';
import { workspace } from './support/workspace.js';

const backend = (key) =>
  `terraform {\n backend "s3" {\n bucket = "states"\n key = "${key}"\n region = "us-east-1"\n use_path_style = true\n use_lockfile = true\n skip_metadata_api_check = true\n }\n}\n`;

const MAIN = `resource "aws_autoscaling_schedule" "night" {
  autoscaling_group_name = "app"
  scheduled_action_name  = "night"
  recurrence             = "0 3 1 7 *"
  min_size               = 1
  max_size               = 4
  desired_capacity       = 1
}
`;

test("an s3:// target is verified by its root's tool, and refused while that has another backend", async () => {
  const aws = await fakeAws();
  aws.groups.put({ name: 'app' });
  aws.s3.createBucket('states');
  const tf = await workspace(aws, {
    files: {
      'main.tf': MAIN,
      'backend.tf': backend('app.tfstate'),
      'schedfix.yaml': 'targets: [{ target: "s3://states/app.tfstate", configDir: ., lockTable: false }]\n',
      'grow.yaml': 'version: 1\nsteps:\n  - set: { maxSize: 6 }\n',
    },
  });
  await succeeds(tf.apply());
  const migrate = () => tf.schedfix('migrate', 'grow.yaml', '--write-config', '--verify', '--yes');
  const initialise = (key) => {
    tf.write('backend.tf', backend(key));
    return succeeds(tf.run('init', '-reconfigure'));
  };

  await initialise('other.tfstate');
  expect(await migrate()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/reads\s+another\s+state/),
  });
  expect([aws.groupSchedules.get('night').maxSize, tf.read('main.tf')]).toEqual([4, MAIN]);

  await initialise('app.tfstate');
  expect(await migrate()).toMatchObject({ code: 0, stdout: expect.stringContaining('Verified') });
  expect(aws.groupSchedules.get('night').maxSize).toBe(6);
});

test('a repair of drift excuses the drifted attribute in the real plan, and no other', async () => {
  const aws = await fakeAws();
  aws.groups.put({ name: 'app' });
  const tf = await workspace(aws, { files: { 'main.tf': MAIN } });
  await succeeds(tf.apply());
  const repair = () => tf.schedfix('repair', '.', '--allow', 'drifted-action', '--verify', '--yes');

  aws.groupSchedules.update('night', { maxSize: 5 });
  expect(await repair()).toMatchObject({ code: 0, stdout: expect.stringContaining('Verified') });

  aws.groupSchedules.update('night', { maxSize: 6 });
  tf.write('main.tf', MAIN.replace('desired_capacity       = 1', 'desired_capacity       = 2'));
  expect(await repair()).toMatchObject({ code: 1, stdout: expect.stringContaining('(desired_capacity)') });
});
