// The check before an apply, on the plans of the real Terraform and the previews of the real Pulumi CLI.
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { succeeds } from './support/process.js';
import { action, deployed } from './support/pulumi/shop.js';
import { TARGET_ACTION } from './support/resources.js';
import { workspace } from './support/workspace.js';

async function snippetsOf(project, ...targets) {
  const { code, stdout } = await project.schedfix(...targets, '--format', 'json');
  const losses = JSON.parse(stdout).findings.filter(({ rule }) => rule === 'move-deletes-action');
  expect(code).toBe(losses.length > 0 ? 2 : 0);
  return losses.map(({ snippet }) => snippet);
}

test('Terraform: a rename and a handover are stopped, and the printed blocks keep the action', async () => {
  const aws = await fakeAws();
  aws.targets.put({ resourceId: 'service/shop/web' });
  const tf = await workspace(aws, { files: { 'main.tf': TARGET_ACTION } });
  await succeeds(tf.apply());
  const check = async (configuration, ...others) => {
    tf.write('main.tf', configuration);
    await succeeds(tf.run('plan', '-out=tfplan'));
    tf.write('tfplan.json', (await succeeds(tf.run('show', '-json', 'tfplan'))).stdout);
    return snippetsOf(tf, 'scan', 'tfplan.json', ...others);
  };

  const renamed = TARGET_ACTION.replace('"promo" {', '"sale" {');
  const [moved] = await check(renamed);
  expect(await check(`${renamed}${moved}\n`)).toEqual([]);
  await succeeds(tf.run('apply', 'tfplan'));

  tf.write('heir.json', tf.read('terraform.tfstate').replace('"name": "sale"', '"name": "taken_over"'));
  const [removed] = await check('', 'heir.json');
  expect(await check(`${removed}\n`, 'heir.json')).toEqual([]);
  await succeeds(tf.run('apply', 'tfplan'));

  expect(tf.read('terraform.tfstate')).not.toContain('promo');
  expect(aws.targetActions.get('promo')).toBeDefined();
  expect(aws.calls.filter(({ operation }) => operation === 'DeleteScheduledAction')).toEqual([]);
});

test('Pulumi: a rename and a replacement are stopped, the printed options keep the action, and without them it is lost', async () => {
  const shop = await deployed({ promo: action() });
  const check = async (program) => {
    shop.declare(program);
    shop.write('preview.json', (await succeeds(shop.pulumi('preview', '--json', '--show-sames'))).stdout);
    return snippetsOf({ schedfix: (...args) => shop.schedfix(args) }, 'scan', 'preview.json');
  };
  const optionsIn = (snippet) => JSON.parse(`{${snippet.replace(/^\w+/, '"$&"')}}`);

  const [alias] = await check({ sale: action() });
  expect(await check({ sale: { ...action(), options: optionsIn(alias) } })).toEqual([]);
  await succeeds(shop.up());
  expect(shop.stored('sale')).toBeDefined();
  expect(shop.aws.targetActions.get('promo')).toBeDefined();

  const resized = action({ scalableTargetAction: { minCapacity: 3, maxCapacity: 8 } });
  const options = { replaceOnChanges: ['scalableTargetAction'] };
  const [deleteFirst] = await check({ sale: { ...resized, options } });
  expect(await check({ sale: { ...resized, options: { ...options, ...optionsIn(deleteFirst) } } })).toEqual(
    [],
  );

  expect(await check({ offer: action() })).toHaveLength(1);
  await succeeds(shop.up());
  expect(shop.aws.targetActions.find('promo')).toBeUndefined();
});
