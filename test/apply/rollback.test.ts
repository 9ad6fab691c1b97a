import {
  cpSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  lstatSync,
  chmodSync,
  statSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch } from '../support/files.js';
import { brokenSite, emptySite, STATE, statuses } from './support/site.js';
import {
  CONFIGURATION,
  daysOn,
  END,
  groupSchedule,
  repaired,
  STALE,
  targetAction,
  terraformState,
  withSerial,
} from './support/states.js';

const [REPAIRED, RESTORED] = [repaired(terraformState()), withSerial(terraformState(), 2)];
const liveEnd = (site, name = 'promo') => site.aws.targetActions.get(name).endTime;

async function repair(site, options = {}) {
  await site.plan(options);
  const result = await site.apply(options);
  expect(statuses(result)).toContain('applied');
  return result.run;
}

async function repairedSite(options = {}) {
  const site = await brokenSite();
  return { ...site, run: await repair(site, options) };
}

test('chosen states are rolled back, then the rest, then nothing', async () => {
  const site = await brokenSite();
  site.deploy(terraformState([groupSchedule('weekly')], 'other'), 'other/x.tfstate');
  const run = await repair(site);
  const list = async () => (await site.cli(['rollback', '--list', '--format', 'json'])).json.runs;
  expect(await list()).toMatchObject([{ run, status: 'applied', sources: ['other/x.tfstate', STATE] }]);

  expect((await site.cli(['rollback'])).code).toBe(1);
  expect((await site.cli(['rollback', '--yes', '--state', 'other/*'])).code).toBe(0);
  expect([site.read('other/x.tfstate').includes(STALE), site.read(), liveEnd(site)]).toEqual([
    true,
    REPAIRED,
    END,
  ]);
  expect(await list()).toMatchObject([{ status: 'partly-rolled-back' }]);

  expect(statuses(await site.rollback())).toEqual(['already-rolled-back', 'rolled-back']);
  expect(statuses(await site.rollback())).toEqual(['already-rolled-back', 'already-rolled-back']);
  expect([site.read(), liveEnd(site), site.puts().length]).toEqual([RESTORED, null, 2]);
  expect(await site.runs()).toMatchObject([{ status: 'rolled-back' }]);
});

describe('the run that is undone', () => {
  test('is never an earlier one because the latest wrote nothing', async () => {
    const site = await repairedSite();
    site.deploy(terraformState([groupSchedule('weekly')], 'other'), 'other.tfstate');
    await site.plan();
    site.write('other.tfstate', `${site.read('other.tfstate')}\n`);
    expect(statuses(await site.apply())).toEqual(['refused: state-changed']);

    await expect(site.rollback()).rejects.toThrow(/latest run.*wrote nothing/);
    expect(site.read()).toBe(REPAIRED);
    expect(statuses(await site.rollback({ run: site.run }))).toEqual(['rolled-back']);
  });

  test('is not a finished one whose plan was applied once more', async () => {
    const site = await repairedSite();
    const firstPlan = site.read('plan.json');
    site.deploy(terraformState([groupSchedule('weekly')], 'other'), 'other.tfstate');
    const second = await repair(site);
    site.write('plan.json', firstPlan);
    await site.apply();
    expect((await site.rollback()).run).toBe(second);
  });

  test('must exist, and so must the states that are chosen', async () => {
    const site = await repairedSite();
    await expect(site.rollback({ run: `${site.run}0` })).rejects.toThrow(`Did you mean ${site.run}?`);
    await expect(site.rollback({ sources: ['prod/*'] })).rejects.toMatchObject({ code: 'not-found' });
  });
});

