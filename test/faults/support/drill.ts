import { readdirSync, rmSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { apply, isComplete, plan as makePlan, SchedfixError } from '../../../src/index.js';
import { emptySite, statuses, type Site } from '../../apply/support/site.js';
import { END, repaired, START, terraformState, withSerial } from '../../apply/support/states.js';
import { stubSyncs } from './disk.js';
import { STORES } from './stores.js';

export type Check = (step: string) => Promise<void>;

/** A drill goes through a whole run once for each of its steps. */
export const LONG = { timeout: 600_000 };

/** Everything that a run can change. */
function worldOf(site: Site) {
  const { s3, dynamodb, targetActions, groupSchedules, services } = site.aws;
  return {
    files: site.files(),
    objects: ['states', 'journals'].flatMap((bucket) =>
      s3.keys(bucket).map((key) => [bucket, key, s3.text(bucket, key)]),
    ),
    items: dynamodb.all('locks'),
    records: [targetActions, groupSchedules, services].map((table) => table.all()),
  };
}

/** Returns the function that puts the folder and the fake AWS back as they are now. */
export function remember(site: Site) {
  const { s3, dynamodb, targetActions, groupSchedules, services } = site.aws;
  const { files, objects, items, records } = worldOf(site);
  const storedAt = objects.map(([bucket, key]) => s3.get(bucket, key).lastModified);
  return () => {
    site.aws.heal();
    site.aws.calls.length = 0;
    for (const name of readdirSync(site.cwd).filter((entry) => /^\.schedfix(-tmp-|$)/.test(entry)))
      rmSync(site.path(name), { recursive: true });
    const now = worldOf(site);
    for (const name of Object.keys(now.files)) rmSync(site.path(name));
    for (const [name, text] of Object.entries(files)) site.write(name, text);
    for (const [bucket, key] of now.objects) s3.delete(bucket, key);
    for (const [index, [bucket, key, text]] of objects.entries())
      s3.put(bucket, key, text).lastModified = storedAt[index];
    for (const { LockID } of now.items) dynamodb.delete('locks', LockID);
    for (const item of items) dynamodb.put('locks', item);
    for (const [at, table] of [targetActions, groupSchedules, services].entries()) {
      table.delete({});
      for (const record of records[at]) table.put(record);
    }
  };
}

/** What differs between two runs that did the same: ids, and times to the millisecond. */
const CHANCE = /[\da-f]{8}(-[\da-f-]{27}|\.jsonl)|:\d\d:\d\d\.\d{3}Z|\bpid\W+\d+|process \d+/g;

/** The world, less what no run reads: temporary files, half a line of a journal, and the fake tool's count of its calls. */
function fingerprint(site: Site): string {
  const world = worldOf(site);
  const files = Object.entries(world.files)
    .filter(([name]) => !/\.schedfix-tmp-|^calls$/.test(name))
    .map(([name, text]) => [
      name,
      name.endsWith('.jsonl') ? text.slice(0, text.lastIndexOf('\n') + 1) : text,
    ]);
  return JSON.stringify({ ...world, files }).replace(CHANCE, '');
}

/** Many steps leave the same world behind, and one recovery from it shows as much as the next. */
function oncePerWorld(site: Site, check: Check): Check {
  const seen = new Set<string>();
  return async (step) => {
    site.aws.heal();
    const key = fingerprint(site);
    if (seen.has(key)) return;
    seen.add(key);
    await check(step);
  };
}

/**
 * After a fault in an apply, both ways on must work: going back, and going on. After one in a rollback, the first.
 * After either, a new run must do no harm.
 */
export function bothWaysOn(
  site: Site,
  { expectFinishable, expectUndoable, expectNewRunSafe }: Record<string, Check>,
) {
  const afterNewRun = async (step: string) => {
    const returnToFault = remember(site);
    await expectNewRunSafe?.(`${step}, then a new run`);
    returnToFault();
  };
  return {
    expectUndoable: oncePerWorld(site, async (step) => {
      await afterNewRun(step);
      await expectUndoable(step);
    }),
    expectRecovery: oncePerWorld(site, async (step) => {
      await afterNewRun(step);
      const returnToFault = remember(site);
      await expectUndoable(step);
      returnToFault();
      await expectFinishable(step);
      await expectUndoable(step);
    }),
  };
}

/** Gives `null` for a call that stops before its first entry. However it fails, the user must be told why. */
export async function survive(call: Promise<{ outcomes; ok: boolean }>) {
  const result = await call.catch((error) => {
    if (!(error instanceof SchedfixError)) throw error;
    return null;
  });
  expect(result && statuses(result).join()).not.toEqual(expect.stringContaining('internal'));
  return result;
}

/** Rolls back, unless the run was stopped before it could change anything. */
export async function rollBackIfBegun(site: Site, step: string) {
  const [latest] = await site.runs();
  if (!latest || latest.status === 'nothing-written') return;
  expect(statuses(await site.rollback()), step).toEqual([expect.stringMatching(/^(already-)?rolled-back$/)]);
}

/**
 * A saved plan for one state in one kind of store: a patch, after a write to AWS.
 * An `offline` plan has the patch alone, which spares a process the loading of the AWS SDK.
 */
export async function startDrill(kind: string, { offline = false, dataDir = undefined } = {}) {
  const site = await emptySite(undefined, dataDir);
  onTestFinished(stubSyncs());
  const store = STORES[kind](site);
  const { original } = store;
  store.put(original);
  site.aws.seedState(JSON.parse(terraformState()));
  site.loseWindow();
  const plan = await site.plan({ targets: [store.target], lockTable: store.lockTable, offline });
  expect(plan.entries.flatMap(({ steps }) => steps.map(({ type }) => type))).toEqual(
    offline ? ['patch-state'] : ['put-action', 'patch-state'],
  );

  const LOST = { startTime: null, endTime: null };
  const view = () => ({
    state: store.get(),
    locks: store.locks(),
    isSound: store.isSound(),
    live: site.aws.targetActions.get('promo'),
  });

  async function expectFinishable(step: string) {
    const isInAws = offline || view().live.endTime !== null;
    site.aws.calls.length = 0;
    expect(statuses(await site.apply()), step).toEqual([expect.stringMatching(/^(already-)?applied$/)]);
    expect(site.puts(), step).toHaveLength(isInAws ? 0 : 1);
    const live = offline ? LOST : { startTime: START, endTime: END };
    expect(view(), step).toMatchObject({ state: repaired(original), locks: [], isSound: true, live });
  }

  async function expectUndoable(step: string) {
    await rollBackIfBegun(site, step);
    expect([original, withSerial(original, 2)], step).toContain(store.get());
    expect(view(), step).toMatchObject({ locks: [], isSound: true, live: LOST });
  }

  /** What CI does after a fault: it plans afresh. Either that repairs the state, or the scan says what to run first. */
  async function expectNewRunSafe(step: string) {
    const options = { cwd: site.cwd, targets: [store.target], lockTable: store.lockTable, offline, dataDir };
    const [earlier] = await site.runs();
    const found = store.get();
    let planned = await makePlan(options);
    if (!isComplete(planned)) {
      expect(planned.states, step).toMatchObject([{ problems: [{ code: 'unfinished-write' }] }]);
      expect([planned.plan.entries, store.get()], step).toEqual([[], found]);
      expect((await site.rollback({ run: earlier.run })).ok, step).toBe(true);
      planned = await makePlan(options);
    }
    expect((await apply(planned.plan, options)).ok, step).toBe(true);
    const anySerial = (text: string) => text.replace(/"serial": \d+/, '');
    expect(anySerial(store.get()), step).toBe(anySerial(repaired(original)));
    expect(view().live, step).toMatchObject(offline ? LOST : { startTime: START, endTime: END });
    // Pulumi reads a checkpoint whatever its checksum says.
    if (store.lockTable) expect(store.isSound(), step).toBe(true);
  }

  return { ...site, store, ...bothWaysOn(site, { expectFinishable, expectUndoable, expectNewRunSafe }) };
}
