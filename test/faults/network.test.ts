import { describe, expect, test, vi } from 'vitest';
import { emptySite, statuses } from '../apply/support/site.js';
import {
  ecsService,
  groupSchedule,
  NEXT_RUN,
  repaired,
  STALE,
  terraformState,
} from '../apply/support/states.js';
import { LONG, remember, startDrill, survive } from './support/drill.js';
import { S3_STORES } from './support/stores.js';

// Every retry is made, without its wait.
vi.mock('node:timers/promises', () => ({ setTimeout: () => Promise.resolve() }));

const FOR_GOOD = { times: Infinity };

/** Faults that set in at one call and stay. To a read, the last three are much the same as the first. */
const LASTING = {
  'credentials that expire': { fault: 'expired-token', atReads: true },
  'a connection that is lost': { fault: 'drop' },
  'answers that are lost': { fault: 'drop-after' },
  'throttling that does not end': { fault: 'throttle' },
};

/** Calls `attempt` for each request of a clean run, from the same beginning. */
async function forEachCall(drill, command, attempt) {
  const reset = remember(drill);
  reset();
  expect((await drill[command]()).ok).toBe(true);
  const [calls, writes] = [[...drill.aws.calls], drill.aws.writes()];
  expect(writes).not.toEqual([]);
  for (const [index, call] of calls.entries()) {
    reset();
    await attempt(index + 1, `call ${index + 1}, ${call.iamAction}`, writes.includes(call));
  }
}

describe.each(['a local file', ...Object.keys(S3_STORES)])('%s', (kind) => {
  test.each(['drop', 'drop-after', 'throttle', 'server-error'])(
    'rides out a %s of every other request',
    LONG,
    async (fault) => {
      const drill = await startDrill(kind);
      let requests = 0;
      drill.aws.inject({ when: () => ++requests % 2 === 1 }, fault);
      expect(statuses(await drill.apply())).toEqual(['applied']);
      expect([drill.store.get(), drill.store.locks()]).toEqual([repaired(drill.store.original), []]);
      await drill.expectUndoable(fault);
    },
  );

  test('rides out a time-out after each write has landed', LONG, async () => {
    const drill = await startDrill(kind);
    let writes = 0;
    drill.aws.inject(
      { when: ({ operation }) => /^(Put|Delete)/.test(operation) && ++writes % 2 === 1 },
      'hang-after',
    );
    vi.stubEnv('SCHEDFIX_AWS_TIMEOUT_MS', '1000');
    expect(statuses(await drill.apply())).toEqual(['applied']);
    vi.stubEnv('SCHEDFIX_AWS_TIMEOUT_MS', undefined);
    await drill.expectRecovery('time-outs');
  });

  test.each(Object.keys(LASTING))('survives %s at each call', LONG, async (name) => {
    const { fault, atReads } = LASTING[name];
    const drill = await startDrill(kind);
    await forEachCall(drill, 'apply', async (nth, step, isWrite) => {
      if (!isWrite && !atReads) return;
      drill.aws.inject({ nth, ...FOR_GOOD }, fault);
      const { ok, outcomes } = await survive(drill.apply());
      expect(ok, step).toBe(false);
      if (drill.store.locks().length > 0) expect(outcomes[0].notes.join(), step).toMatch(/may still be held/);
      await drill.expectRecovery(step);
    });
  });

  test('survives credentials that expire at each call of a rollback', LONG, async () => {
    const drill = await startDrill(kind);
    await drill.apply();
    await forEachCall(drill, 'rollback', async (nth, step) => {
      drill.aws.inject({ nth, ...FOR_GOOD }, 'expired-token');
      expect((await survive(drill.rollback())).ok, step).toBe(false);
      drill.aws.heal();
      await drill.expectUndoable(step);
    });
  });
});

test.each(Object.keys(LASTING))(
  'a group schedule and a service survive %s at each call',
  LONG,
  async (name) => {
    const { fault } = LASTING[name];
    const site = await emptySite();
    const { groupSchedules, services } = site.aws;
    const percent = () => services.get('api').deploymentConfiguration.minimumHealthyPercent;
    const damage = () => {
      groupSchedules.update('nightly', { stuck: true, startTime: STALE });
      services.update('api', {
        deploymentConfiguration: { minimumHealthyPercent: 100, maximumPercent: 150 },
      });
    };
    site.deploy(terraformState([groupSchedule(), ecsService()]));
    damage();
    await site.plan({ allow: ['stale-start-time', 'ecs-lost-zero-percent'] });

    await forEachCall(site, 'apply', async (nth, step) => {
      damage();
      site.aws.inject({ nth, ...FOR_GOOD }, fault);
      await survive(site.apply());
      site.aws.heal();
      site.aws.calls.length = 0;
      const left = [groupSchedules.get('nightly').startTime === STALE, percent() === 100].filter(Boolean);
      expect((await site.apply()).ok, step).toBe(true);
      expect(site.puts(), step).toHaveLength(left.length);
      expect([groupSchedules.get('nightly').startTime, percent()], step).toEqual([NEXT_RUN, 0]);
    });
  },
);

test('a write that lands, though no attempt is answered, counts as done', async () => {
  const drill = await startDrill('a local file');
  drill.aws.inject('PutScheduledAction', 'drop-after');
  expect(statuses(await drill.apply())).toEqual(['applied']);
});

test('a digest that someone else left stale is not overwritten by applying again', async () => {
  const drill = await startDrill('S3 with a lock table', { offline: true });
  const item = { LockID: 'states/terraform.tfstate-md5', Digest: 'f'.repeat(32) };
  drill.aws.dynamodb.put('locks', item);
  expect(statuses(await drill.apply())).toEqual(['refused: stale-digest']);
  expect(statuses(await drill.apply())).toEqual(['refused: stale-digest']);
  expect(drill.aws.dynamodb.all('locks')).toEqual([item]);
  expect(drill.store.get()).toBe(drill.store.original);
});

test('a run that stored the state but not its digest is listed as interrupted, until it is finished', async () => {
  const drill = await startDrill('S3 with a lock table', { offline: true });
  drill.aws.inject({ operation: 'PutItem', nth: 2, ...FOR_GOOD }, 'deny');
  expect(statuses(await drill.apply())).toEqual(['failed: stale-digest']);
  expect(await drill.runs()).toMatchObject([{ status: 'interrupted' }]);
  drill.aws.heal();
  await drill.apply();
  expect(await drill.runs()).toMatchObject([{ status: 'applied' }]);
  expect(drill.store.isSound()).toBe(true);
});
