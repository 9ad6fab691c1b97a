import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { scanFleet } from '../../src/scan/scan-fleet.js';
import { fixture } from '../support/files.js';

test('what a plan creates is taken to land in the account of the rest of the plan', async () => {
  const stdin = () => readFile(fixture('terraform/stale-start-aws6.46/show-plan.json'));
  const { states } = await scanFleet({ targets: ['-'], stdin, offline: true });
  expect(states[0]?.subjects.find(({ planned }) => planned === 'create')?.place).toEqual({
    partition: 'aws',
    account: '123456789012',
    region: 'us-east-1',
  });
});
