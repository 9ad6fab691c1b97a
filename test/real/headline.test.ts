// The two faults that schedfix exists for, caused by the real provider and cured by the built CLI.
import { describe, expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { cli } from '../support/cli.js';
import { scratch } from '../support/files.js';
import { during } from './support/during.js';
import { succeeds } from './support/process.js';
import { DAY, SCHEDULE, TARGET_ACTION, WINDOW } from './support/resources.js';
import { workspace } from './support/workspace.js';

const STATE = 'terraform.tfstate';
const JSON_FORMAT = ['--format', 'json'];
const NO_WINDOW = { startTime: null, endTime: null };
const REFUSED = { code: 1, output: expect.stringContaining('Given start time is in the past') };
const NO_CHANGES = { code: 0, output: expect.stringContaining('No changes') };

/** A schedule that was created three days ago, and whose maximum has just been edited. */
async function editedSchedule({ tool = 'terraform', stuck = false } = {}) {
  const aws = await fakeAws({ now: Date.now() - 3 * DAY });
  aws.groups.put({ name: 'app' });
  const tf = await workspace(aws, { tool, files: { 'main.tf': SCHEDULE } });
  await succeeds(tf.apply());
  aws.groupSchedules.update('up', { stuck });
  aws.clock.reset();
  tf.edit('main.tf', '= 27', '= 28');
  return { aws, tf };
}

describe('a stale start', () => {
  test.each(['terraform', 'tofu'])(
    'fails an update by %s without refresh, until it is repaired',
    async (tool) => {
      const { aws, tf } = await editedSchedule({ tool });
      expect(await tf.apply('-refresh=false')).toMatchObject(REFUSED);

      aws.calls.length = 0;
      const repair = await tf.schedfix('repair', '--yes', ...JSON_FORMAT);
      expect(repair.json.changes).toMatchObject([{ target: 'state', field: 'startTime', to: null }]);
      expect(repair.code).toBe(0);
      expect(aws.writes()).toEqual([]);

      // The failed apply stored the refused maximum, so without a refresh the edit looks applied already.
      expect(repair.json.plan.heldBack).toMatchObject([{ flag: '--allow drifted-action' }]);
      const reset = await tf.schedfix('repair', '--allow', 'drifted-action', '--yes', ...JSON_FORMAT);
      expect(reset.json.changes).toMatchObject([{ target: 'state', field: 'maxSize', to: 27 }]);

      await succeeds(tf.apply('-refresh=false'));
      expect(aws.groupSchedules.get('up').maxSize).toBe(28);
      expect((await tf.schedfix('scan')).code).toBe(0);
    },
  );

  test('that is stuck in AWS outlives a state patch, and yields to --allow', async () => {
    const { aws, tf } = await editedSchedule({ stuck: true });
    const { startTime } = aws.groupSchedules.get('up');
    expect(await tf.apply()).toMatchObject(REFUSED);

    const stale = [STATE, '--rule', 'stale-start-time', ...JSON_FORMAT];
    const withConfiguration = await tf.schedfix('repair', ...stale, '--dry-run');
    expect(withConfiguration.json.plan.heldBack).toEqual([]);

    // With no configuration in sight, the start could be a pinned one.
    const blind = ['repair', ...stale, '--config-dir', scratch(), '--yes'];
    const patch = await tf.schedfix(...blind);
    expect(patch.json).toMatchObject({
      findings: [{ severity: 'error', live: startTime }],
      changes: [{ target: 'state' }],
      plan: { heldBack: [{ target: 'aws', flag: '--allow stale-start-time' }] },
    });
    expect(tf.read(STATE)).not.toContain(startTime);
    expect(await tf.apply()).toMatchObject(REFUSED);
    expect(tf.read(STATE)).toContain(startTime);

    await succeeds(tf.schedfix(...blind, '--allow', 'stale-start-time'));
    expect(aws.groupSchedules.get('up').maxSize).toBe(27);
    await succeeds(tf.apply());
    expect(aws.groupSchedules.get('up').maxSize).toBe(28);
  });
});

test('a window that provider 5.38 erases unseen is stopped at the plan, found afterwards, and restored in AWS or through state', async () => {
  const aws = await fakeAws();
  aws.targets.put({ resourceId: 'service/shop/web' });
  const tf = await workspace(aws, { provider: '5.38', files: { 'main.tf': TARGET_ACTION } });
  await succeeds(tf.apply());
  expect((await tf.schedfix('scan')).code).toBe(0);

  tf.edit('main.tf', 'min_capacity = 1', 'min_capacity = 2');
  await tf.plan('-out=tfplan');
  const input = (await succeeds(tf.run('show', '-json', 'tfplan'))).stdout;
  const gate = await cli(['scan', '-', '--config-dir', '.', '--offline', ...JSON_FORMAT], {
    cwd: tf.dir,
    input,
  });
  expect(gate.code).toBe(2);
  expect(gate.json.findings).toContainEqual(
    expect.objectContaining({ rule: 'update-erases-window', severity: 'error', stored: WINDOW.endTime }),
  );

  await succeeds(tf.run('apply', 'tfplan'));
  expect(aws.targetActions.get('promo')).toMatchObject(NO_WINDOW);
  expect(await tf.plan()).toMatchObject(NO_CHANGES);

  const scan = await tf.schedfix('scan', ...JSON_FORMAT);
  expect(scan.code).toBe(2);
  expect(scan.json.findings).toContainEqual(
    expect.objectContaining({ rule: 'lost-end-time', stored: WINDOW.endTime, live: null }),
  );

  const state = tf.read(STATE);
  const repair = await succeeds(tf.schedfix('repair', '--yes'));
  expect(repair.stdout).toContain('5.42');
  expect(aws.targetActions.get('promo')).toMatchObject({ ...WINDOW, minSize: 2 });
  expect(tf.read(STATE)).toBe(state);
  expect(await tf.plan()).toMatchObject(NO_CHANGES);

  await succeeds(tf.schedfix('rollback', '--yes'));
  await succeeds(tf.schedfix('repair', '--via', 'state', '--yes'));
  expect(aws.targetActions.get('promo')).toMatchObject(NO_WINDOW);
  await succeeds(tf.apply());
  expect(aws.targetActions.get('promo')).toMatchObject({ ...WINDOW, minSize: 2 });
  expect((await tf.schedfix('scan')).code).toBe(0);
});

test.each(['terraform', 'tofu'])('a running %s apply and a repair each lock the other out', async (tool) => {
  const aws = await fakeAws({ now: Date.now() - 3 * DAY });
  aws.groups.put({ name: 'app' });
  aws.targets.put({ resourceId: 'service/shop/web' });
  const tf = await workspace(aws, { tool, files: { 'main.tf': SCHEDULE } });
  await succeeds(tf.apply());
  aws.clock.reset();
  const repair = () => tf.schedfix('repair', '--yes', ...JSON_FORMAT);

  tf.write('promo.tf', TARGET_ACTION);
  const [apply, refused] = await during(aws, 'PutScheduledAction', () => tf.apply('-refresh=false'), repair);
  expect(refused.json.outcomes).toMatchObject([{ status: 'refused', error: { code: 'state-locked' } }]);
  expect([apply.code, refused.code]).toEqual([0, 1]);

  aws.targetActions.update('promo', NO_WINDOW);
  const [repaired, blocked] = await during(aws, 'PutScheduledAction', repair, () => tf.apply());
  expect(blocked).toMatchObject({
    code: 1,
    output: expect.stringContaining('Error acquiring the state lock'),
  });
  expect(repaired.json.outcomes).toMatchObject([{ status: 'applied' }]);
  expect(aws.targetActions.get('promo')).toMatchObject(WINDOW);
});
