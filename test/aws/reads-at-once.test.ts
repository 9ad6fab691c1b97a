import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scan } from '../../src/index.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { scratch } from '../support/files.js';
import { groupSchedule, writeState } from '../support/states.js';

const STATES = 10;

/** Scans states that each have an account. Calls of one operation are held until `expected` of them wait, and a little longer. */
async function mostAtOnce(operation, expected, { padding = 0, concurrency }) {
  const [aws, cwd] = [await fakeAws(), scratch()];
  vi.stubEnv('AWS_ENDPOINT_URL', aws.url);
  onTestFinished(() => void vi.unstubAllEnvs());
  for (let index = 0; index < STATES; index++) {
    const key = `${index}.tfstate`;
    const path = writeState(cwd, key, [groupSchedule('up', 'web', {}, { account: `10000000000${index}` })]);
    aws.seedState(path);
    aws.s3.put('states', key, Buffer.concat([readFileSync(path), Buffer.alloc(padding, ' ')]));
  }

  let [waiting, most] = [0, 0];
  aws.before(operation, async () => {
    most = Math.max(most, ++waiting);
    await vi.waitUntil(() => most >= expected, { timeout: 20_000 });
    await sleep(50);
    waiting--;
  });
  const options = { cwd, concurrency, roleName: 'scaling', credentials: async () => aws.credentials() };
  const { states } = await scan({ ...options, targets: ['s3://states/'] });
  expect(states.map(({ status }) => status)).toEqual(Array(STATES).fill('ok'));
  return most;
}

test.each([
  ['GetObject', STATES, {}],
  ['GetObject', 8, { padding: 2 ** 21 }],
  ['GetObject', 3, { concurrency: 3 }],
  ['AssumeRole', 8, {}],
  ['DescribeScheduledActions', STATES, {}],
  ['DescribeScheduledActions', 3, { concurrency: 3 }],
])('%s is called %i at a time with %j', async (operation, expected, options) => {
  expect(await mostAtOnce(operation, expected, options)).toBe(expected);
});
