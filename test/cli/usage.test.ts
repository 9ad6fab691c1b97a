import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import moment from 'moment-timezone';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/commands/main.js';
import { cli } from '../support/cli.js';
import { ROOT, scratch } from '../support/files.js';

test.each([
  ['scna', 'Did you mean scan?'],
  ['scan --ofline', 'Did you mean --offline?'],
  ['repair --dryrun --yes', 'Did you mean --dry-run?'],
  ['repair --offline --dry-run=1 --yes', '--dry-run takes no value'],
  ['scan --rule lost-end', 'Did you mean lost-end-time?'],
  ['repair --allow stale-strat-time', 'Did you mean stale-start-time?'],
  ['explain lost-timezon', 'Did you mean lost-timezone?'],
  ['explain lost-timezone lost-end-time', 'Name one rule'],
  ['scan --format jsno', 'json'],
  ['scan --format', '--format needs a value'],
  ['scan -o', 'no flag -o. See'],
  ['scan -y', 'no flag -y.'],
  ['repair --offline --yes --address=', '--address needs a value'],
  ['scan --region a --region b', 'more than once'],
  ['scan --region evil.example', 'is not an AWS region'],
  ['scan --now yesterday', 'with its offset'],
  ['scan --shard 3/2', 'from 1 to N'],
  ['scan --concurrency 0', 'whole number'],
  ['scan --account 123', '12 digits'],
  ['scan --offline --live-from live.json', 'cannot go with'],
  ['scan --offline --config-dir nowhere', 'is not a folder'],
  ['scan --offline --tf-plan show-state.json', 'is no plan'],
  ['timeline --days 0', '--days takes'],
  ['repair --offline --yes --now 2030-01-01T00:00:00Z', '--now is refused'],
  ['repair --offline --yes --format html', '--dry-run'],
  ['repair --offline --yes -', '--output FILE'],
  ['repair --refresh-only', '--via pulumi'],
  ['repair --offline --save-plan terraform.tfstate', 'was not overwritten'],
  ['scan --offline --write-baseline main.tf', 'was not overwritten'],
  ['migrate m.yaml --via state', 'use --via source'],
  ['migrate m.yaml --via sorce', 'takes aws, source or pulumi, and not "sorce"'],
  ['migrate m.yaml --refresh-only', 'nothing would be migrated. Leave it out'],
  ['--debug=false migrate m.yaml --start-time next', 'Leave out --start-time'],
  ['adopt --offline', 'Leave out --offline'],
  ['apply', 'Name one plan'],
  ['apply terraform.tfstate --yes', 'is not a schedfix plan'],
  ['rollback --yes', 'no run to roll back'],
])('%s is refused in one line, and writes nothing', async (line, message) => {
  const cwd = scratch('terraform/stale-start-aws6.46');
  const files = () => readdirSync(cwd).map((name) => [name, readFileSync(join(cwd, name), 'utf8')]);
  const before = files();
  const { code, stderr } = await cli(line.split(' '), { cwd });
  expect(stderr).toContain(message);
  expect(stderr).toMatch(/^schedfix: .*\n$/);
  expect(code).toBe(1);
  expect(files()).toEqual(before);
});

test('--debug adds the stack trace', async () => {
  expect((await cli(['scan', '--now', 'x', '--debug'], { cwd: scratch() })).stderr).toMatch(/\n\s+at /);
});

test('a failed run still answers --format json with JSON', async () => {
  const { json } = await cli(['scan', '--live-from', 'absent.json', '--format', 'json'], { cwd: scratch() });
  expect(json).toMatchObject({ schemaVersion: 1, error: { code: 'invalid-recording' }, findings: [] });
});

test.each(COMMANDS.map(({ name }) => name))(
  '%s --help has examples, and the docs have its flags',
  async (command) => {
    const { code, stdout } = await cli([command, '--help'], { cwd: ROOT });
    expect(code).toBe(0);
    expect(stdout).toMatch(new RegExp(`Examples:[^]*schedfix ${command}`));
    const page = readFileSync(join(ROOT, 'docs/commands.md'), 'utf8');
    expect(stdout.match(/--[a-z-]+/g).filter((flag) => !page.includes(flag))).toEqual([]);
  },
);

test('"help scan" is the help of scan, with its everyday flags first and the value that each takes', async () => {
  const { stdout } = await cli(['help', 'scan'], { cwd: ROOT });
  expect(stdout).toMatch(
    /Usage: schedfix scan .*\n\nEveryday flags:\n +--offline .*\n +--format +text\|json\|/,
  );
  expect(stdout).toMatch(/--settings +FILE: the settings file \[default: schedfix.yaml\]\n/);
});

test('--version prints the version of the package, and names the zone data beside it', async () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  for (const words of [['--version'], ['scan', '--version']])
    expect(await cli(words, { cwd: scratch() })).toMatchObject({
      stdout: `${version}\n`,
      stderr: `IANA time zone data ${moment.tz.dataVersion}\n`,
    });
});

test('completion prints a script, which then gets commands and flags', async () => {
  const run = async (...args) => (await cli(args, { cwd: ROOT, env: { SHELL: '/bin/bash' } })).stdout;
  expect(await run('completion')).toContain('--get-yargs-completions');
  expect((await run('--get-yargs-completions', 'schedfix', '')).split('\n')).toContain('rollback');
  expect((await run('--get-yargs-completions', 'schedfix', 'repair', '--dr')).split('\n')).toContain(
    '--dry-run',
  );
});

test('completing the value of a flag prints no error', async () => {
  const args = ['--get-yargs-completions', 'schedfix', 'scan', '--format', 'js'];
  const { stdout, stderr } = await cli(args, { cwd: ROOT, env: { SHELL: '/bin/bash' } });
  expect([stdout, stderr]).toEqual(['json\n', '']);
});

test("explain lists the rules, and prints a rule's page", async () => {
  const cwd = scratch();
  expect((await cli(['explain'], { cwd })).stdout).toMatch(/^lost-end-time +AWS has lost an end time$/m);
  const words = (text) => text.split(/\s+/);
  expect(words((await cli(['explain', 'lost-end-time'], { cwd })).stdout)).toEqual(
    words(readFileSync(join(ROOT, 'docs/rules/lost-end-time.md'), 'utf8')),
  );
});
