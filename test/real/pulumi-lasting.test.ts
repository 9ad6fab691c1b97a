// The lasting cures and the check before an update, with the real Pulumi CLI and SDKs over the two stand-ins.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import moment from 'moment-timezone';
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { succeeds } from './support/process.js';
import { pulumiProject } from './support/pulumi/project.js';
import { daily, deployed, filesUnder, parameter, schedule, SECRET } from './support/pulumi/shop.js';

const WEEK = 7 * 86_400_000;
const REFUSAL = 'Given start time is in the past';
const PROJECT = '# The shop\nname: shop   # as in the console\nruntime: nodejs\n';

/** A stack that was deployed four weeks ago, by the fake's clock, so that each start it stores has passed by ours. */
async function fourWeeksAgo() {
  const aws = await fakeAws({ now: Date.now() - 4 * WEEK });
  aws.groups.put({ name: 'app' });
  const project = await pulumiProject(aws, { nightly: schedule(daily(6)) });
  project.write('Pulumi.yaml', PROJECT);
  await succeeds(project.pulumi('stack', 'init', 'dev'));
  await succeeds(project.up());
  let maxSize = 4;
  const aWeekLater = () => {
    aws.clock.advance(WEEK);
    project.declare({ nightly: schedule(daily(6), { maxSize: ++maxSize }) });
    return maxSize;
  };
  return { aws, aWeekLater, ...project };
}

const REPAIR = ['repair', 'pulumi:.', '--offline', '--yes'];

test('one repair cures one update, and says so', async () => {
  const shop = await fourWeeksAgo();
  shop.aWeekLater();
  const { stdout } = await shop.schedfix(REPAIR);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(
    /stale start returns.*schedfix before-up.*before each update.*Refreshing.*old hour/,
  );
  await succeeds(shop.up());
  shop.aWeekLater();
  await expect(succeeds(shop.up())).rejects.toThrow(REFUSAL);
});

test.each(['options.refresh: always', 'pulumi up --refresh', 'a repair before each update'])(
  '%s lasts for three weekly updates',
  async (way) => {
    const shop = await fourWeeksAgo();
    if (way.startsWith('options')) {
      const rule = 'start-will-go-stale';
      await succeeds(shop.schedfix([...REPAIR, '--rule', rule, '--allow', rule, '--write-config']));
      expect(readFileSync(join(shop.dir, 'Pulumi.yaml'), 'utf8')).toBe(
        `${PROJECT}options:\n  refresh: always\n`,
      );
    }
    for (let week = 1; week <= 3; week++) {
      const maxSize = shop.aWeekLater();
      if (way.includes('repair')) await succeeds(shop.schedfix(REPAIR));
      await succeeds(shop.up(...(way.includes('--refresh') ? ['--refresh'] : [])));
      expect(shop.aws.groupSchedules.get('nightly').maxSize).toBe(maxSize);
    }
  },
);

test('before-up leaves no run at the old hour, of a passed start, a coming one or a pause', async () => {
  const shop = await deployed({ nightly: schedule(daily(6)) });
  const live = () => shop.aws.groupSchedules.get('nightly');
  const retime = async (recurrence: string) => {
    shop.declare({ nightly: schedule(recurrence) });
    const { stdout } = await succeeds(shop.schedfix(['before-up', '--yes']));
    await succeeds(shop.up());
    const start = moment.tz(live().startTime, 'Europe/Berlin');
    expect([live().schedule, start.format('m H * * *')]).toEqual([recurrence, recurrence]);
    return stdout.replace(/\s+/g, ' ');
  };
  expect(await retime(daily(12))).toContain('stale-start-time');
  expect(await retime(daily(9))).toContain('start-will-go-stale');

  const until = `${new Date(Date.now() + WEEK).toISOString().slice(0, 19)}Z`;
  shop.write('pause.yaml', `version: 1\nsteps:\n  - pause: { until: ${until} }\n`);
  const pausing = await shop.schedfix([
    'migrate',
    'pause.yaml',
    'pulumi:.',
    '--yes',
    '--allow',
    'zero-capacity',
  ]);
  expect(pausing.stdout).toContain('1 applied');
  const paused = Date.parse(live().startTime);
  expect(paused).toBeGreaterThanOrEqual(Date.parse(until));
  expect(await retime(daily(14))).toContain('The pause now ends at');
  const hoursLater = (Date.parse(live().startTime) - paused) / 3_600_000;
  // Five hours, give or take a change of the clock.
  expect(Math.abs(hoursLater - 5)).toBeLessThanOrEqual(1);
});

