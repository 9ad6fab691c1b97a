import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import {
  apply,
  formatPlan,
  listRuns,
  plan,
  rollback,
  savePlan,
  scan,
  SchedfixError,
} from '../../src/index.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { run } from '../real/support/process.js';
import { ROOT, scratch } from '../support/files.js';
import { ACCOUNTS, brokenFleetInS3, BUCKET, LOCK_TABLE } from './fleet.js';

afterEach(() => vi.unstubAllEnvs());

async function given(size = 3) {
  const aws = await fakeAws();
  vi.stubEnv('AWS_ENDPOINT_URL', aws.url);
  const fleet = brokenFleetInS3(aws, size);
  const options = {
    cwd: scratch(),
    targets: [`s3://${BUCKET}/`],
    lockTable: LOCK_TABLE,
    roleName: 'schedfix',
  };
  return { aws, options, statuses: () => fleet.map(({ status }) => status()) };
}

test('scan, plan, apply and rollback work together, and count their progress', async () => {
  const { options, statuses } = await given();
  const events = [];
  const watched = { ...options, onEvent: (event) => events.push(event) };

  expect(new Set((await scan(options)).findings.map(({ rule }) => rule))).toEqual(
    new Set(['stale-start-time', 'lost-start-time', 'lost-end-time']),
  );
  const planned = await plan(watched);
  expect(statuses()).toEqual(['broken', 'broken', 'broken']);
  const applied = await apply(planned.plan, watched);
  expect([applied.ok, ...statuses()]).toEqual([true, 'repaired', 'repaired', 'repaired']);
  expect(await listRuns(options)).toMatchObject([{ run: applied.run, status: 'applied' }]);
  const undone = await rollback(watched);
  expect([undone.ok, ...statuses()]).toEqual([true, 'broken', 'broken', 'broken']);

  const progress = events.filter(({ type }) => type === 'progress');
  const phases = [...new Set(progress.map(({ phase }) => phase))];
  expect(phases).toEqual(['reading', 'comparing', 'applying', 'rolling-back']);
  for (const phase of phases) {
    const counts = progress.filter((event) => event.phase === phase);
    expect(counts.map(({ done }) => done)).toEqual([...Array(counts[0].total + 1).keys()]);
  }
});

describe('an abort', () => {
  test('beforehand rejects every call, with no request made', async () => {
    const { aws, options } = await given();
    const planned = await plan(options);
    aws.calls.length = 0;
    const aborted = { ...options, signal: AbortSignal.abort() };
    for (const call of [scan, plan, rollback, (given) => apply(planned.plan, given)])
      await expect(call(aborted)).rejects.toBe(aborted.signal.reason);
    expect(aws.calls).toEqual([]);
    expect(existsSync(join(options.cwd, '.schedfix'))).toBe(false);
  });

  test.each(['ListObjectsV2', 'GetObject', 'AssumeRole', 'DescribeScheduledActions'])(
    'ends a scan that is waiting for %s',
    async (operation) => {
      const { aws, options } = await given();
      const controller = new AbortController();
      aws.inject(operation, 'hang');
      aws.before(operation, () => controller.abort(new Error('Enough')));
      await expect(scan({ ...options, signal: controller.signal })).rejects.toThrow('Enough');
    },
  );

  test('ends an apply with what was done and no lock held, and the same plan resumes it', async () => {
    const { aws, options, statuses } = await given();
    const planned = await plan(options);
    const controller = new AbortController();
    aws.before({ operation: 'PutScheduledAction', nth: 2 }, () => controller.abort());

    const { ok, outcomes } = await apply(planned.plan, {
      ...options,
      concurrency: 1,
      signal: controller.signal,
    });
    expect(outcomes).toMatchObject([
      { status: 'applied' },
      { status: 'failed', error: { code: 'aborted' } },
      { status: 'skipped' },
    ]);
    expect([ok, aws.s3.keys(BUCKET).length, aws.dynamodb.all(LOCK_TABLE).length]).toEqual([false, 3, 3]);

    expect((await apply(planned.plan, options)).ok).toBe(true);
    expect(statuses()).toEqual(['repaired', 'repaired', 'repaired']);
    expect(aws.calls.filter(({ operation }) => operation === 'PutScheduledAction')).toHaveLength(3);
  });
});

