import { afterEach, expect, test, vi } from 'vitest';
import { plan } from '../../src/index.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { tree } from '../stores/tree.js';
import { brokenFleetInS3, BUCKET, STALE_START } from './fleet.js';

afterEach(() => vi.unstubAllEnvs());

const PINNED = `resource "aws_autoscaling_schedule" "Test" {
  start_time = "${STALE_START}"
}
`;

async function planned(targets, options = {}) {
  const aws = await fakeAws();
  vi.stubEnv('AWS_ENDPOINT_URL', aws.url);
  brokenFleetInS3(aws, 2);
  const cwd = tree({ 'app/main.tf': PINNED });
  const result = await plan({ cwd, settings: { targets, roleName: 'schedfix' }, ...options });
  return { ...result, lockTables: result.plan.entries.map(({ location }) => location.lockTable) };
}

test.each(['as written', 'reversed'])(
  'the narrower of two prefixes gives the lock table: %s',
  async (order) => {
    const targets = [
      { target: `s3://${BUCKET}/`, lockTable: false },
      { target: `s3://${BUCKET}/prod/app-001/`, lockTable: 'legacy' },
    ];
    const { lockTables } = await planned(order === 'reversed' ? targets.toReversed() : targets);
    expect(lockTables).toEqual([false, 'legacy']);
  },
);

test("an object keeps its own configuration, and takes its prefix's lock table", async () => {
  const source = `s3://${BUCKET}/prod/app-001/terraform.tfstate`;
  const { lockTables, findings } = await planned([
    { target: `s3://${BUCKET}/`, lockTable: 'locks' },
    { target: source, configDir: 'app' },
  ]);
  expect(lockTables).toEqual(['locks', 'locks']);
  expect(findings.filter(({ rule }) => rule === 'pinned-start-time')).toMatchObject([{ source }]);
});

test('--no-lock-table speaks only for the targets that name no table', async () => {
  const targets = [
    { target: `s3://${BUCKET}/prod/app-000/` },
    { target: `s3://${BUCKET}/prod/app-001/`, lockTable: 'locks' },
    { target: `s3://${BUCKET}/prod/app-001/terraform.tfstate` },
  ];
  expect((await planned(targets, { lockTable: false })).lockTables).toEqual([false, 'locks']);
});
