// The drills over a data folder in a fake S3. Each record is a request there, so each is a step.
import { describe, expect, test, vi } from 'vitest';
import { DATA_DIR, loseRunners } from '../apply/support/runners.js';
import { repaired } from '../apply/support/states.js';
import { LONG, remember, startDrill, survive } from './support/drill.js';
import { injectAll, LOCAL_FAULTS, meanwhile, NETWORK_FAULTS } from './support/inject.js';

// Every retry is made, without its wait.
vi.mock('node:timers/promises', async (real) => ({ ...(await real()), setTimeout: () => Promise.resolve() }));

async function startInBucket() {
  const drill = await startDrill('S3 with a lock table', { dataDir: DATA_DIR });
  drill.aws.s3.createBucket('journals');
  return drill;
}

/** A kill, seen from another machine. Its locks stay until someone frees them, as the error says to. */
function loseRunner(drill, command, check) {
  const { s3, dynamodb } = drill.aws;
  return LOCAL_FAULTS['a kill'](drill, command, async (step) => {
    loseRunners(drill);
    const locks = drill.store.locks();
    if (locks.length > 0) {
      const returnToKill = remember(drill);
      expect((await drill.runs())[0].status, step).toBe('interrupted');
      expect((await drill[command]()).outcomes[0].error?.code, step).toBe('state-locked');
      expect(drill.store.locks(), step).toEqual(locks);
      returnToKill();
      s3.delete('states', 'terraform.tfstate.tflock');
      dynamodb.delete('locks', 'states/terraform.tfstate');
    }
    await check(step);
  });
}

describe.each(['apply', 'rollback'] as const)('%s', (command) => {
  test.each([
    ['the loss of its runner', loseRunner],
    ['answers that are lost', NETWORK_FAULTS['answers that are lost']],
    ...(command === 'apply' ? [['a signal', LOCAL_FAULTS['a signal']]] : []),
  ])('survives %s at each step', LONG, async (name, inject) => {
    await injectAll(await startInBucket(), command, { [name]: inject });
  });
});

test('a runner that stalls at any step, and is taken over, adds no write when it wakes', LONG, async () => {
  const drill = await startInBucket();
  const takeOver = () => {
    loseRunners(drill);
    return survive(drill.apply());
  };
  await meanwhile(drill, 'apply', takeOver, async (step) => {
    expect((await drill.apply()).ok, step).toBe(true);
    expect([drill.puts().length, drill.store.get()], step).toEqual([1, repaired(drill.store.original)]);
    await drill.expectUndoable(step);
  });
});

test.each(['drop', 'drop-after', 'throttle'])(
  'a run rides out a %s of every other request',
  LONG,
  async (fault) => {
    const drill = await startInBucket();
    let requests = 0;
    drill.aws.inject({ when: () => ++requests % 2 === 1 }, fault);
    expect((await drill.apply()).ok).toBe(true);
    await drill.expectRecovery(fault);
  },
);
