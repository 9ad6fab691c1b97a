import { describe, expect, test, vi } from 'vitest';
import { statuses } from '../apply/support/site.js';
import { LONG, remember, startDrill, survive } from './support/drill.js';
import { injectAll } from './support/inject.js';
import { TOOL_STORES } from './support/stores.js';

// Every retry is made, without its wait.
vi.mock('node:timers/promises', async (real) => ({ ...(await real()), setTimeout: () => Promise.resolve() }));

const APPLY = ['apply', 'plan.json', '--yes', '--format', 'json'];

/** Calls `attempt` with the place of a fault before each of the tool's calls, and after the one that writes. */
async function forEachCall(drill, command, attempt) {
  drill.write('calls', '');
  const reset = remember(drill);
  await drill[command]();
  const calls = drill.read('calls').trim().split('\n');
  expect(calls.filter((call) => /push|import/.test(call))).toHaveLength(1);
  for (const [index, call] of calls.entries()) {
    for (const when of /push|import/.test(call) ? ['before', 'after'] : ['before']) {
      reset();
      await attempt(`${index + 1} ${when}`, `${when} call ${index + 1}, ${call}`);
    }
  }
}

describe.each(Object.keys(TOOL_STORES))('%s', (kind) => {
  test.each(['apply', 'rollback'])('survives every fault at each step of its %s', LONG, async (command) => {
    await injectAll(await startDrill(kind), command);
  });

  test.each(['apply', 'rollback'])('may fail at each call of its %s', LONG, async (command) => {
    const drill = await startDrill(kind, { offline: true });
    if (command === 'rollback') await drill.apply();
    await forEachCall(drill, command, async (place, step) => {
      vi.stubEnv('FAKE_FAULT', `${place} fail`);
      await survive(drill[command]());
      vi.stubEnv('FAKE_FAULT', undefined);
      await drill[command === 'apply' ? 'expectRecovery' : 'expectUndoable'](step);
    });
  });

  test('may be at any call when we are killed', LONG, async () => {
    const drill = await startDrill(kind, { offline: true });
    await forEachCall(drill, 'apply', async (place, step) => {
      expect((await drill.cli(APPLY, { env: { FAKE_FAULT: `${place} kill` } })).code, step).toBeNull();
      await drill.expectRecovery(step);
    });
  });

  test('may be at any call when we are interrupted', LONG, async () => {
    const drill = await startDrill(kind, { offline: true });
    let turn = 0;
    await forEachCall(drill, 'apply', async (place, step) => {
      const env = { FAKE_FAULT: `${place} ${++turn % 2 ? 'SIGINT' : 'SIGTERM'}` };
      const { json, stderr } = await drill.cli(APPLY, { env });
      expect(stderr, step).toContain('Stopping');
      expect(statuses(json), step).toEqual([expect.stringMatching(/^(applied|refused: aborted)$/)]);
      await drill.expectRecovery(step);
    });
  });
});
