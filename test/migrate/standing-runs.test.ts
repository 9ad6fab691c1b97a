// What later scans make of the runs in the data folder.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apply, isComplete, list, migrate, rollback, scan } from '../../src/index.js';
import { writeTerraformPlan } from '../forecast/plans.js';
import { nightly, exported, site, URN } from '../pulumi/stacks.js';
import { cli } from '../support/cli.js';
import { action, estate, schedule } from './estate.js';

const GROW = [{ set: { maxSize: 50 } }];
const rulesIn = async (options) => (await scan(options)).findings.map(({ rule }) => rule);

async function discarded() {
  const up = schedule('up', '0 13 * * *', 6, { min_size: 0 });
  const made = await estate([up]);
  const old = made.read('main.tf');
  await apply((await made.planFor(GROW)).plan, { cwd: made.cwd });
  const edited = made.read('main.tf');
  expect(await rulesIn({ cwd: made.cwd })).toEqual([]);
  made.write('main.tf', old);
  return { ...made, up, edited };
}

test("a discarded edit is owed, and the finding's command makes it", async () => {
  const { cwd, read, edited } = await discarded();
  const { findings } = await scan({ cwd, offline: true });
  expect(findings).toMatchObject([{ rule: 'owed-edit', declared: 12, stored: 50 }]);
  expect((await cli([...findings[0].command.split(' ').slice(1), '--yes'], { cwd })).code).toBe(0);
  expect([read('main.tf'), await rulesIn({ cwd })]).toEqual([edited, []]);
});

test('a migration that only makes the edit again still names drift in another field', async () => {
  const { aws, planFor } = await discarded();
  aws.groupSchedules.update('up', { minSize: 3 });
  const { plan, notices } = await planFor(GROW);
  expect(plan.entries.map(({ type }) => type)).toEqual(['configuration']);
  expect(notices.map(({ message }) => message).join()).toMatch(/aws_autoscaling_schedule.up in .*min_size/);
});

test.for(['the settings', 'their backends'])(
  'the command for a shared module names all its states, where %s give their roots',
  async (route) => {
    const up = (env) =>
      schedule('up', '0 13 * * *', 6, {
        group: env,
        written: { autoscaling_group_name: { hcl: 'var.env' } },
      });
    const module = `variable "env" {}\n${up('').block}`;
    const { cwd, aws, read, write } = await estate(
      { dev: [up('dev')], prod: [up('prod')] },
      { 'modules/m/main.tf': module },
    );
    const targets = ['dev', 'prod'].map((env) => {
      const state = JSON.parse(read(`${env}/terraform.tfstate`));
      state.resources[0].module = 'module.m';
      aws.s3.put('states', `${env}.tfstate`, JSON.stringify(state));
      rmSync(join(cwd, env, 'terraform.tfstate'));
      const backend = `terraform {\n  backend "s3" {\n    bucket = "states"\n    key = "${env}.tfstate"\n  }\n}\n`;
      write(`${env}/main.tf`, `${backend}module "m" {\n  source = "../modules/m"\n  env = "${env}"\n}\n`);
      return {
        target: `s3://states/${env}.tfstate`,
        lockTable: false,
        ...(route === 'the settings' && { configDir: env }),
      };
    });
    write('schedfix.yaml', JSON.stringify({ version: 1, targets: ['.', ...targets] }));
    await apply((await migrate({ cwd, steps: GROW, writeConfig: true })).plan, { cwd });
    const edited = read('modules/m/main.tf');
    write('modules/m/main.tf', module);

    const [{ command }] = (await scan({ cwd, rules: ['owed-edit'] })).findings;
    expect(command).toContain('repair s3://states/dev.tfstate s3://states/prod.tfstate');
    expect((await cli([...command.split(' ').slice(1), '--yes'], { cwd })).code).toBe(0);
    expect(read('modules/m/main.tf')).toBe(edited);
  },
);

test('another migration with nothing to do still names the owed edit', async () => {
  const { cwd, write } = await discarded();
  write('m.yaml', 'version: 1\nsteps:\n  - set: { minSize: 0 }\n');
  expect((await cli(['migrate', 'm.yaml'], { cwd })).stdout.replace(/\s+/g, ' ')).toContain(
    "The plan changes nothing, but an earlier run's edit is owed for aws_autoscaling_schedule.up",
  );
});

test('nothing is owed after a rollback', async () => {
  const { cwd } = await discarded();
  expect((await rollback({ cwd })).ok).toBe(true);
  expect(await rulesIn({ cwd })).toEqual([]);
});

test('a Terraform plan that would undo a migration is stopped', async () => {
  const { cwd, up } = await discarded();
  up.stored.instances[0].attributes.max_size = 50;
  writeTerraformPlan(cwd, [[up.stored, ['update'], { max_size: 12 }]]);
  expect((await scan({ cwd, targets: ['tfplan.json'], offline: true })).findings).toMatchObject([
    { rule: 'owed-edit', stored: 50, repairs: [{ summary: expect.stringContaining('set max_size to 50') }] },
  ]);
});

