import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli } from '../support/cli.js';
import { fixture, scratch } from '../support/files.js';

const NOW = '--offline --now 2026-12-25T12:00:00Z';
const run = (line, cwd = scratch('terraform/stale-start-aws6.46')) => cli(line.split(' '), { cwd });

test.each([
  [
    `repair --dry-run ${NOW} --address none`,
    'The plan changes nothing, but --address leaves out 7 resources.',
  ],
  [
    `repair --dry-run ${NOW} --rule pinned-start-time`,
    expect.stringMatching(/^The plan changes nothing, but 1 repair is held back: /),
  ],
  ['repair --offline absent', 'The plan changes nothing, but 1 state could not be checked in full.'],
  ['timeline --offline absent', '1 state could not be checked in full.'],
])('the last line of "%s" claims no more than is so', async (line, closing) => {
  expect((await run(line)).stdout.trimEnd().split('\n').at(-1)).toEqual(closing);
});

test.each([
  ['terraform.tfstate', true],
  ['terraform.tfstate absent', false],
])('ok in the JSON of "repair %s" agrees with the exit code', async (targets, ok) => {
  const { code, json } = await run(`repair ${targets} --offline --yes --format json`);
  expect([code, json.ok]).toEqual([ok ? 0 : 1, ok]);
});

test('a dry run of apply lists sources, and one of rollback changes', async () => {
  const cwd = scratch('terraform/stale-start-aws6.46');
  await run('repair --offline --address *.Test --save-plan plan.json', cwd);
  expect((await run('apply plan.json --dry-run --format json', cwd)).json).toMatchObject({
    pendingSources: ['terraform.tfstate'],
  });
  await run('apply plan.json --yes', cwd);
  expect((await run('apply plan.json --dry-run', cwd)).stdout).toMatch(
    /^Nothing is left to apply.\nThe states and AWS were not read/,
  );
  expect((await run('rollback --dry-run --format json', cwd)).json).toMatchObject({
    pendingChanges: [{ address: 'aws_autoscaling_schedule.Test', field: 'startTime', from: null }],
  });
});

test('git applies the configuration edits that a dry run prints', async () => {
  const [printed, written] = [0, 1].map(() => scratch('terraform/sizes-tf1.15.5-aws6.46.0'));
  const { stdout } = await run('repair --offline --dry-run', printed);
  execFileSync('git', ['apply', '-p0'], { cwd: printed, input: stdout });
  await run('repair --offline --write-config --yes', written);
  const [patched, edited] = [printed, written].map((cwd) => readFileSync(join(cwd, 'main.tf'), 'utf8'));
  expect(patched).toBe(edited);
  expect(patched).not.toBe(readFileSync(fixture('terraform/sizes-tf1.15.5-aws6.46.0/main.tf'), 'utf8'));
});

test('a warning about a file names it once', async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'bad.tf'), 'resource "aws_autoscaling_schedule" "x" {\n  a = =\n');
  expect((await run('scan --offline', cwd)).stdout).toMatch(/^warning {2}bad\.tf:\d: It could not be parsed/);
});
