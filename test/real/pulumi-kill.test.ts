// SIGKILL during --via pulumi, with the real Pulumi CLI and the two stand-ins. test/faults has every step, over a fake CLI.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { succeeds } from './support/process.js';
import { action, daily, deployed, locksOf, schedule, WINDOW } from './support/pulumi/shop.js';
import { TOOLS } from './support/tools.js';

const APPLY = ['apply', 'plan.json', '--yes'];
const ROLLBACK = ['rollback', '--yes'];

/** Saves a plan, and wraps the CLI: it marks the time for which it runs, and kills its caller after the command KILL_AFTER. */
async function planRepair(shop) {
  await shop.schedfix(['repair', 'pulumi:.', '--via', 'pulumi', '--save-plan', 'plan.json']);
  const marker = join(shop.bin, 'running');
  const script = `#!/bin/sh
touch '${marker}'
'${TOOLS}/main/bin/pulumi' "$@"
status=$?
rm '${marker}'
[ "$1" = "$KILL_AFTER" ] && kill -KILL $PPID
exit $status
`;
  writeFileSync(join(shop.bin, 'pulumi'), script, { mode: 0o755 });
  return { pulumiHasEnded: () => expect.poll(() => existsSync(marker), { timeout: 120_000 }).toBe(false) };
}

test('a rollback after a kill that follows the refresh puts back the inputs, outputs and errors', async () => {
  const shop = await deployed({ nightly: schedule('*/5 * * * *') });
  shop.declare({ nightly: schedule(daily(12)) });
  await shop.up();
  await planRepair(shop);
  const { inputs, outputs, initErrors } = shop.stored('nightly');
  expect(initErrors).toHaveLength(1);

  expect(await shop.schedfix(APPLY, { KILL_AFTER: 'refresh' })).toMatchObject({ code: null });
  expect(shop.stored('nightly').inputs.recurrence).toBe('*/5 * * * *');
  expect(await shop.schedfix(ROLLBACK)).toMatchObject({ code: 0 });
  expect(shop.stored('nightly')).toMatchObject({ inputs, outputs, initErrors });
});

test('after a kill in the refresh, and one in the update, the commands that are printed finish the run', async () => {
  const shop = await deployed({ promo: action() });
  shop.aws.targetActions.update('promo', { startTime: null, endTime: null });
  const { pulumiHasEnded } = await planRepair(shop);

  /** Pulumi follows as soon as it prints to the closed pipe, and leaves its lock. */
  async function killAtPulumis(operation) {
    const { child, result } = shop.startSchedfix(APPLY);
    const remove = shop.aws.before(operation, async () => {
      if (locksOf(shop).length === 0) return;
      remove();
      child.kill('SIGKILL');
      await result;
    });
    expect(await result).toMatchObject({ code: null });
    await pulumiHasEnded();
  }
  async function follow(args, code) {
    const { error } = (await shop.schedfix([...args, '--format', 'json'])).json.outcomes[0];
    expect(error.code).toBe(code);
    await succeeds(shop.pulumi(.../with: pulumi (.+)$/.exec(error.message)[1].split(' '), '--yes'));
  }

  await killAtPulumis('DescribeScheduledActions');
  await follow(ROLLBACK, 'state-locked');
  await killAtPulumis('PutScheduledAction');
  await follow(APPLY, 'state-locked');
  await follow(APPLY, 'pending-operations');

  expect(await shop.schedfix(APPLY)).toMatchObject({ code: 0 });
  expect(shop.aws.targetActions.get('promo')).toMatchObject(WINDOW);
  expect(shop.stored('promo')).toMatchObject({ inputs: WINDOW, outputs: WINDOW });
  expect(shop.aws.writes()).toHaveLength(1);
  expect(await shop.schedfix(ROLLBACK)).toMatchObject({ code: 0 });
  expect(shop.aws.targetActions.get('promo').endTime).toBeNull();
});
