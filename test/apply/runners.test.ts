// A data folder in a fake S3, shared by runners that each have a host name and a checkout of their own.
import { cpSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { apply, listRuns, planFileOf, previewApply, rollback, scan } from '../../src/index.js';
import { iamPolicy } from '../../src/library/explain.js';
import { scratch } from '../support/files.js';
import { DATA_DIR, isJournalCall, loseRunners, moveRunners } from './support/runners.js';
import { emptySite, statuses } from './support/site.js';
import { CONFIGURATION, repaired, terraformState } from './support/states.js';

async function fleet(count = 1, dataDir = DATA_DIR) {
  const site = await emptySite();
  const keys = Array.from({ length: count }, (_, index) => `app-${index}.tfstate`);
  for (const key of keys) site.aws.s3.put('states', key, terraformState());
  site.aws.s3.createBucket('journals');
  await site.plan({ targets: ['s3://states/'], lockTable: false, offline: true });
  const states = () => keys.map((key) => site.aws.s3.text('states', key));

  /** Starts an apply, and holds it for good or until `release` just before its first call that `when` picks. */
  async function hold(when, options = {}) {
    let [release, arrive] = [() => {}, () => {}];
    const arrived = new Promise<void>((resolve) => (arrive = resolve));
    site.aws.before({ when, nth: 1 }, () => new Promise<void>((resolve) => ((release = resolve), arrive())));
    const result = site.apply({ dataDir, ...options });
    await arrived;
    return () => (release(), result);
  }
  return {
    ...site,
    states,
    hold,
    options: { cwd: site.cwd, dataDir },
    elsewhere: { cwd: scratch(), dataDir },
  };
}

const announces = ({ operation, input }) => operation === 'PutObject' && /"state-write"/.test(input.Body);
const isBackup = ({ input }) => input.Key?.endsWith('.backup');

test('a run is listed, finished and undone from an empty folder, by the commands that are printed', async () => {
  const site = await fleet(2);
  const { stdout } = await site.cli(['apply', 'plan.json', '--limit', '1', '--yes', '--data-dir', DATA_DIR]);
  expect(site.names()).toEqual(['plan.json']);
  const [resume, undo] = stdout.match(/(?<=schedfix )(apply|rollback) .*/g).map((line) => line.split(' '));
  const [{ run }] = await listRuns(site.elsewhere);
  expect(resume[1]).toBe(`s3://journals/prod/runs/${run}/plan.json`);

  const { cwd } = site.elsewhere;
  expect(await site.cli([...resume, '--yes'], { cwd })).toMatchObject({ code: 0 });
  expect(site.states()).toEqual([repaired(terraformState()), repaired(terraformState())]);
  expect(await site.cli([...undo, '--yes'], { cwd })).toMatchObject({ code: 0 });
  expect(await listRuns(site.elsewhere)).toMatchObject([{ run, status: 'rolled-back' }]);
});

test('a 409 on each put to the data folder is no takeover', async () => {
  const site = await fleet();
  let puts = 0;
  site.aws.inject(
    { operation: 'PutObject', when: (call) => isJournalCall(call) && ++puts % 2 === 1 },
    'conflict',
  );
  expect(statuses(await site.apply(site.options))).toEqual(['applied']);
  expect(await listRuns(site.options)).toMatchObject([{ status: 'applied' }]);
});

test('a data folder in a directory bucket is refused before any write', async () => {
  const site = await fleet();
  await expect(site.apply({ dataDir: 's3://journals--use1-az4--x-s3/' })).rejects.toMatchObject({
    code: 'usage',
    message: expect.stringContaining('directory bucket'),
  });
  expect(site.aws.writes()).toEqual([]);
});

test('the backup and the record are in the bucket, under its own encryption, before the state is written', async () => {
  const site = await fleet();
  await site.apply(site.options);
  const puts = site.aws.writes().filter(({ operation }) => operation === 'PutObject');
  const before = puts.slice(
    0,
    puts.findIndex(({ input }) => input.Key === 'app-0.tfstate'),
  );
  expect(before.find(isBackup).input.Body.toString()).toBe(terraformState());
  expect(before.some(announces)).toBe(true);
  expect(JSON.stringify(puts.filter(isJournalCall).map(({ input }) => input.headers))).not.toMatch(
    /encryption/,
  );

  const allowed = iamPolicy('repair').Statement.filter(({ Sid }) => /DataFolder/.test(Sid));
  const used = new Set(site.aws.calls.filter(isJournalCall).map(({ iamAction }) => iamAction));
  // S3 asks for the last one when a put carries an ACL.
  expect([...used, 's3:PutObjectAcl'].sort()).toEqual(allowed.flatMap(({ Action }) => Action).sort());
});

test('writing takes at most a request for each record, and reading a few whatever their number', async () => {
  const site = await fleet(40);
  let states = 0;
  const finish = await site.hold((call) => isBackup(call) && ++states === 40, { concurrency: 1 });
  const cost = async () => {
    const before = site.aws.calls.length;
    expect((await listRuns(site.options))[0].sources.length).toBeGreaterThan(38);
    return site.aws.calls.length - before;
  };
  expect(await cost()).toBeLessThan(13);
  await finish();
  // The fourth reads the run's plan, for the name of its migration.
  expect(await cost()).toBe(4);
  // Four records and a backup for each state.
  expect(site.aws.writes().filter(isJournalCall).length).toBeLessThan(40 * 5 + 8);
});

describe('two runners', () => {
  test('that start together do not both take the run', async () => {
    const site = await fleet();
    const isClaim = ({ input }) => input.IfNoneMatch && input.Key.endsWith('.jsonl');
    const slow = await site.hold(isClaim);
    const quick = await site.hold(isBackup);
    await expect(slow()).rejects.toMatchObject({ code: 'state-locked' });
    expect(statuses(await quick())).toEqual(['applied']);
  });

  test.each(['apply', 'rollback'])(
    'one that is alive on another machine keeps its run from %s',
    async (command) => {
      const site = await fleet();
      vi.stubEnv('SCHEDFIX_CLAIM_SECONDS', '4');
      const finish = await site.hold(isBackup);
      moveRunners(site);
      await expect(site[command](site.options)).rejects.toThrow(/on another-.* is applying the run/);
      expect(statuses(await finish())).toEqual(['applied']);
    },
  );

  test('work side by side on different shards, and on no others', async () => {
    const site = await fleet(6);
    const on = (index, count = 2) => ({ ...site.options, shard: { index, count } });
    const finish = await site.hold(isBackup, on(1));
    for (const options of [on(1), on(2, 3), site.options])
      await expect(site.apply(options)).rejects.toThrow(/shard 1\/2 of the run/);
    expect([(await site.apply(on(2))).ok, (await finish()).ok]).toEqual([true, true]);
    expect(site.states()).toEqual(Array(6).fill(repaired(terraformState())));
  });

  test('one that fell silent is taken over and writes nothing more, and its lock is not forced', async () => {
    const site = await fleet(2);
    const wake = await site.hold(isBackup, { concurrency: 1 });
    loseRunners(site);
    const [{ run, status }] = await listRuns(site.elsewhere);
    expect(status).toBe('interrupted');
    const resume = () => apply(planFileOf(run, site.elsewhere), site.elsewhere);
    const resumed = await resume();
    expect(statuses(resumed)).toEqual(['refused: state-locked', 'applied']);
    expect(resumed.outcomes[0].error.message).toMatch(/terraform force-unlock/);
    expect(statuses(await resume())[0]).toBe('refused: state-locked');

    expect((await wake()).outcomes[0]).toMatchObject({
      status: 'refused',
      error: { message: expect.stringMatching(/taken over/) },
    });
    expect(site.states()[0]).toBe(terraformState());
    expect(statuses(await resume())).toEqual(['applied', 'already-applied']);
  });

  test("with one host name do not take each other's process for dead", async () => {
    const site = await fleet();
    const wake = await site.hold(isBackup);
    loseRunners(site, (header) =>
      header.replace(/"pid":\d+/, '"pid":1073741824').replace(/"machine":[^,]+/, '"machine":"other"'),
    );
    expect(statuses(await site.apply(site.options))).toEqual(['refused: state-locked']);
    await wake();
  });
});

test("a lost checkout's edits are made again outside the limit, and undone wherever they are", async () => {
  const site = await emptySite();
  site.aws.s3.createBucket('journals');
  for (const root of ['a', 'b']) site.write(`${root}/main.tf`, CONFIGURATION);
  await site.plan({ offline: true, writeConfig: true });
  const checkout = () => {
    const cwd = scratch();
    cpSync(site.cwd, cwd, { recursive: true });
    return { cwd, dataDir: DATA_DIR, limit: 1 };
  };
  const [first, second] = [checkout(), checkout()];
  expect(statuses(await apply('plan.json', first))).toEqual(['applied', 'deferred']);
  expect((await previewApply('plan.json', second)).pendingSources).toEqual(['a/main.tf', 'b/main.tf']);
  expect(statuses(await apply('plan.json', second))).toEqual(['applied', 'applied']);
  expect(statuses(await apply('plan.json', second))).toEqual(['already-applied', 'already-applied']);

  const unmerged = await site.rollback({ dataDir: DATA_DIR });
  expect(unmerged.outcomes[0].notes).toEqual([expect.stringMatching(/roll back again there/)]);
  cpSync(second.cwd, site.cwd, { recursive: true });
  expect(statuses(await site.rollback({ dataDir: DATA_DIR }))).toEqual(['rolled-back', 'rolled-back']);
  expect([site.read('a/main.tf'), site.read('b/main.tf')]).toEqual([CONFIGURATION, CONFIGURATION]);
});

test.each(['s3://states/data/', 's3://states/data', 's3://states'])(
  '%s is not searched for states',
  async (dataDir) => {
    const site = await fleet(1, dataDir);
    await site.apply(site.options);
    const [{ run }] = await listRuns(site.options);
    site.aws.s3.put(
      'states',
      planFileOf(run, { dataDir }).replace(/^s3:..states.|plan.json$/g, '') + 'copy.tfstate',
      terraformState(),
    );
    const { states } = await scan({ cwd: site.cwd, targets: ['s3://states/'], offline: true });
    expect(states.map(({ source }) => source)).toEqual(['s3://states/app-0.tfstate']);
  },
);

test.each([
  ['gs://journals/prod/', 'usage', /neither a folder nor s3:/],
  ['s3:/journals/prod/', 'usage', /neither a folder nor s3:/],
  ['s3://', 'usage', /names no bucket/],
  ['s3://misspelt/prod/', 'not-found', /data folder .* The bucket misspelt does not exist/],
])('--data-dir %s stops the run before any write', async (dataDir, code, message) => {
  const site = await fleet();
  await expect(site.apply({ dataDir })).rejects.toMatchObject({
    code,
    message: expect.stringMatching(message),
  });
  expect([site.states(), site.names()]).toEqual([[terraformState()], ['plan.json']]);
});

test("a run's plan in S3 is not applied with another data folder", async () => {
  const site = await fleet();
  const { run } = await site.apply(site.options);
  await expect(apply(planFileOf(run, site.options), { cwd: site.cwd })).rejects.toThrow(
    `Pass --data-dir ${DATA_DIR}`,
  );
});

test('a bucket that cannot be read is said to be so, and is not taken for an empty or a damaged one', async () => {
  const site = await fleet();
  await site.apply(site.options);
  site.aws.inject({ operation: 'GetObject', when: isJournalCall }, 'deny');
  await expect(listRuns(site.options)).rejects.toMatchObject({ code: 'access-denied' });
  await expect(rollback(site.options)).rejects.toMatchObject({ code: 'access-denied' });
  const { notices } = await scan({ ...site.options, targets: ['s3://states/'], offline: true });
  expect(JSON.stringify(notices)).toMatch(/data folder was not checked/);
});
