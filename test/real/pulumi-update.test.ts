// --via pulumi with the real Pulumi CLI, a stand-in provider and a stand-in language host.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { succeeds } from './support/process.js';
import { action, daily, deployed, filesUnder, parameter, schedule, WINDOW } from './support/pulumi/shop.js';

const VIA_PULUMI = ['repair', 'pulumi:.', '--via', 'pulumi'];
const REFUSAL = 'Given start time is in the past';
const [OLD, NEW] = [daily(6), daily(12)];

function expectStartOn(live, recurrence) {
  const clock = { timeZone: 'Europe/Berlin', hour: 'numeric', hourCycle: 'h23' } as const;
  const start = new Date(live.startTime);
  expect(live).toMatchObject({ schedule: recurrence, timeZone: 'Europe/Berlin' });
  expect(`${start.getUTCMinutes()} ${Number(start.toLocaleString('en', clock))} * * *`).toBe(recurrence);
  expect(start.getTime()).toBeGreaterThan(Date.now());
}

test('deploys the edit that a stale start had blocked, and rolls it back', async () => {
  const shop = await deployed({ nightly: schedule('*/5 * * * *') });
  const stale = shop.stored('nightly').outputs.startTime;
  shop.declare({ nightly: schedule(NEW) });
  await expect(succeeds(shop.up())).rejects.toThrow(REFUSAL);

  const repair = await shop.schedfix([...VIA_PULUMI, '--yes']);
  expect(repair).toMatchObject({ code: 0 });
  expect(repair.stderr).toContain(`recurrence: "*/5 * * * *" -> "${NEW}"`);
  expect(repair.stderr).toMatch(/Refreshed urn:[^]*Updated urn:[^]*Verifying against AWS/);
  expectStartOn(shop.aws.groupSchedules.get('nightly'), NEW);
  expect(shop.stored('nightly').initErrors).toBeUndefined();
  expect(await shop.schedfix(['scan', 'pulumi:.'])).toMatchObject({ code: 0 });

  expect(await shop.schedfix(['rollback', '--yes'])).toMatchObject({ code: 0 });
  expect(shop.aws.groupSchedules.get('nightly').schedule).toBe('*/5 * * * *');
  // Not the recurrence that the failed update had stored, or Pulumi would never deploy it.
  expect(shop.stored('nightly').outputs).toMatchObject({ recurrence: '*/5 * * * *', startTime: stale });
});

test('lets pulumi up succeed after a plain repair, or one of the checkpoint itself', async () => {
  const shop = await deployed({ nightly: schedule('*/5 * * * *'), token: parameter() });
  shop.declare({ nightly: schedule(NEW), token: parameter() });
  expect((await shop.up()).output).toContain(REFUSAL);

  const noCli = { PATH: '', PULUMI_CONFIG_PASSPHRASE: undefined };
  expect(await shop.schedfix(['repair', shop.checkpointPath(), '--yes'], noCli)).toMatchObject({ code: 0 });
  const { resources } = JSON.parse((await succeeds(shop.pulumi('stack', 'export'))).stdout).deployment;
  const { outputs } = resources.find(({ urn }) => urn.endsWith('::nightly'));
  expect(outputs).toMatchObject({ scheduledActionName: 'nightly' });
  expect(outputs).not.toHaveProperty('startTime');
  expect(await shop.schedfix(['rollback', '--yes'], noCli)).toMatchObject({ code: 0 });
  expect(shop.stored('nightly').outputs).toHaveProperty('startTime');

  expect(await shop.schedfix(['repair', 'pulumi:.', '--yes'])).toMatchObject({ code: 0 });
  await succeeds(shop.up());
  expectStartOn(shop.aws.groupSchedules.get('nightly'), NEW);
});

