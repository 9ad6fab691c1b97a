import { expect, test, vi } from 'vitest';
import { apply, plan } from '../../src/index.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { brokenFleetInS3, BUCKET, LOCK_TABLE } from '../library/fleet.js';
import { scratch } from '../support/files.js';

test("a state that finishes breaks off no other state's call", async () => {
  const aws = await fakeAws({ putMillis: 0 });
  const [, slow] = brokenFleetInS3(aws, 2);
  vi.stubEnv('AWS_ENDPOINT_URL', aws.url);
  const options = {
    cwd: scratch(),
    targets: [`s3://${BUCKET}/`],
    lockTable: LOCK_TABLE,
    roleName: 'schedfix',
  };
  const planned = await plan(options);

  const isSlowWrite = ({ operation, input }) => operation === 'PutObject' && input.Key === slow.key;
  let [isHeld, done] = [false, 0];
  aws.before({ when: isSlowWrite }, () => ((isHeld = true), vi.waitUntil(() => done > 0, 20_000)));
  aws.before(
    { operation: 'DeleteItem', when: ({ input }) => !JSON.stringify(input).includes(slow.key) },
    () => vi.waitUntil(() => isHeld, 20_000),
  );
  const { ok } = await apply(planned.plan, { ...options, onEvent: (event) => (done = event.done) });
  expect([ok, aws.calls.filter(isSlowWrite).length]).toEqual([true, 1]);
});
