// An interrupt while AWS is silent. A call's own time-out is put out of reach, so only the interrupt can end these runs.
import { expect, test, vi } from 'vitest';
import { scan } from '../../src/index.js';
import { brokenSite, statuses } from '../apply/support/site.js';
import { startCli } from '../support/cli.js';
import { startDrill } from './support/drill.js';

const putOf = (end: string) => ({
  when: ({ operation, input }) =>
    /^Put/.test(operation) && (input.Key ?? input.Item?.LockID.S)?.endsWith(end),
});

async function interruptedAt(match, fault, alsoSilent?) {
  const drill = await startDrill('S3 with a lock table');
  vi.stubEnv('SCHEDFIX_AWS_TIMEOUT_MS', '3600000');
  const controller = new AbortController();
  drill.aws.inject(match, fault);
  drill.aws.before(match, () => {
    if (alsoSilent) drill.aws.inject(alsoSilent, 'hang');
    controller.abort();
  });
  const result = await drill.apply({ signal: controller.signal });
  expect(statuses(result)).toEqual([expect.stringMatching(/^(failed|refused): /)]);
  return { ...drill, outcome: result.outcomes[0] };
}

test.each([
  ['the lock', 'hang-after', putOf('.tflock')],
  ['a read of the action', 'hang', 'application-autoscaling:DescribeScheduledActions'],
  ['the Put of the action', 'hang-after', 'PutScheduledAction'],
  ['the state', 'hang', putOf('.tfstate')],
  ['the digest', 'hang', putOf('-md5')],
])(
  'an interrupt ends the wait for %s (%s), frees the locks and leaves a run that resumes',
  async (step, fault, match) => {
    // The lock item has the state's own name.
    const drill = await interruptedAt(step === 'the state' ? { ...match, service: 's3' } : match, fault);
    expect(drill.outcome.error.message).toContain('Interrupted');
    expect(drill.store.locks()).toEqual([]);
    await drill.expectRecovery(step);
  },
);

test('a state that lands unanswered still gets its digest', async () => {
  const drill = await startDrill('S3 with a lock table');
  vi.stubEnv('SCHEDFIX_AWS_TIMEOUT_MS', '3600000');
  const controller = new AbortController();
  const match = { ...putOf('.tfstate'), service: 's3' };
  drill.aws.inject(match, 'hang-after');
  drill.aws.before(match, () => controller.abort());
  expect(statuses(await drill.apply({ signal: controller.signal }))).toEqual(['applied']);
  expect([drill.store.locks(), drill.store.isSound()]).toEqual([[], true]);
});

test('a silent table keeps its lock, which is said, and the lock in S3 is freed', async () => {
  const drill = await interruptedAt('PutScheduledAction', 'hang', { service: 'dynamodb' });
  expect([drill.store.locks().length, drill.aws.s3.keys('states')]).toEqual([1, ['terraform.tfstate']]);
  expect(drill.outcome.notes.join()).toContain('may still be held');
  await drill.expectRecovery('a silent table');
});

test('an interrupt ends the wait for credentials', async () => {
  const { cwd } = await brokenSite();
  const controller = new AbortController();
  const credentials = () => new Promise<never>(() => controller.abort());
  await expect(scan({ cwd, credentials, signal: controller.signal })).rejects.toMatchObject({
    name: 'AbortError',
  });
});

test.each(['AssumeRole', 'PutScheduledAction'])(
  'SIGTERM ends the process while %s hangs',
  async (operation) => {
    const drill = await startDrill('S3 with a lock table');
    const env = { SCHEDFIX_AWS_TIMEOUT_MS: '3600000' };
    const args = ['apply', 'plan.json', '--yes', '--role-name', 'repair'];
    const { child, result } = startCli(args, { cwd: drill.cwd, env });
    drill.aws.inject(operation, 'hang');
    drill.aws.before(operation, () => child.kill('SIGTERM'));
    const { code, stdout } = await result;
    expect([code, stdout, drill.store.locks()]).toEqual([1, expect.stringContaining('Interrupted'), []]);
    await drill.expectRecovery(operation);
  },
);