test('a preview shows the update that will fail, and a new recurrence that keeps the old start', async () => {
  const shop = await deployed({ nightly: schedule(daily(6)), token: parameter() });
  shop.declare({ nightly: schedule(daily(12)), token: parameter() });
  const check = async (...flags: string[]) => {
    const { stdout } = await succeeds(shop.pulumi('preview', '--json', '--show-sames', ...flags));
    writeFileSync(join(shop.dir, 'preview.json'), stdout);
    return JSON.parse(
      (await shop.schedfix(['scan', 'preview.json', '--skip-rule', 'one-way-schedule', '--format', 'json']))
        .stdout,
    );
  };

  const plain = await check();
  expect(plain.states).toMatchObject([{ status: 'ok', format: 'pulumi-preview', resources: 1 }]);
  expect(plain.findings).toMatchObject([
    { rule: 'stale-start-time', severity: 'error', origin: { file: 'index.js' } },
  ]);

  const refreshed = await check('--refresh');
  const { startTime } = shop.aws.groupSchedules.get('nightly');
  expect(refreshed.findings).toMatchObject([{ rule: 'off-cron-start', stored: startTime }]);
  expect(refreshed.effects[0].added.length).toBeGreaterThan(10);
  await succeeds(shop.up('--refresh'));
  expect(shop.aws.groupSchedules.get('nightly')).toMatchObject({ schedule: daily(12), startTime });
});

test('two stacks with different passphrases are repaired and rolled back in one run', async () => {
  const nightly = schedule(daily(6), { scheduledActionName: { perStack: 'nightly-' } });
  const shop = await deployed({ nightly, token: parameter() }, []);
  shop.aws.clock.set(Date.now() - WEEK);
  const passphrases = { dev: 'dev-canary-91', prod: 'prod-canary-17' };
  for (const [stack, passphrase] of Object.entries(passphrases)) {
    shop.env.PULUMI_CONFIG_PASSPHRASE = passphrase;
    await succeeds(shop.pulumi('stack', 'init', stack));
    await succeeds(shop.up());
    shop.aws.clock.advance(86_400_000);
  }
  shop.aws.clock.reset();
  shop.write('prod.txt', `${passphrases.prod}\n`);
  shop.write(
    'schedfix.yaml',
    `targets:
      - { target: 'pulumi:../sh*', stacks: all, passphraseEnv: DEV_PASSPHRASE }
      - { target: 'pulumi:.#prod', passphraseFile: prod.txt }`,
  );
  const env = { PULUMI_CONFIG_PASSPHRASE: 'neither', DEV_PASSPHRASE: passphrases.dev };

  const repair = await shop.schedfix(['repair', '--yes'], env);
  expect(repair).toMatchObject({ code: 0, stdout: expect.stringContaining('2 applied') });
  const written = Object.values(filesUnder(join(shop.dir, '.schedfix'))).join('') + repair.stdout;
  for (const secret of [...Object.values(passphrases), SECRET]) expect(written).not.toContain(secret);
  expect((await shop.schedfix(['rollback', '--yes'], env)).stdout).toContain('2 rolled back');
  // A printed command names one stack, and still finds its passphrase.
  expect(await shop.schedfix(['repair', 'pulumi:.#prod', '--yes'], env)).toMatchObject({ code: 0 });
});
