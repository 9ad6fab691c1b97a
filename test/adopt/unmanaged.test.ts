import { expect, test } from 'vitest';
import { adopt, list } from '../../src/index.js';
import { cli } from '../support/cli.js';
import { scratch } from '../support/files.js';
import { writeState } from '../support/states.js';
import { action, estate, schedule } from '../migrate/estate.js';

const UNMANAGED = [
  schedule('night ${x} "1"', '0 23 * * *', 1, { max_size: -1, time_zone: 'Europe/Berlin' }),
  schedule('once', null, 1, { start_time: '2031-02-01T00:00:00Z' }),
  action('up', 'cron(0 7 ? * MON *)', 3, { start_time: '2031-01-01T00:00:00Z', timezone: 'Asia/Tokyo' }),
  action('tick', 'rate(2 hours)', 1),
];

async function withConsoleActions() {
  const site = await estate([schedule('up', '0 13 * * *', 6), action('open', 'cron(0 13 * * ? *)', 6)]);
  site.aws.seedState(
    writeState(
      scratch(),
      'console',
      UNMANAGED.map(({ stored }) => stored),
    ),
  );
  return site;
}

test('the blocks declare what AWS has, under names that are free', async () => {
  const { cwd, write } = await withConsoleActions();
  const { actions, files } = await adopt({ cwd });
  expect(
    actions
      .filter(({ skipped }) => skipped)
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['once', 'tick']);
  const [{ language, text }] = files;
  expect([language, files.length]).toEqual(['hcl', 1]);
  expect(text).toContain('resource "aws_appautoscaling_scheduled_action" "up_2"');
  expect(text).toMatch(/max_size += -1/);
  expect(text.match(/^import \{\n.*\n.*/gm)).toEqual([
    'import {\n  to = aws_autoscaling_schedule.night_x_1_\n  id = "web/night $${x} \\"1\\""',
  ]);

  const valuesOf = ({ actions: rows }, names) =>
    rows
      .filter(({ name }) => names.includes(name))
      .map(({ kind, name, target, schedule, timeZone, endTime, minSize, maxSize, desiredCapacity }) =>
        JSON.stringify([kind, name, target, schedule, timeZone, endTime, minSize, maxSize, desiredCapacity]),
      )
      .filter((row) => !row.includes('"group-schedule","up"'))
      .sort();
  const names = ['night ${x} "1"', 'up'];
  const live = valuesOf(await list({ cwd }), names);
  write('new/main.tf', text);
  expect(valuesOf(await list({ cwd, targets: ['new'], offline: true }), names)).toEqual(live);
  expect(live).toHaveLength(2);
});

test('the command warns on standard error, and overwrites no file', async () => {
  const { aws, cwd, read } = await withConsoleActions();
  const run = (...flags) => cli(['adopt', '--name', 'night*', ...flags], { cwd, env: aws.env() });
  const printed = await run();
  expect(printed).toMatchObject({ code: 0, stderr: expect.stringContaining('not scanned may own') });
  expect(printed.stdout).not.toContain('appautoscaling');
  const before = read('main.tf');
  expect((await run('--output', 'main.tf')).code).toBe(1);
  expect(read('main.tf')).toBe(before);
  expect(await run('--output', 'adopted.tf')).toMatchObject({ code: 0, stdout: '' });
  expect(read('adopted.tf')).toBe(printed.stdout);
  expect(aws.writes()).toEqual([]);
});

test('a Pulumi stack gets an import file, and code where there is no import', async () => {
  const { cwd, write } = await withConsoleActions();
  const resource = (type, outputs) => ({
    urn: `urn:pulumi:dev::shop::${type}::it`,
    type,
    outputs: { region: 'us-east-1', ...outputs },
  });
  const target = {
    serviceNamespace: 'ecs',
    resourceId: 'service/c/s',
    scalableDimension: 'ecs:service:DesiredCount',
  };
  const resources = [
    resource('aws:autoscaling/group:Group', { name: 'web' }),
    resource('aws:appautoscaling/target:Target', target),
  ];
  write('stack.json', JSON.stringify({ version: 3, deployment: { resources } }));
  const options = { cwd, targets: ['stack.json'], names: ['up'] };

  const files = Object.fromEntries(
    (await adopt(options)).files.map(({ language, text }) => [language, text]),
  );
  expect(JSON.parse(files['pulumi-import'])).toEqual({
    resources: [{ type: 'aws:autoscaling/schedule:Schedule', name: expect.any(String), id: 'web/up' }],
  });
  const made = [];
  const aws = {
    appautoscaling: {
      ScheduledAction: class {
        constructor(_name, inputs) {
          made.push(inputs);
        }
      },
    },
  };
  new Function('aws', files.typescript)(aws);
  expect(made).toMatchObject([
    { ...target, name: 'up', startTime: '2031-01-01T00:00:00Z', scalableTargetAction: { minCapacity: 3 } },
  ]);
  await expect(adopt({ ...options, output: 'both.txt' })).rejects.toThrow('one file cannot hold');
});

test('--all reaches a group that no state holds, in the tool that is asked for', async () => {
  const { aws, cwd } = await estate([schedule('up', '0 13 * * *', 6)]);
  aws.groupSchedules.put({ group: 'batch', name: 'night', schedule: '0 23 * * *', minSize: 1 });
  aws.groupSchedules.put({ group: 'a/b', name: 'slash', schedule: '0 23 * * *', minSize: 1 });
  aws.at({ region: 'eu-west-1' }).groupSchedules.put({ group: 'far', name: 'far', schedule: '0 1 * * *' });
  expect((await adopt({ cwd })).actions).toEqual([]);

  const { actions, files } = await adopt({ cwd, all: true });
  expect(actions).toMatchObject([
    { name: 'slash', skipped: expect.stringContaining('cannot import') },
    { name: 'night', source: 'terraform.tfstate', tool: 'terraform', skipped: null },
  ]);
  expect(files[0].text).toContain('# In 123456789012, us-east-1. No scanned state holds its group.');
  const { stdout } = await cli(['adopt', '--all', '--tool', 'pulumi'], { cwd, env: aws.env() });
  expect(JSON.parse(stdout).resources).toMatchObject([{ id: 'batch/night' }]);
});