describe('injected credentials', () => {
  const HUB = '999999999999';
  const accountsOf = (aws, ...services) =>
    new Set(aws.calls.filter(({ service }) => services.includes(service)).map(({ account }) => account));

  test("replace the SDK's chain, for the bucket and for assuming roles", async () => {
    const { aws, options } = await given();
    const injected = { ...options, credentials: async () => aws.credentials(HUB) };
    expect((await apply((await plan(injected)).plan, injected)).ok).toBe(true);
    expect(accountsOf(aws, 's3', 'dynamodb', 'sts')).toEqual(new Set([HUB]));
    expect(accountsOf(aws, 'application-autoscaling')).toEqual(new Set(ACCOUNTS.slice(0, 3)));
  });

  test('for one account win over the role, and must belong to that account', async () => {
    const { aws, options } = await given();
    const owners = { [ACCOUNTS[0]]: ACCOUNTS[0], [ACCOUNTS[1]]: HUB };
    const { states } = await scan({
      ...options,
      credentialsFor: (account) => owners[account] && (async () => aws.credentials(owners[account])),
    });
    expect(states.map(({ problems }) => problems?.[0]?.code)).toEqual([
      undefined,
      'account-mismatch',
      undefined,
    ]);
    expect(aws.calls.filter(({ operation }) => operation === 'AssumeRole')).toMatchObject([
      { input: { RoleArn: `arn:aws:iam::${ACCOUNTS[2]}:role/schedfix` } },
    ]);
  });
});

test('a mistake in the call is thrown with its code, and a failure of one state is a result', async () => {
  const { aws, options } = await given();
  const thrown = await scan({ ...options, concurrency: 0 }).catch((error) => error);
  expect(thrown).toBeInstanceOf(SchedfixError);
  expect(thrown.code).toBe('usage');

  aws.s3.put(BUCKET, 'zz.tfstate', '{"version": 4, "resources": [');
  expect((await scan(options)).states.map(({ status, error }) => error?.code ?? status)).toEqual([
    'ok',
    'ok',
    'ok',
    'truncated-state',
  ]);
});

test('the built library prints nothing, sets no exit code or variable, and listens for no signal', async () => {
  const { aws, options, statuses } = await given();
  aws.inject({ operation: 'PutScheduledAction', account: ACCOUNTS[2] }, 'deny');
  const script = `
    import { apply, plan, rollback, scan } from 'schedfix';
    const options = ${JSON.stringify(options)};
    const env = JSON.stringify(process.env);
    const { ok } = await apply((await plan(options)).plan, options);
    const { code } = await rollback({ ...options, run: 'none' }).catch((error) => error);
    const { findings } = await scan({ ...options, rules: ['stale-start-time', 'lost-start-time', 'lost-end-time'] });
    console.log(ok, code, findings.length, process.exitCode, process.listenerCount('SIGINT'), env === JSON.stringify(process.env));`;
  const env = { ...aws.env(), AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: undefined };
  const { code, output } = await run(process.execPath, ['--input-type=module', '--eval', script], {
    cwd: ROOT,
    env,
  });
  expect([code, output]).toEqual([0, 'false not-found 3 undefined 0 true\n']);
  expect(statuses()).toEqual(['repaired', 'repaired', 'broken']);
});

test('savePlan writes the text of formatPlan, however long and whatever it holds', async () => {
  const { options } = await given();
  const { plan: made } = await plan(options);
  const odd = {
    text: 'é😀\u2028"\\\n\0\ud800'.repeat(20_000),
    unset: undefined,
    none: null,
    empty: [[], {}],
    7: 1e21,
  };
  for (const saved of [made, { ...made, odd }]) {
    await savePlan('plan.json', saved, options.cwd);
    expect(readFileSync(join(options.cwd, 'plan.json'), 'utf8')).toBe(formatPlan(saved));
  }
  writeFileSync(join(options.cwd, 'notes.txt'), 'mine');
  await expect(savePlan('notes.txt', {}, options.cwd)).rejects.toThrow('holds something else');
});
