import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { byPlace } from '../../src/apply/pacing.js';
import { openRun } from '../../src/apply/run.js';
import { openEnvironment } from '../../src/environment/open.js';
import { apply, migrate } from '../../src/index.js';
import { DataFolder } from '../../src/journal/data-folder.js';
import { groupSchedule, writeState } from '../support/states.js';
import { emptySite } from './support/site.js';

/** Migrates a state for each group, then rolls back. Gives the most writes that were ever waiting for AWS in each. */
async function mostAtOnce(expected: number, { states = 12, accounts = 2, padding = 0, ...limits }) {
  const site = await emptySite();
  for (let index = 0; index < states; index++) {
    const [name, account] = [`${index}.tfstate`, String(100_000_000_000 + (index % accounts))];
    site.aws.seedState(writeState(site.cwd, name, [groupSchedule('up', `web-${index}`, {}, { account })]));
    site.write(name, site.read(name) + ' '.repeat(padding));
  }
  const options = { cwd: site.cwd, roleName: 'scaling' };
  const { plan } = await migrate({
    steps: [{ set: { endTime: '2098-01-01T00:00:00Z' } }],
    ...options,
    targets: ['.'],
    allow: ['unedited-source'],
  });

  let [waiting, most] = [0, 0];
  site.aws.before('PutScheduledUpdateGroupAction', async () => {
    most = Math.max(most, ++waiting);
    await vi.waitUntil(() => most >= expected, { timeout: 20_000 });
    await sleep(200);
    waiting--;
  });
  expect((await apply(plan, { ...options, ...limits })).ok).toBe(true);
  const applying = most;
  most = 0;
  expect((await site.rollback({ ...options, ...limits })).ok).toBe(true);
  return [applying, most];
}

test.each([
  [12, {}],
  [8, { accounts: 1 }],
  [8, { padding: 2 ** 21 }],
  [8, { maxFailures: 3 }],
  [3, { concurrency: 3 }],
])('%i states are written at a time with %j', async (expected, options) => {
  expect(await mostAtOnce(expected, options)).toEqual([expected, expected]);
});

/** The units that have begun while none has ended. All must end afterwards. */
async function begunAtFirst(units: string[][]) {
  const [pace, begun] = [byPlace(8), [] as string[][]];
  const held = sleep(0);
  const all = units.map((places) =>
    pace(places, async (makeRoom) => {
      begun.push(places);
      makeRoom();
      await held;
    }),
  );
  const atFirst = await held.then(() => [...begun]);
  await Promise.all(all);
  expect(begun).toHaveLength(units.length);
  return atFirst;
}

test('no more than 32 units are under way, however many accounts there are', async () => {
  expect(await begunAtFirst(Array.from({ length: 50 }, (_, index) => [String(index)]))).toHaveLength(32);
});

test('a busy account holds up no other', async () => {
  expect(await begunAtFirst([...Array(40).fill(['a']), ['b']])).toEqual([...Array(8).fill(['a']), ['b']]);
});

test('a unit counts in each of its accounts', async () => {
  expect(await begunAtFirst([...Array(8).fill(['b']), ...Array(8).fill(['a', 'b'])])).toHaveLength(8);
});

test('units that write to no account go 8 at a time', async () => {
  expect(await begunAtFirst(Array(20).fill([]))).toHaveLength(8);
});

test('different files are edited at once, and neither one file twice nor any during a proof', async () => {
  const options = { cwd: (await emptySite()).cwd };
  const [folder, env] = [await DataFolder.open(options), await openEnvironment(options)];
  const run = await openRun('run', { command: 'apply', shard: null }, folder, env, options);
  const [underWay, seen] = [new Set<string>(), [] as string[]];
  const work = (name: string) => async () => {
    seen.push([...underWay.add(name)].join());
    await sleep(10);
    underWay.delete(name);
  };
  await Promise.all([run.edit('a', work('a')), run.edit('a', work('a again'))]);
  await Promise.all([
    run.edit('a', work('a')),
    run.edit('b', work('b')),
    run.betweenEdits(work('proof')),
    run.edit('c', work('c')),
  ]);
  await run.journal.close();
  expect(seen).toEqual(['a', 'a again', 'a', 'a,b', 'proof', 'c']);
});
