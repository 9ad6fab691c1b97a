import { describe, expect, test } from 'vitest';
import { statuses } from '../apply/support/site.js';
import { repaired, STALE } from '../apply/support/states.js';
import { startCli } from '../support/cli.js';
import { LONG, remember, rollBackIfBegun, startDrill, survive } from './support/drill.js';
import { meanwhile } from './support/inject.js';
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

/** Kills the CLI once a request has taken effect, while the fake holds its answer. */
async function killAt(drill, match) {
  const { child, result } = startCli(APPLY, drill);
  drill.aws.inject(match, 'hang-after');
  drill.aws.after(match, () => child.kill('SIGKILL'));
  expect((await result).code).toBeNull();
}

describe('a kill', () => {
  test.each(['a local file', ...Object.keys(S3_STORES)])(
    'after each request that writes, with %s',
    LONG,
    async (kind) => {
      const drill = await startDrill(kind);
      const { reset, writes } = await writeCalls(drill);
      for (const [nth, action] of writes) {
        reset();
        await killAt(drill, { nth });
        expect(await drill.runs()).toMatchObject([{ status: 'interrupted' }]);
        await drill.expectRecovery(`killed after call ${nth}, ${action}`);
      }
    },
  );

  test.each([
    ['S3 with a lock table', /terraform force-unlock [\da-f-]{36}/],
    ['a Pulumi backend on S3', /pulumi cancel --stack organization\/shop\/dev/],
  ])('on another machine leaves a lock on %s that is reported with its command', async (kind, command) => {
    const drill = await startDrill(kind);
    await killAt(drill, 'PutScheduledAction');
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

describe.each(Object.keys(STORES))('%s', (kind) => {
  test.each(['apply', 'rollback'])("keeps a rival's change at each step of its %s", LONG, async (command) => {
    const drill = await startDrill(kind);
    if (command === 'rollback') await drill.apply();
    const rival = () => drill.store.put(drill.store.get().replace('untouched', 'a rival'));
    await meanwhile(drill, command, rival, async (step) => {
      await survive(drill.apply());
      await rollBackIfBegun(drill, step);
      expect(drill.store.get(), step).toContain('a rival');
      expect(drill.store.get(), step).toContain(STALE);
      expect(drill.aws.targetActions.get('promo').endTime, step).toBeNull();
      expect([drill.store.locks(), drill.store.isSound()], step).toEqual([[], true]);
    });
  });

  test('is written once, at whichever step a second run begins', LONG, async () => {
    const drill = await startDrill(kind);
    await meanwhile(drill, 'apply', drill.apply, async (step) => {
      // Through a tool no lock spans the run, so both may send the same Put.
      if (!(kind in TOOL_STORES)) expect(drill.puts(), step).toHaveLength(1);
      expect(drill.store.get(), step).toBe(repaired(drill.store.original));
      await drill.expectRecovery(step);
    });
  });

  test('is written once by two processes at once', async () => {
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
