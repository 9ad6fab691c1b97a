// Removing actions, and rolling that back, proved by the real tools' plans.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { succeeds } from './support/process.js';
import { pulumiProject } from './support/pulumi/project.js';
import { DAY, SCHEDULE, TARGET_ACTION, WINDOW } from './support/resources.js';
import { workspace } from './support/workspace.js';

const NO_CHANGES = { code: 0, output: expect.stringContaining('No changes') };
const REMOVE_ENDED = 'version: 1\nsteps:\n  - select: { ended: true }\n    remove: true\n';
const MIGRATE = ['migrate', 'tidy.yaml', '--write-config', '--verify', '--yes'];
const daysAgo = (days) => `${new Date(Date.now() - days * DAY).toISOString().slice(0, 10)}T00:00:00Z`;
const ENDED_ACTION = TARGET_ACTION.replace(WINDOW.startTime, daysAgo(9)).replace(WINDOW.endTime, daysAgo(2));

test.each([
  ['terraform', 'terraform.tfstate'],
  ['tofu', 'tofu:.'],
] as const)(
  'remove of an ended action leaves %s an empty plan, and so does its rollback after a later apply',
  async (tool, target) => {
    const aws = await fakeAws();
    aws.groups.put({ name: 'app', desiredCapacity: 5 });
    aws.targets.put({ resourceId: 'service/shop/web' });
    const main = `${ENDED_ACTION}\n${SCHEDULE}`;
    const tf = await workspace(aws, { tool, files: { 'main.tf': main, 'tidy.yaml': REMOVE_ENDED } });
    await succeeds(tf.apply());

    expect(await tf.schedfix(...MIGRATE, target)).toMatchObject({ code: 0 });
    expect([tf.read('main.tf'), aws.targetActions.all()]).toEqual([SCHEDULE, []]);
    expect(await tf.plan()).toMatchObject(NO_CHANGES);

    // The tool sorts this one before the restored action, which schedfix puts back first in the list.
    tf.write('more.tf', TARGET_ACTION.replaceAll('"promo"', '"early"'));
    await succeeds(tf.apply());
    expect(await tf.schedfix('rollback', '--yes')).toMatchObject({ code: 0 });
    expect(tf.read('main.tf')).toBe(main);
    expect(tf.read('terraform.tfstate')).toContain(aws.targetActions.get('promo').arn);
    expect(await tf.plan()).toMatchObject(NO_CHANGES);
  },
);

test('remove of an ended group schedule leaves an empty plan, and its rollback the plan that there was before', async () => {
  const aws = await fakeAws({ now: Date.now() - 9 * DAY });
  aws.groups.put({ name: 'app' });
  const main = SCHEDULE.replace(/}\n$/, `  end_time               = "${daysAgo(2)}"\n}\n`);
  const tf = await workspace(aws, { files: { 'main.tf': main, 'tidy.yaml': REMOVE_ENDED } });
  await succeeds(tf.apply());
  aws.clock.reset();
  aws.groupSchedules.delete('up');
  const creates = { code: 2, output: expect.stringContaining('1 to add, 0 to change, 0 to destroy') };
  expect(await tf.plan()).toMatchObject(creates);

  aws.calls.length = 0;
  expect(await tf.schedfix(...MIGRATE)).toMatchObject({ code: 0 });
  expect(await tf.plan()).toMatchObject(NO_CHANGES);
  expect(await tf.schedfix('rollback', '--yes')).toMatchObject({ code: 0 });
  expect([tf.read('main.tf'), aws.writes()]).toEqual([main, []]);
  // AWS takes no schedule whose end has passed, so only a plan that does not look there can be empty.
  expect(await tf.plan('-refresh=false')).toMatchObject(NO_CHANGES);
  expect(await tf.plan()).toMatchObject(creates);
});

const HEAD = "const aws = require('@pulumi/aws');\n";
const statement = (name: string, hour: number, more = ''): string => `
new aws.appautoscaling.ScheduledAction('${name}', {
  name: '${name}',
  serviceNamespace: 'ecs',
  resourceId: 'service/shop/web',
  scalableDimension: 'ecs:service:DesiredCount',
  schedule: 'cron(0 ${hour} * * ? *)',
  scalableTargetAction: { minCapacity: 2, maxCapacity: 8 },${more}
});
`;

test('a Pulumi program loses a statement only where previews prove it, and gets it back', async () => {
  const aws = await fakeAws();
  aws.targets.put({ resourceId: 'service/shop/web' });
  const shop = await pulumiProject(aws, {});
  const read = (): string => readFileSync(join(shop.dir, 'index.js'), 'utf8');
  const [ended, kept] = [statement('promo', 9, `\n  endTime: '${daysAgo(2)}',`), statement('day', 6)];
  const whole = HEAD + ended + kept;
  shop.write('index.js', whole);
  shop.write('tidy.yaml', REMOVE_ENDED);
  await succeeds(shop.pulumi('stack', 'init', 'dev'));
  await succeeds(shop.up());

  shop.write('index.js', `${whole}exports.size = require('node:fs').statSync(__filename).size;\n`);
  const measuring = read();
  const refused = await shop.schedfix([...MIGRATE, 'pulumi:.']);
  expect(refused.stdout + refused.stderr).toContain("would also change the stack's output size");
  expect([read(), aws.targetActions.all().length]).toEqual([measuring, 2]);

  shop.write('index.js', whole);
  expect(await shop.schedfix([...MIGRATE, 'pulumi:.'])).toMatchObject({ code: 0 });
  expect([read(), aws.targetActions.all().length, shop.stored('promo')]).toEqual([HEAD + kept, 1, undefined]);
  await succeeds(shop.pulumi('up', '--yes', '--expect-no-changes'));

  expect(await shop.schedfix(['rollback', '--yes'])).toMatchObject({ code: 0 });
  expect([read(), aws.targetActions.all().length]).toEqual([whole, 2]);
  await succeeds(shop.pulumi('preview', '--expect-no-changes'));
});
