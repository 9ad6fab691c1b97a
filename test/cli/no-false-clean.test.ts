// Each of these runs judges less than it seems to, and must say so.
import { exec } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { tree } from '../stores/tree.js';
import { CLI, cli } from '../support/cli.js';
import { fixture, scratch } from '../support/files.js';

const STATE = readFileSync(fixture('terraform/stale-start-aws6.46/terraform.tfstate'));

function run(line, cwd, input?) {
  return cli([...line.split(' '), '--format', 'json'], { cwd, input });
}

test('empty standard input is an error, and an empty file is not', async () => {
  const cwd = tree({ 'terraform.tfstate': '' });
  const piped = await run('scan - --offline', cwd, '');
  expect([piped.code, piped.json.states[0].error]).toEqual([
    1,
    { code: 'no-states', message: 'Standard input: It is empty. Check the command that feeds it.' },
  ]);
  expect((await run('scan terraform.tfstate --offline', cwd)).code).toBe(0);
});

test('so is the pipe of a command that failed', async () => {
  const script = `'${process.execPath}' '${CLI}' scan <(false) --offline`;
  await expect(promisify(exec)(script, { cwd: scratch(), shell: 'bash' })).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Check the command that feeds it.'),
  });
});

test.each([
  ['--workspace staging', '--workspace needs a terraform:, tofu: or terragrunt: target'],
  ['--stack dev', '--stack needs a pulumi: target'],
  ['--all-stacks', '--all-stacks needs a pulumi: target'],
])('repair %s writes nothing where it could narrow no target', async (flags, message) => {
  const cwd = tree({ 'terraform.tfstate.d/prod/terraform.tfstate': STATE });
  const { code, stderr } = await run(`repair --offline --yes ${flags}`, cwd);
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
  expect(readFileSync(join(cwd, 'terraform.tfstate.d/prod/terraform.tfstate'))).toEqual(STATE);
});

test.each([
  [
    '--offline --rule lost-end-time',
    ['lost-end-time was not checked: it needs AWS, so leave out --offline.'],
  ],
  ['--live-from live.json --rule failed-run', ['failed-run was not checked: it needs --deep.']],
  ['--live-from live.json --rule lost-end-time', []],
  ['--offline --rule stale-start-time', []],
  ['--offline', []],
])('scan %s says which named rules had nothing to go on', async (flags, messages) => {
  const cwd = tree({ 'a.tfstate': STATE, 'live.json': '{"ScheduledActions":[]}' });
  const { json } = await run(`scan a.tfstate ${flags}`, cwd);
  expect(json.notices.map(({ message }) => message)).toEqual(messages);
});

test('a pre-apply rule has a plan to go on, even offline', async () => {
  const cwd = tree({ 'plan.json': readFileSync(fixture('terraform/stale-start-aws6.46/show-plan.json')) });
  const { json } = await run(
    'scan plan.json --offline --rule off-cron-start --now 2026-12-25T11:00:00Z',
    cwd,
  );
  expect([json.findings.length > 0, json.notices]).toEqual([true, []]);
});

test('a configuration file as the target points to its folder', async () => {
  const { json } = await run('scan main.tf --offline', tree({ 'main.tf': 'locals {}\n' }));
  expect(json.states[0].error?.message).toBe(
    'main.tf: It is configuration, and no state. Name its folder instead.',
  );
});

test('the root of a Terragrunt repository points to its target', async () => {
  const cwd = tree({
    'live/a/terragrunt.hcl': 'terraform {\n  source = "../../shop"\n}\n',
    'shop/main.tf': 'locals {}\n',
  });
  const { code, json } = await run('scan --offline', cwd);
  expect([code, json.states[0].error?.message]).toEqual([
    1,
    'No state or Terraform configuration was found in this folder. Its state is kept elsewhere. Run: schedfix scan terragrunt:.',
  ]);
});
