// Automation API programs, with the real Pulumi CLI and SDKs, and the stand-in provider.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as sdk from '@pulumi/aws';
import { Config, secret } from '@pulumi/pulumi';
import { LocalWorkspace } from '@pulumi/pulumi/automation/index.js';
import { expect, test, vi } from 'vitest';
import { deployAll } from '../../examples/pulumi-tenants.js';
import { apply, plan, rollback, scan } from '../../src/index.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { scratch } from '../support/files.js';
import { pulumiProject } from './support/pulumi/project.js';
import { daily, filesUnder, SECRET } from './support/pulumi/shop.js';

vi.mock('schedfix', () => import('../../src/index.js'));

const WEEK = 7 * 86_400_000;

/** A tenant with an AWS, a backend and a passphrase that nothing in `process.env` names. */
async function tenant(name: string, weeksAgo: number) {
  const aws = await fakeAws({ now: Date.now() - weeksAgo * WEEK });
  aws.groups.put({ name });
  const project = await pulumiProject(aws, {});
  // The Automation API itself looks for the CLI on the process's PATH.
  vi.stubEnv('PATH', project.env.PATH);
  vi.stubEnv('PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION', 'true');
  const envVars = {
    ...project.env,
    PULUMI_SKIP_UPDATE_CHECK: 'true',
    PULUMI_CONFIG_PASSPHRASE: `passphrase-of-${name}`,
  };
  return { aws, project, envVars, group: name };
}

test('the example updates two tenants at once, week after week, with no run at the old time', async () => {
  const tenants = [await tenant('red', 1), await tenant('blue', 1)];
  const cwd = scratch();
  const before = { ...process.env };
  // The last change comes before the stored start has passed.
  for (const [hour, wait] of [
    [1, 1],
    [2, 0],
    [3, 0],
  ]) {
    await deployAll(
      tenants.map((one) => ({ ...one, recurrence: `0 ${hour} * * *` })),
      { cwd },
    );
    for (const { aws } of tenants) {
      expect(aws.groupSchedules.get('nightly').startTime).toContain(`T0${hour}:00:00Z`);
      aws.clock.advance(wait * WEEK);
    }
  }
  expect(process.env.PULUMI_CONFIG_PASSPHRASE).toBe(before.PULUMI_CONFIG_PASSPHRASE);
  expect(process.env.PULUMI_BACKEND_URL).toBe(before.PULUMI_BACKEND_URL);
  const written = Object.values(filesUnder(cwd)).join('');
  expect(written).toContain('pulumi-inline:shop');
  expect(written).not.toMatch(/passphrase-of-|AWS_SECRET/);
});

test('an inline stack is repaired through Pulumi and rolled back after its folder has gone', async () => {
  const { aws, project, envVars } = await tenant('app', 1);
  let recurrence = daily(6);
  const program = async () => {
    new sdk.autoscaling.Schedule('nightly', {
      autoscalingGroupName: 'app',
      scheduledActionName: 'nightly',
      recurrence,
      timeZone: 'Europe/Berlin',
      minSize: 1,
      maxSize: new Config().requireNumber('most'),
      desiredCapacity: secret(4817),
    });
    return { token: new Config().requireSecret('token') };
  };
  const select = () =>
    LocalWorkspace.createOrSelectStack({ projectName: 'shop', stackName: 'dev', program }, { envVars });
  const first = await select();
  await first.setAllConfig({ most: { value: '9000' }, token: { value: SECRET, secret: true } });
  await first.up();
  aws.clock.reset();
  recurrence = daily(12);
  const provider = () =>
    JSON.stringify(
      JSON.parse(readFileSync(project.checkpointPath(), 'utf8')).checkpoint.latest?.secrets_providers,
    );
  const salt = provider();

  // Gone before schedfix has seen it: the project's name and the configuration come from the backend.
  rmSync(first.workspace.workDir, { recursive: true });
  const cwd = scratch();
  const planned = await plan({ cwd, targets: [first], via: 'pulumi', skipRules: ['one-way-schedule'] });
  expect(planned.coverage.unknown).toMatchObject([{ field: 'desiredCapacity' }]);
  expect(planned.findings.map(({ rule, command }) => [rule, command])).toEqual([
    ['stale-start-time', undefined],
    ['start-will-go-stale', undefined],
  ]);
  expect((await apply(planned.plan, { cwd, targets: [first] })).outcomes).toMatchObject([
    { status: 'applied' },
  ]);
  expect(aws.groupSchedules.get('nightly')).toMatchObject({
    schedule: daily(12),
    maxSize: 9000,
    desiredCapacity: 4817,
  });
  expect(provider()).toBe(salt);
  expect(existsSync(first.workspace.workDir)).toBe(false);

  expect((await rollback({ cwd })).outcomes).toMatchObject([{ status: 'refused', error: { code: 'usage' } }]);
  const again = await select();
  expect((await rollback({ cwd, targets: [again] })).outcomes).toMatchObject([{ status: 'rolled-back' }]);
  expect(aws.groupSchedules.get('nightly')).toMatchObject({ schedule: daily(6), desiredCapacity: 4817 });
  expect((await scan({ cwd, targets: [again] })).states).toMatchObject([{ status: 'ok' }]);
  rmSync(again.workspace.workDir, { recursive: true });
  for (const text of Object.values(filesUnder(join(cwd, '.schedfix'))))
    expect(text).not.toMatch(new RegExp(`${SECRET}|passphrase-of-|: ?4817\\b`));
});
