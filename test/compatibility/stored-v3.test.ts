// Plan 3, journal 3 and record 1, as a release wrote them for three migrations, a repair and a run that was killed. They are never regenerated.
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { apply, listRuns, migrate, plan, readPlan, rollback, status } from '../../src/index.js';
import { runTool } from '../../src/stores/run-tool.js';
import { emptySite } from '../apply/support/site.js';
import { fakePulumi } from '../faults/support/fake-pulumi.js';
import { fixture } from '../support/files.js';

vi.mock('../../src/stores/run-tool.js', { spy: true });

const stored = (path) => fixture(`stored-v3/${path}`);

function filesIn(dir) {
  return readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .map((path) => [relative(dir, path), readFileSync(path, 'utf8')]);
}

/** Every write changes a state's serial and a stack's magic, and AWS gives a recreated action a new id. */
const VARYING = /(?<="serial": )\d+|(?<="magic": ")\+*|(?<=Action:)[\w-]+(?=:.*\/(lunch|sale)")/g;

function projectIn(dir) {
  return Object.fromEntries(
    filesIn(dir)
      .filter(([name]) => !/^(data\/|plan\.json$)/.test(name))
      .map(([name, text]) => [name, text.replace(VARYING, '')]),
  );
}

/** Puts the stack behind the fake CLI, with a program that reads its recurrence from the configuration. */
function deployStack(site) {
  const [{ inputs }] = JSON.parse(site.read('remote')).deployment.resources;
  const { recurrence: schedule, minSize, maxSize, desiredCapacity } = inputs;
  site.aws.groupSchedules.put({ group: 'web', name: 'nightly', schedule, minSize, maxSize, desiredCapacity });
  const program = {
    get nightly() {
      return { ...inputs, recurrence: parse(site.read('Pulumi.dev.yaml')).config['shop:recurrence'] };
    },
  };
  vi.mocked(runTool).mockImplementation(fakePulumi(site, program).run);
  onTestFinished(() => void vi.mocked(runTool).mockReset());
}

/** A copy of a project and a fake AWS as they stood before or after the run, a minute after it. */
async function open(project, stage, dataDir = 'data') {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2031-01-08T12:01:00Z'), shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const site = { ...(await emptySite()), dataDir };
  cpSync(stored(`${project}/${stage}`), site.cwd, { recursive: true });
  // The scalable target outlives its only action, and is in no state.
  site.aws.targets.put({ resourceId: 'service/c/s' });
  if (project === 'pulumi') deployStack(site);
  else site.aws.seedState(site.path('terraform.tfstate'));
  if (project === 'repair' && stage === 'before') site.loseWindow();
  return site;
}

