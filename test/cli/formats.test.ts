import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { XMLValidator } from 'fast-xml-parser';
import { expect, test } from 'vitest';
import { cli } from '../support/cli.js';
import { scratch } from '../support/files.js';
import { groupSchedule, writeState } from '../support/states.js';

const HOSTILE_KEY = '<img src=x>|`a`"\'\u001B[31m\u009B2J\u202E\n$(touch pwned)';

function run(line) {
  const cwd = scratch();
  writeState(cwd, 'a.tfstate', [
    groupSchedule(
      'g',
      'g',
      { start_time: '2020-07-01T01:00:00Z', recurrence: '0 3 * * *' },
      { key: HOSTILE_KEY },
    ),
  ]);
  writeFileSync(join(cwd, 'cut.tfstate'), '{"version": 4, "serial"');
  return cli([...line.split(' '), '--offline'], { cwd });
}

const LINES = [
  ...['text', 'json', 'html', 'sarif', 'markdown', 'junit'].map((format) => `scan --format ${format}`),
  ...['text', 'json', 'html', 'markdown'].map((format) => `repair --dry-run --format ${format}`),
  ...['text', 'json', 'html'].map((format) => `timeline --format ${format}`),
];

test.each(LINES)('%s shows the unread state, and keeps a hostile key as text', async (line) => {
  const { code, stdout } = await run(line);
  expect(code).toBe(1);
  expect(stdout).toContain('cut.tfstate');
  expect(stdout).toContain('aws_autoscaling_schedule');
  expect(['\u001B', '\u009B', '\u202E'].filter((char) => stdout.includes(char))).toEqual([]);
  if (/html|junit/.test(line)) expect(stdout).not.toContain('<img src=x>');
  if (/junit/.test(line)) expect(XMLValidator.validate(stdout)).toBe(true);
});

test('SARIF points at the block, and carries the fingerprint and the help', async () => {
  const cwd = scratch('terraform/stale-start-aws6.46');
  const args = ['scan', '--offline', '--now', '2026-12-25', '--rule', 'pinned-start-time', '--format'];
  const [{ fingerprint }] = (await cli([...args, 'json'], { cwd })).json.findings;
  const [{ tool, results }] = (await cli([...args, 'sarif'], { cwd })).json.runs;
  expect(results).toMatchObject([
    {
      ruleId: 'pinned-start-time',
      locations: [{ physicalLocation: { artifactLocation: { uri: 'main.tf' }, region: { startLine: 36 } } }],
    },
  ]);
  expect(Object.values(results[0].partialFingerprints)).toContain(fingerprint);
  expect(tool.driver.rules.find(({ id }) => id === 'pinned-start-time').help.markdown).toContain(
    'start_time',
  );
});

test('the timeline of the lost window marks the runs that should not happen', async () => {
  const cwd = scratch('terraform/lost-window-aws5.38');
  const args = [
    'timeline',
    'damaged.tfstate',
    '--live-from',
    'damaged.live.json',
    '--now',
    '2030-02-21',
    '--address',
    '*.untouched',
  ];
  const { code, stdout } = await cli(args, { cwd });
  expect(code).toBe(0);
  expect(stdout).toContain('1 action. 6 runs should not happen.');
  expect(stdout.split('\n').filter(({ length }) => length > 80)).toEqual([]);
  expect(
    JSON.stringify((await cli([...args, '--days', '1', '--format', 'json'], { cwd })).json.timeline),
  ).toContain('2030-02-21T01:45:00Z');
});
