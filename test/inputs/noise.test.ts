import { expect, test } from 'vitest';
import { schedule } from '../declared/support.js';
import { tree } from '../stores/tree.js';
import { cli } from '../support/cli.js';
import { groupSchedule, writeState } from '../support/states.js';
import { applied, MAIN, NOW, PASSED, planIn, project, scanIn } from './support.js';

test('a zone that arrives with its expression is no loss, and one that arrives alone may be', async () => {
  const rulesUnder = async (cron: string) => {
    const main = MAIN.replace('"0 2 * * *"', `"${cron}"\n  time_zone = "America/New_York"`);
    return (await scanIn(applied(project({ 'main.tf': main }), 'dev-web', { time_zone: '' }))).findings.map(
      ({ rule }) => rule,
    );
  };
  expect([await rulesUnder('0 21 * * *'), await rulesUnder('0 2 * * *')]).toEqual([[], ['nulled-in-state']]);
});

test('two schedules that give only a minimum get -1 in one repair', async () => {
  const only = (name: string, hour: number, size: number) =>
    schedule(
      `scheduled_action_name = "${name}"\nautoscaling_group_name = "web"\nrecurrence = "0 ${hour} * * *"\nmin_size = ${size}`,
      name,
    );
  const cwd = tree({ 'main.tf': only('day', 7, 2) + only('night', 19, 0) });
  const { findings, plan } = await planIn(cwd, { writeConfig: true, rules: ['implicit-zero-size'] });
  expect(findings.map(({ repairs }) => repairs[0].changes.map(({ to }) => to))).toEqual([
    [-1, -1],
    [-1, -1],
  ]);
  expect([plan.entries.length, plan.heldBack]).toEqual([1, []]);
});

test('in text, alike info findings share one entry, and warnings never do', async () => {
  const textAt = async (severity: string) => {
    const cwd = tree({ 'schedfix.yaml': `rules:\n  stale-start-time: ${severity}\n` });
    for (const name of ['a', 'b', 'c'])
      writeState(cwd, `${name}.tfstate`, [groupSchedule(name, name, { start_time: PASSED })]);
    return (await cli(['scan', '--offline', '--now', NOW, '--rule', 'stale-start-time'], { cwd })).stdout;
  };
  const [info, warning] = [await textAt('info'), await textAt('warning')];
  expect([info, warning].map((text) => text.match(/The stored start has passed/g).length)).toEqual([1, 3]);
  expect(info).toMatch(/1 of 3 alike findings[^]*aws_autoscaling_schedule.c in c.tfstate[^]*3 findings/);
});
