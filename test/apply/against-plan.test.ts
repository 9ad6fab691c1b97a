import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { apply, plan, scan } from '../../src/index.js';
import { escapeGlob, matchesGlob } from '../../src/model/glob.js';
import { CLI } from '../support/cli.js';
import { brokenSite, emptySite, STATE, statuses } from './support/site.js';
import { CONFIGURATION, END, groupSchedule, targetAction, terraformState } from './support/states.js';

test('a plan made for a shard is applied and undone whole under the same shard', async () => {
  const site = await emptySite();
  const files = ['a', 'b', 'c', 'd', 'e', 'f'].map((dir) => `${dir}/main.tf`);
  for (const file of files) site.write(file, CONFIGURATION);
  const edited = () => files.filter((file) => site.read(file) !== CONFIGURATION);
  const runs = [];
  for (const index of [1, 2]) {
    const options = { cwd: site.cwd, offline: true, writeConfig: true, shard: { index, count: 2 } };
    runs.push({ ...options, run: (await apply((await plan(options)).plan, options)).run });
  }
  expect(edited()).toEqual(files);
  for (const options of runs) await site.rollback(options);
  expect(edited()).toEqual([]);
});

describe('a rollback names the values that its run found in place', () => {
  test('in AWS', async () => {
    const site = await emptySite();
    site.deploy(terraformState([targetAction()]));
    site.loseWindow();
    await site.plan();
    await site.apply();
    rmSync(site.path('.schedfix'), { recursive: true });
    await site.apply();
    expect((await site.rollback()).outcomes[0].notes).toContain(
      `The endTime of aws_appautoscaling_scheduled_action.promo was ${END} in AWS already, so it was not undone. The plan had found unset.`,
    );
  });

  test('in configuration, and none that it wrote', async () => {
    const site = await emptySite();
    site.write('main.tf', CONFIGURATION);
    const [{ steps }] = (await site.plan({ offline: true, writeConfig: true })).entries;
    site.write('main.tf', CONFIGURATION.replace(steps[0].before, steps[0].after));
    await site.apply();
    const note = expect.stringContaining(`of ${steps[0].address} was`);
    expect((await site.rollback()).outcomes[0].notes).toEqual([note, note]);
  });
});

describe('the lock table', () => {
  const target = `s3://states/${STATE}`;
  async function inBucket() {
    const site = await emptySite();
    site.aws.s3.put('states', STATE, terraformState());
    site.aws.dynamodb.put('locks', { LockID: 'another state' });
    const hasDigest = () => site.aws.dynamodb.find('locks', `states/${STATE}-md5`) !== undefined;
    return { ...site, hasDigest };
  }

  test.each(['mistyped', false])("of apply overrides a plan's %s", async (lockTable) => {
    const site = await inBucket();
    await site.plan({ targets: [target], offline: true, lockTable });
    expect([statuses(await site.apply({ lockTable: 'locks' })), site.hasDigest()]).toEqual([
      ['applied'],
      true,
    ]);
  });

  test("that a plan was made with still yields to a target's own", async () => {
    const site = await inBucket();
    const options = { targets: [{ target, lockTable: 'locks' }], offline: true, lockTable: false };
    await site.plan(options);
    expect([statuses(await site.apply(options)), site.hasDigest()]).toEqual([['applied'], true]);
  });
});

describe('AWS is not written when the rest of an entry cannot be', () => {
  test('for an output below a file', async () => {
    const site = await brokenSite();
    await site.plan({ output: `${STATE}/patched.tfstate` });
    expect([statuses(await site.apply()), site.puts()]).toEqual([['refused: io-error'], []]);
  });

  test('for a backup that cannot be stored, in an apply or a rollback', async () => {
    const site = await brokenSite();
    await site.plan();
    for (const command of ['apply', 'rollback']) {
      const backups = () =>
        site.path(
          `.schedfix/runs/${
            site
              .names()
              .find((name) => name.endsWith('.jsonl'))
              .split('/')[2]
          }/backups`,
        );
      const onEvent = ({ done }) => {
        if (done !== 0) return;
        rmSync(backups(), { recursive: true });
        site.write(backups().slice(site.cwd.length), 'no folder');
      };
      site.aws.calls.length = 0;
      expect([statuses(await site[command]({ onEvent })), site.puts()]).toEqual([['refused: io-error'], []]);
      rmSync(backups());
      expect((await site[command]()).ok).toBe(true);
    }
  });
});

test.runIf(process.platform !== 'win32')('a state past "ulimit -f" is refused with the cause', async () => {
  const site = await emptySite();
  const state = terraformState().replace('untouched', 'x'.repeat(200_000));
  site.write(STATE, state);
  const limited = [
    '-c',
    'ulimit -f 100; exec "$@"',
    'sh',
    process.execPath,
    CLI,
    'repair',
    '--offline',
    '--yes',
  ];
  const { status, stdout } = spawnSync('sh', limited, { cwd: site.cwd, encoding: 'utf8' });
  expect([status, stdout, site.read()]).toEqual([1, expect.stringContaining('Raise "ulimit -f"'), state]);
});

describe("a finding's command selects", () => {
  const globsOf = ({ command }) => Array.from(command.matchAll(/--address '(.*?)'/g), ([, glob]) => glob);

  test('one resource, though its key holds a star', async () => {
    const site = await emptySite();
    const instances = ['eu*', 'eu-west'].map((key) => ({
      ...groupSchedule(key).instances[0],
      index_key: key,
    }));
    site.write(STATE, terraformState([{ ...groupSchedule(), instances }]));
    const selected = async (addresses) =>
      (await scan({ cwd: site.cwd, offline: true, addresses })).findings.map(({ address }) => address);
    const { findings } = await scan({ cwd: site.cwd, offline: true });
    for (const finding of findings) expect(await selected(globsOf(finding))).toEqual([finding.address]);
    expect(await selected(['*["eu*"]'])).toHaveLength(2);
  });

  test('one block, though a module below has one of the same name', async () => {
    const site = await emptySite();
    const call = (name) => `module "${name}" {\n  source = "./${name}"\n  count = 2\n}\n`;
    site.write('main.tf', call('outer'));
    site.write('outer/main.tf', CONFIGURATION + call('inner'));
    site.write('outer/inner/main.tf', CONFIGURATION);
    const options = { cwd: site.cwd, offline: true, writeConfig: true };
    const { findings } = await scan(options);
    const finding = findings.find(({ address, command }) => command && !address.includes('inner'));
    const { entries } = (await plan({ ...options, addresses: globsOf(finding) })).plan;
    expect(entries.map(({ source }) => source)).toEqual(['outer/main.tf']);
  });
});

test.each(['a*', '*', 'a\\*b', '{*}', '{**}', 'x["{*"]'])(
  'the escaped glob of %s matches it alone',
  (text) => {
    expect(matchesGlob(escapeGlob(text), text)).toBe(true);
    expect(matchesGlob(escapeGlob(text), text.replace('*', 'other'))).toBe(false);
  },
);
