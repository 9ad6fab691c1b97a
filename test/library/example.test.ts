import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { run } from '../real/support/process.js';
import { tree } from '../stores/tree.js';
import { ROOT } from '../support/files.js';
import { ACCOUNTS, brokenFleetInS3, BUCKET, LOCK_TABLE } from './fleet.js';

async function given() {
  const aws = await fakeAws();
  const fleet = brokenFleetInS3(aws, 5);
  const cwd = tree({ 'schedfix.yaml': 'roleName: schedfix\n' });
  const script = join(ROOT, 'examples/migrate-fleet.js');
  const example = (...args) => run(process.execPath, [script, 'plan.json', ...args], { cwd, env: aws.env() });
  return { aws, cwd, fleet, example, statuses: () => new Set(fleet.map(({ status }) => status())) };
}

const TARGET = [`s3://${BUCKET}/prod/`, LOCK_TABLE];

test('the example plans a fleet for review, then repairs it', async () => {
  const { fleet, example, statuses } = await given();
  expect(await example(...TARGET)).toMatchObject({ code: 0, stdout: expect.stringContaining(fleet[4].key) });
  expect(statuses()).toEqual(new Set(['broken']));

  expect(await example()).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/applying: 2.*applying: 3/s),
  });
  expect(statuses()).toEqual(new Set(['repaired']));
});

test('the example undoes a canary that fails, and goes no further', async () => {
  const { aws, example, statuses } = await given();
  await example(...TARGET);
  aws.inject({ operation: 'PutScheduledAction', account: ACCOUNTS[1] }, 'deny');

  expect(await example()).toMatchObject({ code: 1, stderr: expect.stringContaining('was rolled back') });
  expect(statuses()).toEqual(new Set(['broken']));
});

test('the example saves no plan from an incomplete scan', async () => {
  const { aws, cwd, example } = await given();
  aws.inject({ account: ACCOUNTS[1] }, 'deny');
  expect(await example(...TARGET)).toMatchObject({ code: 1, stdout: expect.stringContaining('denied') });
  expect(existsSync(join(cwd, 'plan.json'))).toBe(false);
});
