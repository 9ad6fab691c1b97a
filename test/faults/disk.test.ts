import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test, vi } from 'vitest';
import { emptySite, statuses } from '../apply/support/site.js';
import { CONFIGURATION, repaired, withSerial } from '../apply/support/states.js';
import { ROOT } from '../support/files.js';
import { bothWaysOn, LONG, rollBackIfBegun, startDrill } from './support/drill.js';
import { diskSteps, forEachStep, injectAll, LOCAL_FAULTS } from './support/inject.js';
import { DISK_STORES } from './support/stores.js';

// Every retry is made, without its wait.
vi.mock('node:timers/promises', async (real) => ({ ...(await real()), setTimeout: () => Promise.resolve() }));

const PRELOAD = `--import ${pathToFileURL(join(ROOT, 'test/faults/support/kill-at.js'))}`;
const COMMANDS = { apply: ['apply', 'plan.json', '--yes'], rollback: ['rollback', '--yes'] };

/** A real SIGKILL, when half of a write's data is on disk. At least one kill must leave what `isTorn` looks for. */
async function tearEachWrite(site, command, check, isTorn) {
  let torn = 0;
  await forEachStep(site, command, diskSteps, async ({ name, tear }, nth) => {
    if (!tear) return;
    const env = { NODE_OPTIONS: PRELOAD, KILL_AT: String(nth) };
    expect(await site.cli(COMMANDS[command], { env }), `step ${nth}`).toMatchObject({ code: null });
    if (isTorn()) torn++;
    await check(`killed in step ${nth}, ${name}`);
  });
  expect(torn, 'kills that tore a file').toBeGreaterThan(0);
}

/** Whether the state is part old and part new beyond its first byte. Only a whole state may parse. */
function isStateTorn({ store: { original, get } }) {
  const whole = [original, repaired(original), withSerial(original, 2)];
  if (!whole.includes(get())) expect(() => JSON.parse(get())).toThrow(SyntaxError);
  return whole.every((text) => text.slice(1) !== get().slice(1));
}

function tearEachCopy(site, command, check) {
  const isHalfCopy = ([name, text]) =>
    name.startsWith('.schedfix-tmp-') &&
    text.length > 100 &&
    text.length < site.read('main.tf').length * 0.75;
  return tearEachWrite(site, command, check, () => Object.entries(site.files()).some(isHalfCopy));
}

describe.each(Object.keys(DISK_STORES))('%s', (kind) => {
  test.each(['apply', 'rollback'])('survives every fault at each step of its %s', LONG, async (command) => {
    await injectAll(await startDrill(kind), command);
  });

  test('survives a kill in the middle of each write of an apply', LONG, async () => {
    const drill = await startDrill(kind, { offline: true });
    await tearEachWrite(drill, 'apply', drill.expectRecovery, () => isStateTorn(drill));
  });

  // Here the file grows, where an apply shrinks it.
  test('survives a kill in the middle of each write of a rollback', LONG, async () => {
    const drill = await startDrill(kind, { offline: true });
    await drill.apply();
    await tearEachWrite(drill, 'rollback', drill.expectUndoable, () => isStateTorn(drill));
  });
});

describe.each(Object.entries({ ...LOCAL_FAULTS, 'a torn write': tearEachCopy }))(
  'a configuration edit survives %s at each step',
  (_, inject) => {
    async function startEdit() {
      const site = await emptySite();
      site.write('main.tf', CONFIGURATION);
      const [{ steps }] = (await site.plan({ offline: true, writeConfig: true })).entries;
      const edited = steps.reduce((text, { before, after }) => text.replace(before, after), CONFIGURATION);
      const checks = bothWaysOn(site, {
        async expectNewRunSafe(step) {
          await site.plan({ offline: true, writeConfig: true });
          expect([(await site.apply()).ok, site.read('main.tf')], step).toEqual([true, edited]);
        },
        async expectUndoable(step) {
          expect([CONFIGURATION, edited], step).toContain(site.read('main.tf'));
          await rollBackIfBegun(site, step);
          expect(site.read('main.tf'), step).toBe(CONFIGURATION);
        },
        async expectFinishable(step) {
          expect(statuses(await site.apply()), step).toEqual([expect.stringMatching(/applied$/)]);
          expect(site.read('main.tf'), step).toBe(edited);
        },
      });
      return { ...site, ...checks };
    }

    test('of an apply', LONG, async () => {
      const site = await startEdit();
      await inject(site, 'apply', site.expectRecovery);
    });

    test('of a rollback', LONG, async () => {
      const site = await startEdit();
      await site.apply();
      await inject(site, 'rollback', site.expectUndoable);
    });
  },
);

test('a data folder below a file stops the run before any write', async () => {
  const drill = await startDrill('a local file');
  await expect(drill.apply({ dataDir: 'plan.json/data' })).rejects.toMatchObject({
    code: 'io-error',
    message: expect.stringContaining('could not be written: part of its path is no folder'),
  });
  expect([drill.puts(), drill.store.get()]).toEqual([[], drill.store.original]);
});
