// The repair of expired-action takes a schedule out of its state and its source, or out of neither.
import { expect, test } from 'vitest';
import { apply, plan, rollback, scan } from '../../src/index.js';
import { estate, schedule } from '../migrate/estate.js';
import { schedule as inStack } from '../sources/pulumi/project.js';
import { cli } from '../support/cli.js';

const STATE = 'terraform.tfstate';
const ASKED = { allow: ['expired-action'], writeConfig: true } as const;
const anySerial = (text) => text.replace(/"serial": \d+/, '');

async function withEndedSale() {
  const site = await estate([
    schedule('sale', '0 9 * * *', 4, { end_time: '2030-12-26T00:00:00Z' }),
    schedule('up', '0 6 * * *', 2),
  ]);
  site.aws.groupSchedules.delete('sale');
  const planned = async (options) => (await plan({ cwd: site.cwd, ...options })).plan;
  return { ...site, planned, texts: () => [anySerial(site.read(STATE)), site.read('main.tf')] };
}

const reasons = ({ heldBack }) =>
  Object.fromEntries(heldBack.map(({ target, reason, flag }) => [target, `${reason} [${flag}]`]));

test('nothing is planned or held back unless it is asked for, and the finding has the command', async () => {
  const { planned, cwd } = await withEndedSale();
  expect(await planned({ writeConfig: true })).toMatchObject({ entries: [], heldBack: [] });
  expect((await scan({ cwd })).findings[0].command).toContain('--allow expired-action --write-config');
});

test('the state and the source are one unit, which a rollback brings back', async () => {
  const { planned, cwd, aws, texts } = await withEndedSale();
  const [before, removal] = [texts(), await planned(ASKED)];
  expect(removal.entries).toMatchObject([
    { source: STATE, unit: 'main.tf' },
    { source: 'main.tf', unit: 'main.tf' },
  ]);
  expect((await apply(removal, { cwd })).ok).toBe(true);
  expect(texts().join()).not.toContain('sale');
  expect((await rollback({ cwd })).ok).toBe(true);
  expect([texts(), aws.writes()]).toEqual([before, []]);
});

test('without --write-config the state keeps it too', async () => {
  const removal = await (await withEndedSale()).planned({ allow: ASKED.allow });
  expect(removal.entries).toEqual([]);
  expect(reasons(removal)).toEqual({
    state: expect.stringMatching(/next apply would create it again. \[--write-config\]/),
    configuration: expect.stringContaining('[--write-config]'),
  });
});

test('where the edit is refused the state keeps it too', async () => {
  const { planned, write } = await withEndedSale();
  write('outputs.tf', 'output "sale" {\n  value = aws_autoscaling_schedule.sale.arn\n}\n');
  const removal = await planned(ASKED);
  expect(removal.entries).toEqual([]);
  expect(reasons(removal).state).toMatch(/that edit cannot be made. \[null\]/);
});

test('where the state must keep it the source does too', async () => {
  const removal = await (await withEndedSale()).planned({ ...ASKED, via: 'state' });
  expect(removal.entries).toEqual([]);
  expect(reasons(removal).configuration).toContain('[--via aws]');
});

test('a rollback that the state refuses leaves the source alone', async () => {
  const { planned, cwd, aws, texts } = await withEndedSale();
  await apply(await planned(ASKED), { cwd });
  const after = texts();
  aws.groupSchedules.put({ group: 'web', name: 'sale', schedule: '0 10 * * *', minSize: 1 });
  expect((await rollback({ cwd })).ok).toBe(false);
  expect(texts()).toEqual(after);
});

test('the command removes it, and rollback gives every byte back but the serial', async () => {
  const { cwd, texts, read } = await withEndedSale();
  const before = texts();
  const repair = ['repair', '--allow', 'expired-action', '--write-config'];
  const { stdout } = await cli([...repair, '--dry-run'], { cwd });
  expect(stdout).toContain('- resource "aws_autoscaling_schedule" "sale" {');
  expect(texts()).toEqual(before);
  expect(await cli([...repair, '--yes'], { cwd })).toMatchObject({ code: 0 });
  expect(read('main.tf')).toBe(schedule('up', '0 6 * * *', 2).block);
  expect(await cli(['scan'], { cwd })).toMatchObject({ code: 0 });
  expect(await cli(['rollback', '--yes'], { cwd })).toMatchObject({ code: 0 });
  expect(texts()).toEqual(before);
});

test('a Pulumi stack keeps what its program cannot lose, and the reason names the place', async () => {
  const ended = { recurrence: '0 9 * * *', endTime: '2030-12-26T00:00:00Z' };
  const { name, ...sale } = inStack('sale', ended, 'index.ts#5,1');
  const resources = [{ urn: `urn:pulumi:dev::shop::${sale.type}::${name}`, ...sale }];
  const { cwd } = await estate([], {
    'Pulumi.yaml': 'name: shop\nruntime: nodejs\n',
    'dev.json': JSON.stringify({ version: 3, deployment: { manifest: {}, resources } }),
  });
  const { plan: removal } = await plan({ cwd, targets: ['dev.json'], offline: true, ...ASKED });
  expect(removal.entries).toEqual([]);
  expect(reasons(removal)).toEqual({
    state: expect.stringContaining('that edit cannot be made. [null]'),
    configuration: expect.stringMatching(/^index.ts:5: .* Delete it by hand, and update the stack. \[null\]/),
  });
});

test('an edit that can no longer be made refuses the unit, and is listed where the user takes it on', async () => {
  const { planned, cwd, write, texts } = await withEndedSale();
  const removal = await planned(ASKED);
  write('outputs.tf', 'output "sale" {\n  value = aws_autoscaling_schedule.sale.arn\n}\n');
  const before = texts();
  expect([(await apply(removal, { cwd })).ok, texts()]).toEqual([false, before]);
  expect(JSON.stringify(await apply(removal, { cwd, allow: ['unedited-source'] }))).toContain(
    'At main.tf:1, delete aws_autoscaling_schedule.sale by hand, before the next apply.',
  );
});