describe('a field that has changed since', () => {
  /** `promo` needs its end in both halves, since only an earlier state has it. */
  async function bothHalves() {
    const site = await emptySite();
    site.deploy(terraformState([targetAction('promo', { end_time: null }), groupSchedule()]));
    site.write('earlier.backup', terraformState().replace('"serial": 7', '"serial": 6'));
    await repair(site, { previous: ['earlier.backup'], allow: ['lost-end-time'] });
    expect([liveEnd(site), site.read().includes(END)]).toEqual([END, true]);
    return site;
  }

  test('in state keeps that resource as it is in AWS too, while the others are undone', async () => {
    const site = await bothHalves();
    site.write(STATE, site.read().replace(END, daysOn(90)));
    expect(statuses(await site.rollback())).toEqual(['failed: state-changed']);
    expect([liveEnd(site), site.read().includes(daysOn(90)), site.read().includes(STALE)]).toEqual([
      END,
      true,
      true,
    ]);
  });

  test('in AWS keeps that resource as it is in state too, until it is changed back', async () => {
    const site = await bothHalves();
    site.aws.targetActions.update('promo', { endTime: daysOn(90) });
    expect(statuses(await site.rollback())).toEqual(['failed: live-changed']);
    expect([liveEnd(site), site.read().includes(END)]).toEqual([daysOn(90), true]);
    site.aws.targetActions.update('promo', { endTime: END });
    expect(statuses(await site.rollback())).toEqual(['rolled-back']);
    expect([liveEnd(site), site.read().includes(END)]).toEqual([null, false]);
  });

  test('is no obstacle if the run did not repair it', async () => {
    const site = await repairedSite();
    site.aws.targetActions.update('promo', { maxSize: 40 });
    await site.rollback();
    expect(site.aws.targetActions.get('promo')).toMatchObject({ endTime: null, maxSize: 40 });
  });
});

test('a state of another lineage is left alone, and so is AWS', async () => {
  const site = await repairedSite();
  const other = repaired(terraformState(undefined, 'other'));
  site.write(STATE, other);
  expect(statuses(await site.rollback())).toEqual(['refused: state-changed']);
  expect([site.read(), liveEnd(site)]).toEqual([other, END]);
});

test('a write that AWS refused is not undone after someone has made it by hand', async () => {
  const site = await brokenSite();
  await site.plan();
  site.aws.inject('PutScheduledAction', 'deny');
  const { run } = await site.apply();
  site.aws.heal();
  site.aws.seedState(JSON.parse(terraformState()));
  await site.rollback({ run });
  expect(liveEnd(site)).toBe(END);
});

describe('AWS is undone', () => {
  test.each(['kept', 'deleted'])('for an entry with no patch, whose state is %s', async (fate) => {
    const site = await repairedSite({ addresses: ['*.promo'] });
    expect([site.read(), liveEnd(site)]).toEqual([terraformState(), END]);
    if (fate === 'deleted') rmSync(site.path(STATE));
    expect(statuses(await site.rollback())).toEqual(['rolled-back']);
    expect([site.files()[STATE], liveEnd(site)]).toEqual([
      fate === 'kept' ? terraformState() : undefined,
      null,
    ]);
  });

  test('when the file of --output has gone', async () => {
    const site = await repairedSite({ output: 'out.tfstate', via: 'aws' });
    rmSync(site.path('out.tfstate'));
    const { outcomes } = await site.rollback();
    expect(outcomes).toMatchObject([
      { status: 'rolled-back', notes: expect.arrayContaining([expect.stringContaining('does not exist')]) },
    ]);
    expect(liveEnd(site)).toBeNull();
  });
});

