import { exec, execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { CLI, cli } from '../support/cli.js';
import { fixture, scratch } from '../support/files.js';
import { FAR_END, groupSchedule, targetAction, writeState } from '../support/states.js';

async function broken(key?: string) {
  const aws = await fakeAws();
  const cwd = scratch();
  const path = writeState(cwd, 'a.tfstate', [
    groupSchedule('stale', 'g', { start_time: '2020-07-01T01:00:00Z' }, { key }),
    targetAction('lost', 'service/c/s', {}, { key }),
    targetAction('overdue', 'service/c/s', { end_time: '2020-01-01T00:00:00Z' }, { key }),
  ]);
  aws.seedState(path);
  for (const name of ['lost', 'overdue']) aws.targetActions.update(name, { endTime: null });
  const run = (line, options = {}) =>
    cli(line.split(' '), { cwd, ...options, env: { ...aws.env(), ...options.env } });
  return { aws, cwd, path, run, original: readFileSync(path, 'utf8') };
}

test('--dry-run shows a coloured diff of state and of each AWS write, and the flag for what is held back', async () => {
  const { run } = await broken();
  const { code, stdout } = await run('repair --dry-run', { env: { FORCE_COLOR: '1' } });
  expect(code).toBe(0);
  expect(stdout).toContain('\u001B[31m- start_time = "2020-07-01T01:00:00Z"');
  expect(stdout).toContain(`\u001B[32m+ EndTime = "${FAR_END}"`);
  expect(stdout).toMatch(/Held back[^]*register-scalable-target[^]*--allow overdue-action/);
});

test('without a terminal and without --yes, nothing is written', async () => {
  const { aws, run, path, original } = await broken();
  expect(await run('repair', { input: 'yes\n' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--yes'),
  });
  expect([aws.writes(), readFileSync(path, 'utf8')]).toEqual([[], original]);
});

test('--detailed-exitcode is 2 while changes are pending or held back', async () => {
  const { run } = await broken();
  const code = async (flags) => (await run(`repair --detailed-exitcode ${flags}`)).code;
  expect(await code('--dry-run --skip-rule overdue-action')).toBe(2);
  expect(await code('--yes')).toBe(2);
  expect(await code('--yes --allow overdue-action')).toBe(0);
  expect(await code('--dry-run')).toBe(0);
});

test('JSON gives the envelope with the changes and outcomes', async () => {
  const { json } = await (await broken()).run('repair --yes --skip-rule one-way-schedule --format json');
  expect(json).toMatchObject({
    schemaVersion: 1,
    states: [{ status: 'ok' }],
    findings: [{ rule: 'lost-end-time' }, { rule: 'overdue-action' }, { rule: 'stale-start-time' }],
    plan: { heldBack: [{ flag: '--allow overdue-action' }] },
    run: expect.any(String),
    changes: [
      { target: 'aws', field: 'endTime', from: null, to: FAR_END },
      { target: 'state', field: 'startTime', to: null },
    ],
    outcomes: [{ source: 'a.tfstate', status: 'applied' }],
  });
});

test('a state on standard input goes to --output, and reaches AWS only with --via aws', async () => {
  const { aws, cwd, run, original: input } = await broken();
  expect((await run('repair - --output out.tfstate --yes', { input })).stdout).toContain('--via aws');
  expect(aws.writes()).toEqual([]);
  expect(readFileSync(join(cwd, 'out.tfstate'), 'utf8')).toBe(
    input.replace('"2020-07-01T01:00:00Z"', 'null').replace('"serial": 1', '"serial": 2'),
  );
  expect((await run('repair - --output out.tfstate --yes --via aws', { input })).code).toBe(0);
  expect(aws.targetActions.get('lost').endTime).toBe(FAR_END);
});

test.each(['plain', 'a "b" $(exit 3) \'c\' * \u001B[0m\u202E'])(
  "each finding's command cures it when a shell runs it (key %j)",
  async (key) => {
    const { aws, cwd, run } = await broken(key);
    const scan = 'scan --skip-rule one-way-schedule --format json';
    const { findings } = (await run(scan)).json;
    expect(findings).toHaveLength(3);
    for (const { command } of findings) {
      const script = `schedfix() { '${process.execPath}' '${CLI}' "$@" --yes; }; ${command}`;
      await promisify(exec)(script, {
        cwd,
        shell: 'bash',
        env: { ...process.env, ...aws.env(), LC_ALL: 'C' },
      });
    }
    expect((await run(scan)).json.findings).toEqual([]);
  },
);

test("a finding's command keeps in sight the other state that manages its action", async () => {
  const { aws, cwd, run } = await broken();
  writeState(cwd, 'b.tfstate', [targetAction('lost', 'service/c/s', { end_time: '2098-01-01T00:00:00Z' })]);
  const [{ command }] = (await run('scan --rule lost-end-time --format json')).json.findings;
  expect(command).toMatch(/^schedfix repair a\.tfstate b\.tfstate --rule /);
  await run(`${command.replace('schedfix ', '')} --yes`);
  expect(aws.writes()).toEqual([]);
});

test("a finding's command keeps in sight the state that holds its group", async () => {
  const cwd = scratch();
  const state = JSON.parse(readFileSync(fixture('terraform/stale-start-aws6.46/terraform.tfstate'), 'utf8'));
  const group = state.resources.find(({ type }) => type === 'aws_autoscaling_group');
  group.instances[0].attributes.mixed_instances_policy = [
    { instances_distribution: [{ on_demand_base_capacity: 3 }] },
  ];
  writeState(cwd, 'g/terraform.tfstate', [group]);
  writeState(cwd, 's/terraform.tfstate', [
    groupSchedule('night', 'app', { min_size: 0, max_size: 1, desired_capacity: 0 }),
  ]);
  const block =
    'resource "aws_autoscaling_schedule" "night" {\n  min_size = 0\n  max_size = 1\n  desired_capacity = 0\n}\n';
  writeFileSync(join(cwd, 's/main.tf'), block);

  const scan = await cli(['scan', '--offline', '--rule', 'max-below-on-demand-base', '--format', 'json'], {
    cwd,
  });
  await cli([...scan.json.findings[0].command.split(' ').slice(1), '--yes'], { cwd });
  expect(readFileSync(join(cwd, 's/main.tf'), 'utf8')).toMatch(/max_size += 3/);
});

test('the command for a block with many instances edits that block', async () => {
  const cwd = scratch('terraform/fifty-schedules-aws6.46');
  const scan = async () =>
    (await cli(['scan', '--offline', '--rule', 'implicit-zero-size', '--format', 'json'], { cwd })).json
      .findings;
  const [{ command }] = await scan();
  const [, ...words] = command.replaceAll("'", '').split(' ');
  expect((await cli([...words, '--yes'], { cwd })).stdout).toContain('1 applied');
  expect(await scan()).toEqual([]);
});

test.each(['--save-plan', '--output'])('%s does not replace a pipe with a file', async (flag) => {
  const { cwd, run } = await broken();
  execFileSync('mkfifo', ['pipe'], { cwd });
  const { code, stdout, stderr } = await run(`repair a.tfstate --offline --yes ${flag} pipe`);
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('Name a file.')]);
  expect(statSync(join(cwd, 'pipe')).isFIFO()).toBe(true);
});

test('a state from a process substitution goes to --output', async () => {
  const { cwd } = await broken();
  const script = `'${process.execPath}' '${CLI}' repair <(cat a.tfstate) --offline --yes --output out.tfstate`;
  await promisify(exec)(script, { cwd, shell: 'bash' });
  expect(readFileSync(join(cwd, 'out.tfstate'), 'utf8')).toContain('"serial": 2');
});

test('the command for a state from a pipe reads standard input, and does not name the pipe', async () => {
  const { cwd } = await broken();
  const script = `'${process.execPath}' '${CLI}' scan <(cat a.tfstate) --offline --fail-on never`;
  const { stdout } = await promisify(exec)(script, { cwd, shell: 'bash' });
  expect(stdout).toMatch(
    / schedfix repair - --rule stale-start-time --address \S+ --output FILE --offline$/m,
  );
});
