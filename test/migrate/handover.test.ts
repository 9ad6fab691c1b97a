// An action that a `removed` block hands over has, or is about to have, another owner.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { plan } from '../../src/index.js';
import { declareIn, stored } from '../declared/support.js';
import { action, estate } from './estate.js';

const removed = (from: string, lifecycle = 'lifecycle {\n destroy = false\n }') =>
  `removed {\n from = ${from}\n ${lifecycle}\n}\n`;
const HELD = expect.stringContaining('The removed block at main.tf:1 hands it over');

async function handedOver(lifecycle?: string) {
  const site = await estate([action('up', 'cron(0 8 * * ? *)', 2, { end_time: '2032-01-01T00:00:00Z' })]);
  writeFileSync(join(site.cwd, 'main.tf'), removed('aws_appautoscaling_scheduled_action.up', lifecycle));
  return site;
}

test('a migration is held back, whatever is allowed', async () => {
  const { planFor } = await handedOver();
  const { plan: made } = await planFor([{ set: { maxSize: 20 } }], { allow: ['unedited-source'] });
  expect(made).toMatchObject({ entries: [], heldBack: [{ reason: HELD, flag: null }] });
});

test.each([
  ['is held back', undefined, { entries: [], heldBack: [{ reason: HELD, flag: null }] }],
  [
    'goes on until a block destroys the action',
    'lifecycle {\n destroy = true\n }',
    { entries: [{ type: 'state' }], heldBack: [] },
  ],
])('a repair %s', async (_, lifecycle, expected) => {
  const { cwd, aws } = await handedOver(lifecycle);
  aws.targetActions.update('up', { endTime: null });
  expect((await plan({ cwd, allow: ['lost-end-time'] })).plan).toMatchObject(expected);
});

const A = 'aws_autoscaling_schedule.a';
const CALL = 'module "m" {\n source = "./m"\n}\n';

test.each([
  ['every instance', `${A}["x"]`, { 'main.tf': removed(A) }, 'main.tf'],
  ['a whole module', `module.m[0].${A}`, { 'main.tf': removed('module.m') }, 'main.tf'],
  ['from within a module', `module.m.${A}`, { 'main.tf': CALL, 'm/main.tf': removed(A) }, 'm/main.tf'],
  ["in OpenTofu's short form", A, { 'main.tf': removed(A, '') }, 'main.tf'],
  [
    'in JSON',
    A,
    { 'a.tf.json': JSON.stringify({ removed: [{ from: A, lifecycle: { destroy: false } }] }) },
    'a.tf.json',
  ],
  ['no other resource', `${A}b`, { 'main.tf': removed(A) }, undefined],
])('a removed block takes %s', async (_, address, files, file) => {
  const [{ handover }] = await declareIn(files, [stored(address)]);
  expect(handover?.file).toBe(file);
});
