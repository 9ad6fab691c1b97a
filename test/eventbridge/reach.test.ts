// What was written for the scaling services alone reaches no schedule and no rule.
import { expect, test } from 'vitest';
import { apply, isComplete, scan } from '../../src/index.js';
import { estate, schedule } from '../migrate/estate.js';
import { cli } from '../support/cli.js';
import { DATABASE, rule, scheduler } from './resources.js';

const ZONE = { zone: { to: 'Europe/London', keep: 'clock' } };
const RESOURCES = [
  schedule('up', '0 7 * * *', 6),
  schedule('down', '0 19 * * *', 2),
  ...DATABASE,
  scheduler('backup', 'cron(0 2 * * ? *)'),
  rule('report', 'cron(0 3 * * ? *)'),
];
const namesIn = (puts) => puts.map((put) => put.split(' ')[0]).sort();

test.each([
  ['no kind', [ZONE]],
  ['the kind *', [{ select: { kind: '*' }, ...ZONE }]],
  ['the kind *-schedule', [{ select: { kind: '*-schedule' }, ...ZONE }]],
  ['a function', [() => ZONE]],
])('a step with %s leaves them alone, and says so', async (_, steps) => {
  const { planFor } = await estate(RESOURCES);
  const { puts, held, said } = await planFor(steps);
  expect([namesIn(puts), held]).toEqual([['down', 'up'], {}]);
  expect(said).toContain('leave 3 actions of the kind scheduler-schedule alone');
  expect(said).toContain('stops the database "reports"');
  const named = await planFor(steps, { kinds: ['scheduler-schedule'] });
  expect(namesIn(named.puts)).toEqual(['backup', 'down', 'start', 'stop', 'up']);
});

test.each([
  [undefined, ['down', 'up']],
  [['event-rule'], ['down', 'report', 'up']],
])("a program's own rule under the kinds %j judges %j", async (kinds, names) => {
  const { cwd } = await estate(RESOURCES);
  const judged = new Set();
  const judge = ({ name }) => void judged.add(name);
  await scan({ cwd, kinds, customRules: [{ id: 'own', severity: 'error', judge }] });
  expect([...judged].sort()).toEqual(names);
});

test('a role that may not read them still scans, lists and migrates the rest', async () => {
  const { aws, cwd, run } = await estate(RESOURCES);
  for (const service of ['scheduler', 'events']) aws.inject({ service }, 'deny');
  expect(isComplete(await scan({ cwd }))).toBe(true);
  for (const args of [['scan'], ['list', '--all']]) {
    const { code, stdout, stderr } = await cli(args, { cwd, env: aws.env() });
    expect([code, stdout + stderr]).toEqual([0, expect.stringContaining('scheduler:GetSchedule')]);
    expect(stdout + stderr).toContain('events:ListRules');
  }
  expect(await run([ZONE])).toMatchObject({ ok: true, held: {} });
  expect(aws.groupSchedules.get('up').timeZone).toBe('Europe/London');
});

test('a role that may not pass the role of a schedule is told so, and changes nothing', async () => {
  const { aws, cwd, planFor, read } = await estate(DATABASE);
  const files = () => [read('main.tf'), read('terraform.tfstate'), aws.schedules.all()];
  const before = files();
  aws.inject('iam:PassRole', 'deny');
  const { ok, outcomes } = await apply((await planFor([ZONE], { kinds: ['scheduler-schedule'] })).plan, {
    cwd,
  });
  expect([ok, JSON.stringify(outcomes)]).toEqual([false, expect.stringContaining('iam:PassRole')]);
  expect(files()).toEqual(before);
});