test('restores a lost end from a saved plan under refresh: always, and deploys nothing else', async () => {
  const shop = await deployed({ promo: action(), token: parameter({ tier: 'old' }) });
  shop.write('Pulumi.yaml', 'name: shop\nruntime: nodejs\noptions:\n  refresh: always\n');
  shop.declare({ promo: action(), token: parameter({ tier: 'new' }), extra: parameter({ name: 'extra' }) });
  shop.aws.targetActions.update('promo', { startTime: null, endTime: null });
  const backend = filesUnder(shop.backend);

  const planned = await shop.schedfix([...VIA_PULUMI, '--save-plan', 'plan.json']);
  expect(planned.stdout).toContain('a preview before the patch');
  const { entries } = JSON.parse(readFileSync(join(shop.dir, 'plan.json'), 'utf8'));
  expect(entries).toMatchObject([{ steps: [{ type: 'pulumi-update' }] }]);
  expect((await shop.schedfix(['apply', 'plan.json'])).stderr).toContain('Pass --yes');
  expect(filesUnder(shop.backend)).toEqual(backend);

  const applied = await shop.schedfix(['apply', 'plan.json', '--yes']);
  expect(applied).toMatchObject({ code: 0, stdout: expect.stringContaining('2 other resources') });
  expect(applied.stderr).toContain(`endTime: (unset) -> "${WINDOW.endTime}"`);
  expect(shop.aws.targetActions.get('promo')).toMatchObject(WINDOW);
  expect(shop.aws.writes()).toHaveLength(1);
  expect(shop.stored('promo')).toMatchObject({ inputs: WINDOW, outputs: WINDOW });
  expect(shop.stored('token')).toMatchObject({ inputs: { tier: 'old' }, outputs: { tier: 'old' } });
  expect(shop.stored('extra')).toBeUndefined();

  expect(await shop.schedfix(['rollback', '--yes'])).toMatchObject({ code: 0 });
  expect(shop.aws.targetActions.get('promo')).toMatchObject({ startTime: null, endTime: null });
  expect(shop.stored('promo').outputs).toMatchObject(WINDOW);
});

test('refreshes and patches every stack under --refresh-only, keeping inputs and the selection', async () => {
  const nightly = schedule(OLD, { scheduledActionName: { perStack: 'nightly-' } });
  const shop = await deployed({ nightly }, ['prod', 'dev']);
  shop.aws.groupSchedules.update('nightly-prod', { maxSize: 9 });

  const repair = await shop.schedfix([...VIA_PULUMI, '--refresh-only', '--all-stacks', '--yes']);
  expect(repair).toMatchObject({ code: 0, stdout: expect.stringContaining('2 applied') });
  expect(shop.aws.writes()).toEqual([]);
  expect(shop.stored('nightly', 'prod')).toMatchObject({ inputs: { maxSize: 4 }, outputs: { maxSize: 9 } });
  for (const stack of ['dev', 'prod'])
    expect(shop.stored('nightly', stack).outputs).not.toHaveProperty('startTime');
  expect((await shop.pulumi('stack', '--show-name')).stdout.trim()).toBe('dev');

  expect(await shop.schedfix(['rollback', '--yes'])).toMatchObject({ code: 0 });
  expect(shop.stored('nightly', 'prod').outputs).toMatchObject({ maxSize: 4, startTime: expect.any(String) });
});

test('moves a stuck start itself where Pulumi sees no difference, then migrates and verifies', async () => {
  const shop = await deployed({ nightly: schedule(OLD) });
  shop.aws.groupSchedules.update('nightly', {
    startTime: shop.stored('nightly').outputs.startTime,
    stuck: true,
  });

  const repair = await shop.schedfix([...VIA_PULUMI, '--yes']);
  expect(repair).toMatchObject({ code: 0, stdout: expect.stringContaining('Pulumi had nothing to update') });
  expectStartOn(shop.aws.groupSchedules.get('nightly'), OLD);
  expect(shop.stored('nightly').outputs).not.toHaveProperty('startTime');

  const migrate = (step, ...flags) => {
    shop.write('step.yaml', `version: 1\nsteps:\n  - ${step}\n`);
    const args = ['step.yaml', 'pulumi:.', '--allow', 'unedited-source', '--verify', '--yes'];
    return shop.schedfix(['migrate', ...args, ...flags]);
  };
  shop.declare({ nightly: schedule(OLD, { maxSize: 6 }) });
  shop.aws.groups.update('app', { desiredCapacity: 2 });
  expect(await migrate(`pause: { until: ${WINDOW.endTime} }`)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('The next update would still change'),
  });
  const { startTime } = shop.aws.groupSchedules.get('nightly');
  expect(Date.parse(startTime)).toBeGreaterThanOrEqual(Date.parse(WINDOW.endTime));
  expect(await migrate('set: { maxSize: 6 }', '--via', 'pulumi')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Verified'),
  });
  expect(shop.aws.groupSchedules.get('nightly')).toMatchObject({ maxSize: 6, startTime });
});

test('before-up exits 2 until the program has the edit of a migration', async () => {
  const shop = await deployed({ nightly: schedule(OLD) });
  shop.write('step.yaml', 'version: 1\nsteps:\n  - set: { maxSize: 6 }\n');
  await shop.schedfix(['migrate', 'step.yaml', 'pulumi:.', '--allow', 'unedited-source', '--yes']);
  expect(await shop.schedfix(['before-up', '--yes'])).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('set maxSize to 6'),
  });
  shop.declare({ nightly: schedule(OLD, { maxSize: 6 }) });
  expect(await shop.schedfix(['before-up', '--yes'])).toMatchObject({ code: 0 });
});