function actionsIn({ groupSchedules, targetActions, schedules, rules }) {
  return [groupSchedules, targetActions, schedules, rules]
    .flatMap((table) => table.all())
    .map((action) => ({ ...action, arn: null, createdAt: null, modifiedAt: null }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

const changesOf = ({ entries }) =>
  entries.flatMap(({ steps }) => steps.map(({ type, address, changes }) => [type, address, changes]));

async function expectAt(project, stage, { aws, cwd }) {
  expect(projectIn(cwd)).toEqual(projectIn(stored(`${project}/${stage}`)));
  expect(actionsIn(aws)).toEqual(actionsIn((await open(project, stage)).aws));
}

async function expectRollback(project, site) {
  const options = { cwd: site.cwd, dataDir: site.dataDir };
  const [run] = readdirSync(stored(`${project}/after/data/runs`)).filter((name) => /^\d/.test(name));
  expect(await listRuns(options)).toMatchObject([
    { run, status: 'applied', ...(project !== 'repair' && { migration: 'migration.yaml' }) },
  ]);
  expect(await rollback(options)).toMatchObject({ ok: true, run });
  await expectAt(project, 'before', site);
}

describe.each([
  { project: 'terraform', statuses: Array(6).fill('done') },
  { project: 'pulumi', statuses: ['done'] },
  { project: 'via-source', via: 'source', statuses: ['unapplied'] },
])('$project', ({ project, via, statuses }) => {
  test('the plan opens whole, and applies', async () => {
    const site = await open(project, 'before');
    expect(await readPlan(site.path('plan.json'))).toEqual(JSON.parse(site.read('plan.json')));
    expect(await apply('plan.json', { cwd: site.cwd, dataDir: 'data' })).toMatchObject({ ok: true });
    await expectAt(project, 'after', site);
  });

  test('the migration file and the settings still ask for the same changes', async () => {
    const { cwd, read } = await open(project, 'before');
    const { plan } = await migrate({ cwd, steps: 'migration.yaml', writeConfig: true, via });
    expect(changesOf(plan)).toEqual(changesOf(JSON.parse(read('plan.json'))));
  });

  test('the run is listed, and rolls back', async () => {
    await expectRollback(project, await open(project, 'after'));
  });

  test('the record alone tells status what was done, and keeps the migration from running twice', async () => {
    const { cwd, path } = await open(project, 'after');
    rmSync(path('data'), { recursive: true });
    const { migrations } = await status({ cwd, steps: 'migration.yaml' });
    expect(migrations).toMatchObject([{ actions: statuses.map((status) => ({ status })), unchecked: 0 }]);
    const { plan } = await migrate({ cwd, steps: 'migration.yaml', writeConfig: true, via });
    expect(plan).toMatchObject({ entries: [], heldBack: [] });
  });
});

test('the run in a bucket is listed, and rolls back', async () => {
  const site = await open('terraform', 'after', 's3://journals/prod/');
  rmSync(site.path('data'), { recursive: true });
  for (const [key, text] of filesIn(stored('terraform/bucket'))) site.aws.s3.put('journals', key, text);
  await expectRollback('terraform', site);
});

test("a rollback's journal is read, and its run can be applied again", async () => {
  const site = await open('terraform', 'before');
  const options = { cwd: site.cwd, dataDir: 'data' };
  for (const stage of ['after', 'rollback'])
    cpSync(stored(`terraform/${stage}/data`), site.path('data'), { recursive: true });
  expect(await listRuns(options)).toMatchObject([{ status: 'rolled-back' }]);
  expect(await apply('plan.json', options)).toMatchObject({ ok: true });
  await expectAt('terraform', 'after', site);
});

describe('a repair', () => {
  test('the plan opens whole, is the one that the same faults get today, and applies', async () => {
    const site = await open('repair', 'before');
    const [{ cwd }, saved] = [site, JSON.parse(site.read('plan.json'))];
    expect(await readPlan(site.path('plan.json'))).toEqual(saved);
    const fresh = await plan({ cwd, writeConfig: true, allow: ['implicit-zero-size'] });
    expect(changesOf(fresh.plan)).toEqual(changesOf(saved));
    expect(await apply('plan.json', { cwd, dataDir: 'data' })).toMatchObject({ ok: true });
    await expectAt('repair', 'after', site);
  });

  test('the run is listed, and rolls back', async () => {
    await expectRollback('repair', await open('repair', 'after'));
  });
});

describe('a run that was killed before its last write to AWS, with its state locked', () => {
  async function openKilled() {
    const site = await open('terraform', 'after');
    site.aws.schedules.update('report', { startTime: null });
    for (const name of readdirSync(site.cwd)) rmSync(site.path(name), { recursive: true });
    cpSync(stored('terraform/interrupted'), site.cwd, { recursive: true });
    const options = { cwd: site.cwd, dataDir: 'data' };
    const runs = await listRuns(options);
    expect(runs).toMatchObject([{ status: 'interrupted', migration: 'migration.yaml' }]);
    return { site, options, run: runs[0].run };
  }

  test('resumes, and makes only the write that is left', async () => {
    const { site, options, run } = await openKilled();
    expect(await apply(`data/runs/${run}/plan.json`, options)).toMatchObject({ ok: true, run });
    expect(site.puts().map(({ iamAction }) => iamAction)).toEqual(['scheduler:UpdateSchedule']);
    await expectAt('terraform', 'after', site);
  });

  test('rolls back', async () => {
    const { site, options, run } = await openKilled();
    expect(await rollback(options)).toMatchObject({ ok: true, run });
    await expectAt('terraform', 'before', site);
  });
});