test("a state that is scanned without its configuration is held against the run's own files", async () => {
  const { cwd, aws, read, write, edited, planFor } = await discarded();
  const old = read('main.tf');
  const blind = () => {
    aws.s3.put('states', 'a.tfstate', read('terraform.tfstate'));
    return scan({ cwd, targets: ['s3://states/a.tfstate'], strict: true });
  };
  const owed = (size) => [
    { rule: 'owed-edit', advice: expect.stringContaining(`In main.tf, set max_size to ${size}`) },
  ];
  expect((await blind()).findings).toMatchObject(owed(50));

  write('main.tf', edited);
  await apply((await planFor([{ set: { maxSize: 60 } }])).plan, { cwd });
  const healthy = await blind();
  expect([isComplete(healthy), healthy.findings, healthy.notices]).toEqual([true, [], []]);
  write('main.tf', old);
  expect((await blind()).findings).toMatchObject(owed(60));

  rmSync(join(cwd, 'main.tf'));
  const elsewhere = await blind();
  expect([isComplete(elsewhere), elsewhere.findings, elsewhere.notices]).toEqual([
    true,
    [],
    [{ message: expect.stringContaining('The edits of 2 runs') }],
  ]);
});

test("a scan from a root's folder names the data folder above it", async () => {
  const { cwd, planFor } = await estate({ 'envs/prod': [schedule('up', '0 13 * * *', 6)] });
  await apply((await planFor(GROW)).plan, { cwd });
  const noticesWith = async (options) => (await scan({ cwd: join(cwd, 'envs/prod'), ...options })).notices;
  expect(await noticesWith({})).toEqual([{ message: expect.stringContaining('--data-dir ../../.schedfix') }]);
  expect(await noticesWith({ dataDir: '../../.schedfix' })).toEqual([]);
});

test("a stack's edit is owed, in the stack and in a preview, until the program has it", async () => {
  const { options, write, read, cwd } = await site({
    'dev.json': exported(nightly({ outputs: { startTime: undefined } })),
  });
  const steps = [{ set: { maxSize: 8000 } }];
  const run = () => migrate({ ...options, steps, via: 'aws', allow: ['unedited-source'] });
  expect((await apply((await run()).plan, options)).ok).toBe(true);
  expect(await rulesIn(options)).toContain('owed-edit');
  expect((await run()).plan.heldBack).toMatchObject([
    { reason: expect.stringContaining('the next update would undo it') },
  ]);

  const [oldState] = JSON.parse(read('dev.json')).deployment.resources;
  const previewed = (maxSize) => {
    const newState = { urn: URN, inputs: { ...oldState.inputs, maxSize } };
    write(
      'preview.json',
      JSON.stringify({ steps: [{ op: 'update', urn: URN, oldState, newState }], changeSummary: {} }),
    );
    return rulesIn({ cwd, targets: ['preview.json'], offline: true });
  };
  expect([await previewed(9000), await previewed(8000)]).toEqual([['owed-edit'], []]);
});

test('an edit that was left to a person, in a source that is not read, fails a strict scan', async () => {
  const { cwd, planFor, read, write } = await estate([schedule('up', '0 13 * * *', 6)]);
  const source = read('main.tf');
  rmSync(join(cwd, 'main.tf'));
  expect(isComplete(await scan({ cwd, strict: true }))).toBe(true);
  const { run } = await apply((await planFor(GROW, { allow: ['unedited-source'] })).plan, { cwd });
  const result = await scan({ cwd, strict: true });
  expect([isComplete(result), result.coverage.unknown]).toMatchObject([
    false,
    [{ field: 'maxSize', reason: expect.stringContaining(run) }],
  ]);
  write('main.tf', source.replace('max_size = 12', 'max_size = 50'));
  expect(isComplete(await scan({ cwd, strict: true }))).toBe(true);
});

test("schedfix's own pause is listed in every format, and is a finding only without its data folder", async () => {
  const window = action('sale', 'cron(0 9 * * ? *)', 3, {
    start_time: '2031-02-01T00:00:00Z',
    resourceId: 'service/c/t',
  });
  const { cwd, planFor } = await estate([
    schedule('up', '0 13 * * *', 6),
    action('out', 'cron(0 8 * * ? *)', 3),
    window,
  ]);
  await apply(
    (await planFor([{ pause: { until: '2031-01-20T00:00:00Z' } }], { allow: ['zero-capacity'] })).plan,
    { cwd },
  );
  const paused = Object.fromEntries(
    (await list({ cwd })).actions.map(({ name, pausedUntil }) => [name, pausedUntil]),
  );
  expect(paused).toEqual({ up: '2031-01-20T13:00:00Z', out: '2031-01-20T08:00:00Z', sale: null });
  for (const [format, words] of [
    ['text', 'paused until 2031-01-20 13:00'],
    ['markdown', 'paused until 2031-01-20 13:00'],
    ['csv', ',pausedUntil,'],
  ])
    expect((await cli(['list', '--format', format], { cwd })).stdout).toContain(words);
  expect(await rulesIn({ cwd })).not.toContain('paused-action');
  expect((await scan({ cwd, dataDir: 'other', rules: ['paused-action'] })).findings).toMatchObject([
    { address: 'aws_autoscaling_schedule.up', message: expect.stringContaining('skips 12 runs') },
  ]);
});

test('the advice of paused-action lifts a pause', async () => {
  const { cwd, planFor, aws } = await estate([schedule('up', '0 13 * * *', 6)]);
  await apply(
    (await planFor([{ pause: { until: '2031-01-20T00:00:00Z' } }], { allow: ['zero-capacity'] })).plan,
    {
      cwd,
      dataDir: 'other',
    },
  );
  expect(aws.groupSchedules.get('up').startTime).toBe('2031-01-20T13:00:00Z');
  await apply((await planFor([{ set: { startTime: null } }])).plan, { cwd });
  expect(aws.groupSchedules.get('up').startTime).toBe('2031-01-08T13:00:00Z');
});