describe('a data folder', () => {
  test('works after it is moved, from any working folder', async () => {
    const site = await repairedSite();
    const dataDir = join(scratch(), 'kept');
    renameSync(site.path('.schedfix'), dataDir);
    expect(statuses(await site.apply({ dataDir }))).toEqual(['already-applied']);
    expect(statuses(await site.rollback({ cwd: scratch(), dataDir }))).toEqual(['rolled-back']);
    expect(site.read()).toBe(RESTORED);
  });

  test('works in a checkout that has moved without it', async () => {
    const dataDir = scratch();
    const site = await repairedSite({ dataDir });
    const cwd = join(scratch(), 'moved');
    renameSync(site.cwd, cwd);
    await site.rollback({ cwd, dataDir });
    expect(readFileSync(join(cwd, STATE), 'utf8')).toBe(RESTORED);
  });

  test('in a copied checkout undoes the copy alone', async () => {
    const [site, cwd] = [await repairedSite(), scratch()];
    cpSync(site.cwd, cwd, { recursive: true });
    await site.rollback({ cwd });
    expect([readFileSync(join(cwd, STATE), 'utf8'), site.read()]).toEqual([RESTORED, REPAIRED]);
  });

  test('in a copy that lacks the state does not reach back into the original', async () => {
    const [site, cwd] = [await repairedSite(), scratch()];
    cpSync(site.path('.schedfix'), join(cwd, '.schedfix'), { recursive: true });
    expect(statuses(await site.rollback({ cwd }))).toEqual(['refused: not-found']);
    expect([site.read(), liveEnd(site)]).toEqual([REPAIRED, END]);
  });

  test('with a damaged journal refuses that run, by file and line', async () => {
    const site = await repairedSite();
    const journal = site.names().find((name) => name.endsWith('.jsonl'));
    site.write(journal, site.read(journal).replace('"aws-write"', '"aws'));
    expect(await site.runs()).toMatchObject([{ status: 'unreadable' }]);
    await expect(site.rollback()).rejects.toThrow(`${journal} is damaged at line 3`);
    expect(site.read()).toBe(REPAIRED);
  });
});

describe('a configuration edit', () => {
  const EDIT = { offline: true, writeConfig: true };

  test('is undone byte for byte, through a link, keeping the mode and later edits elsewhere', async () => {
    const site = await emptySite();
    site.write('shared.txt', CONFIGURATION);
    chmodSync(site.path('shared.txt'), 0o664);
    symlinkSync('shared.txt', site.path('main.tf'));
    await repair(site, EDIT);
    expect(site.read('shared.txt').match(/= -1\r\n/g)).toHaveLength(4);
    site.write('main.tf', `# Added since\r\n${site.read('main.tf')}`);
    await site.rollback();
    expect(site.read('shared.txt')).toBe(`# Added since\r\n${CONFIGURATION}`);
    expect(lstatSync(site.path('main.tf')).isSymbolicLink()).toBe(true);
    expect(statSync(site.path('main.tf')).mode & 0o777).toBe(0o664);
  });

  test('is refused either way if its block has been renamed', async () => {
    const site = await emptySite();
    const retouch = (from, to) => site.write('main.tf', site.read('main.tf').replace(from, to));
    site.write('main.tf', CONFIGURATION);
    await site.plan(EDIT);
    retouch('"up" {', '"peak" {');
    expect(statuses(await site.apply())).toEqual(['refused: configuration-changed']);
    retouch('"peak" {', '"up" {');
    expect(statuses(await site.apply())).toEqual(['applied']);
    retouch('"up" {', '"peak" {');
    const text = site.read('main.tf');
    expect([statuses(await site.rollback()), site.read('main.tf')]).toEqual([
      ['refused: configuration-changed'],
      text,
    ]);
  });

  test('leaves a copy of its block in a comment alone, also when it is applied twice', async () => {
    const site = await emptySite();
    const comment = `/*\r\n${CONFIGURATION}*/\r\n`;
    site.write('main.tf', CONFIGURATION + comment);
    await repair(site, EDIT);
    const edited = site.read('main.tf');
    expect(edited.endsWith(comment)).toBe(true);
    expect([(await site.apply({ dataDir: scratch() })).ok, site.read('main.tf')]).toEqual([true, edited]);
    await site.rollback();
    expect(site.read('main.tf')).toBe(CONFIGURATION + comment);
  });
});
