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
import { LONG, startDrill } from './support/drill.js';
import { ALL_FAULTS, injectAll, NETWORK_FAULTS, USUAL_FAULTS } from './support/inject.js';
import { S3_STORES } from './support/stores.js';

// Every retry is made, without its wait.
vi.mock('node:timers/promises', async (real) => ({ ...(await real()), setTimeout: () => Promise.resolve() }));

describe.each(Object.keys(S3_STORES))('%s', (kind) => {
  test.each(['apply', 'rollback'])('survives every fault at each step of its %s', LONG, async (command) => {
    // This store's runs reach every transport: S3, DynamoDB and a scaling API.
    const faults = kind === 'S3 with a lock table' ? ALL_FAULTS : USUAL_FAULTS;
    await injectAll(await startDrill(kind), command, faults);
  });
});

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
});

test.each(Object.entries(NETWORK_FAULTS))(
  'a group schedule and a service survive %s at each call',
  LONG,
  async (_, inject) => {
    const site = await emptySite();
    const { groupSchedules, services } = site.aws;
    const percent = () => services.get('api').deploymentConfiguration.minimumHealthyPercent;
    site.deploy(terraformState([groupSchedule(), ecsService()]));
    groupSchedules.update('nightly', { stuck: true, startTime: STALE });
    services.update('api', { deploymentConfiguration: { minimumHealthyPercent: 100, maximumPercent: 150 } });
    await site.plan({ allow: ['stale-start-time', 'ecs-lost-zero-percent'] });

    await inject(site, 'apply', async (step) => {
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

describe('a digest that someone else left stale', () => {
  const item = { LockID: 'states/terraform.tfstate-md5', Digest: 'f'.repeat(32) };

  test.each(['apply', 'rollback'])('stops each %s before it writes to AWS or the state', async (command) => {
    const drill = await startDrill('S3 with a lock table');
    if (command === 'rollback') await drill.apply();
    const state = drill.store.get();
    drill.aws.dynamodb.put('locks', item);
    drill.aws.calls.length = 0;
    expect(statuses(await drill[command]())).toEqual(['refused: stale-digest']);
    expect(statuses(await drill[command]())).toEqual(['refused: stale-digest']);
    expect([drill.puts(), drill.store.get(), drill.aws.dynamodb.all('locks')]).toEqual([[], state, [item]]);
  });
});

test('a lock whose put lands after its run has given up is reclaimed', async () => {
  const drill = await startDrill('S3 without a lock table');
  drill.aws.inject('PutObject', 'deny');
  await drill.apply();
  drill.aws.heal();
  const [, ID] = /"type":"unlock".*"id":"(.+)"/.exec(Object.values(drill.files()).join());
  drill.aws.s3.put('states', 'terraform.tfstate.tflock', JSON.stringify({ ID }));
  expect([statuses(await drill.apply()), drill.store.locks()]).toEqual([['applied'], []]);
});

test('a run that stored the state but not its digest is listed as interrupted, until it is finished', async () => {
  const drill = await startDrill('S3 with a lock table', { offline: true });
  drill.aws.inject({ operation: 'PutItem', nth: 2, times: Infinity }, 'deny');
  expect(statuses(await drill.apply())).toEqual(['failed: stale-digest']);
  expect(await drill.runs()).toMatchObject([{ status: 'interrupted' }]);
  drill.aws.heal();
  await drill.apply();
  expect(await drill.runs()).toMatchObject([{ status: 'applied' }]);
  expect(drill.store.isSound()).toBe(true);
});
