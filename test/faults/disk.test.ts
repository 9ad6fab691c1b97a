import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { emptySite, statuses } from '../apply/support/site.js';
import { CONFIGURATION } from '../apply/support/states.js';
import { ROOT } from '../support/files.js';
import { watchDisk } from './support/disk.js';
import { LONG, remember, rollBackIfBegun, startDrill, survive } from './support/drill.js';
import { DISK_STORES, STORES } from './support/stores.js';

const PRELOAD = `--import ${pathToFileURL(join(ROOT, 'test/faults/support/kill-at.js'))}`;
const COMMANDS = { apply: ['apply', 'plan.json', '--yes'], rollback: ['rollback', '--yes'] };

async function watching(onStep, work) {
  const stop = watchDisk(onStep);
  return work().finally(stop);
}

/** Calls `attempt` for each disk step of a clean run, from the same beginning. */
async function forEachStep(site, command, attempt) {
  const reset = remember(site);
  const steps = [];
  expect((await watching((step) => steps.push(step), site[command])).ok).toBe(true);
  expect(steps.length).toBeGreaterThan(15);
  for (const [index, step] of steps.entries()) await attempt({ ...step, nth: index + 1, reset });
}

function killAtEachStep(site, command, check) {
  return forEachStep(site, command, async ({ name, tear, nth, reset }) => {
    // A kill before a sync leaves what a kill after it does.
    if (name.endsWith('sync')) return;
    for (const torn of tear ? ['', 'torn'] : ['']) {
      reset();
      const env = { NODE_OPTIONS: PRELOAD, KILL_AT: String(nth), KILL_TORN: torn };
      expect(await site.cli(COMMANDS[command], { env }), `step ${nth}`).toMatchObject({ code: null });
      await check(`killed at step ${nth}, ${name} ${torn}`);
    }
  });
}

/** The disk takes half of that step's data, and from then on nothing. It can still delete. */
function fillAtEachStep(site, command, check, { dataOnly = false } = {}) {
  return forEachStep(site, command, async ({ name, tear, nth, reset }) => {
    if (dataOnly && !tear) return;
    reset();
    let seen = 0;
    const fill = async (step) => {
      if (++seen < nth || (seen > nth && ['rm', 'truncate'].includes(step.name))) return;
      if (seen === nth) await step.tear?.();
      throw Object.assign(new Error('ENOSPC: no space left on device'), {
        code: 'ENOSPC',
        syscall: step.name,
      });
    };
    await watching(fill, () => survive(site[command]()));
    await check(`full at step ${nth}, ${name}`);
  });
}

describe.each(Object.keys(DISK_STORES))('%s', (kind) => {
  test('survives a kill at each step of an apply', LONG, async () => {
    const drill = await startDrill(kind, { offline: true });
    await killAtEachStep(drill, 'apply', drill.expectRecovery);
  });

  // Here the file grows, where an apply shrinks it.
  test('survives a kill at each step of a rollback', LONG, async () => {
    const drill = await startDrill(kind, { offline: true });
    await drill.apply();
    await killAtEachStep(drill, 'rollback', drill.expectUndoable);
  });

  test('survives a full disk at each step of a rollback', LONG, async () => {
    const drill = await startDrill(kind);
    await drill.apply();
    await fillAtEachStep(drill, 'rollback', drill.expectUndoable);
  });
});

test.each(Object.keys(STORES))('%s survives a full disk at each step of an apply', LONG, async (kind) => {
  const drill = await startDrill(kind);
  // A remote store has only the data folder on disk, whose other steps the local stores cover.
  await fillAtEachStep(drill, 'apply', drill.expectRecovery, { dataOnly: !(kind in DISK_STORES) });
});

test.each([
  ['a kill', killAtEachStep],
  ['a full disk', fillAtEachStep],
])('a configuration edit survives %s at each step', LONG, async (_, inject) => {
  const site = await emptySite();
  site.write('main.tf', CONFIGURATION);
  const [{ steps }] = (await site.plan({ offline: true, writeConfig: true })).entries;
  const edited = steps.reduce((text, { before, after }) => text.replace(before, after), CONFIGURATION);

  await inject(site, 'apply', async (step) => {
    expect([CONFIGURATION, edited], step).toContain(site.read('main.tf'));
    const returnToFault = remember(site);
    await rollBackIfBegun(site, step);
    expect(site.read('main.tf'), step).toBe(CONFIGURATION);
    returnToFault();
    expect(statuses(await site.apply()), step).toEqual([expect.stringMatching(/applied$/)]);
    expect(site.read('main.tf'), step).toBe(edited);
    await site.rollback();
    expect(site.read('main.tf'), step).toBe(CONFIGURATION);
  });
});
