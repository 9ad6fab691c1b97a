import { describe, expect, test, vi } from 'vitest';
import { statuses } from '../apply/support/site.js';
import { repaired } from '../apply/support/states.js';
import { startCli } from '../support/cli.js';
import { LONG, remember, startDrill, survive } from './support/drill.js';
import { S3_STORES, STORES, TOOL_STORES } from './support/stores.js';

const APPLY = ['apply', 'plan.json', '--yes', '--format', 'json'];

/** The position of each write among the requests of a clean run. */
async function writeCalls(drill) {
  const reset = remember(drill);
  reset();
  await drill.apply();
  const writes = drill.aws.writes().map((call) => [drill.aws.calls.indexOf(call) + 1, call.iamAction]);
  expect(writes).not.toEqual([]);
  return { reset, writes };
}

/** Kills the CLI while the fake holds its answer to a request. */
async function killAt(drill, match, isLanded) {
  const { child, result } = startCli(APPLY, drill);
  drill.aws.inject(match, isLanded ? 'hang-after' : 'hang');
  drill.aws[isLanded ? 'after' : 'before'](match, () => child.kill('SIGKILL'));
  expect((await result).code).toBeNull();
}

describe('a kill', () => {
  test.each(['a local file', ...Object.keys(S3_STORES)])(
    'around each request that writes, with %s',
    LONG,
    async (kind) => {
      const drill = await startDrill(kind);
      const { reset, writes } = await writeCalls(drill);
      for (const [nth, action] of writes) {
        for (const isLanded of [false, true]) {
          reset();
          await killAt(drill, { nth }, isLanded);
          expect(await drill.runs()).toMatchObject([{ status: 'interrupted' }]);
          await drill.expectRecovery(`killed ${isLanded ? 'after' : 'before'} call ${nth}, ${action}`);
        }
      }
    },
  );

  test.each([
    ['S3 with a lock table', /terraform force-unlock [\da-f-]{36}/],
    ['a Pulumi backend on S3', /pulumi cancel --stack organization\/shop\/dev/],
  ])('on another machine leaves a lock on %s that is reported with its command', async (kind, command) => {
    const drill = await startDrill(kind);
    await killAt(drill, 'PutScheduledAction', true);
    drill.aws.heal();
    const journal = drill.names().find((name) => name.endsWith('.jsonl'));
    drill.write(journal, drill.read(journal).replace(/"host":"/, '$&another-'));
    const locks = drill.store.locks();

    const { outcomes } = await drill.apply();
    expect(outcomes[0].error).toMatchObject({
      code: 'state-locked',
      message: expect.stringMatching(command),
    });
    expect(drill.store.locks()).toEqual(locks);
  });
});

test.each(Object.keys(TOOL_STORES))(
  '%s may fail, or we be killed, at each of its calls',
  LONG,
  async (kind) => {
    const drill = await startDrill(kind, { offline: true });
    drill.write('calls', '');
    const reset = remember(drill);
    await drill.apply();
    const calls = drill.read('calls').trim().split('\n');
    expect(calls.filter((call) => /push|import/.test(call))).toHaveLength(1);

    for (const [index, call] of calls.entries()) {
      for (const when of /push|import/.test(call) ? ['before', 'after'] : ['before']) {
        reset();
        vi.stubEnv('FAKE_FAULT', `${index + 1} ${when} fail`);
        await survive(drill.apply());
        vi.stubEnv('FAKE_FAULT', undefined);
        await drill.expectRecovery(`failed ${when} call ${index + 1}, ${call}`);

        reset();
        expect(
          (await drill.cli(APPLY, { env: { FAKE_FAULT: `${index + 1} ${when} kill` } })).code,
        ).toBeNull();
        await drill.expectRecovery(`killed ${when} call ${index + 1}, ${call}`);
      }
    }
  },
);

describe.each(Object.keys(STORES))('%s', (kind) => {
  test('is left unlocked by an interruption at each request that writes', LONG, async () => {
    const drill = await startDrill(kind);
    const { reset, writes } = await writeCalls(drill);
    for (const [nth, action] of writes) {
      reset();
      const interruption = new AbortController();
      drill.aws.before({ nth }, () => interruption.abort());
      const [status] = statuses(await drill.apply({ signal: interruption.signal }));
      expect(status).toMatch(/^applied$|aborted$/);
      expect([drill.store.locks(), drill.store.isSound()]).toEqual([[], true]);
      await drill.expectRecovery(`interrupted at call ${nth}, ${action}`);
    }
  });

  test('keeps the change of a rival who ignores the lock', LONG, async () => {
    const drill = await startDrill(kind);
    const { reset, writes } = await writeCalls(drill);
    for (const [nth, action] of writes) {
      reset();
      drill.aws.before({ nth }, () => drill.store.put(drill.store.get().replace('untouched', 'a rival')));
      await survive(drill.apply());
      drill.aws.heal();
      await survive(drill.apply());
      await survive(drill.rollback());
      expect(drill.store.get(), action).toContain('a rival');
      expect(drill.aws.targetActions.get('promo').endTime, action).toBeNull();
      expect(drill.store.locks(), action).toEqual([]);
    }
  });

  test('is written once by two runs at once', async () => {
    const drill = await startDrill(kind);
    let second;
    drill.aws.before({ operation: 'DescribeScheduledActions', nth: 1 }, async () => {
      second = (await drill.cli(APPLY)).json;
    });
    const first = await drill.apply();
    // Through a tool no lock spans the run, so the later one gets there first.
    expect([...statuses(first), ...statuses(second)]).toEqual(
      kind in TOOL_STORES ? ['refused: state-changed', 'applied'] : ['applied', 'refused: state-locked'],
    );
    expect(drill.puts()).toHaveLength(1);
    expect(drill.store.get()).toBe(repaired(drill.store.original));
    await drill.expectRecovery('after both');
  });
});

test.each(['SIGINT', 'SIGTERM'] as const)(
  '%s ends the write in flight, and frees the locks',
  async (signal) => {
    const drill = await startDrill('S3 with a lock table');
    const { child, result } = startCli(APPLY, drill);
    drill.aws.before('PutScheduledAction', () => {
      child.kill(signal);
      return new Promise((resolve) =>
        child.stderr.on('data', (text) => /Stopping/.test(text) && resolve(text)),
      );
    });
    const { code, json } = await result;
    expect([code, statuses(json), drill.store.locks()]).toEqual([1, ['failed: aborted'], []]);
    expect(drill.store.get()).toBe(drill.store.original);
    await drill.expectRecovery(signal);
  },
);

test('a rollback is refused while its run is being applied', async () => {
  const drill = await startDrill('a local file');
  let crossing;
  drill.aws.before({ operation: 'PutScheduledAction', nth: 1 }, async () => {
    crossing = await drill.cli(['rollback', '--yes']);
  });
  expect(statuses(await drill.apply())).toEqual(['applied']);
  expect(crossing).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`process ${process.pid} is applying`),
  });
  await drill.expectUndoable('afterwards');
});
