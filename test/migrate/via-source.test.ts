import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { apply, listRuns, plan, rollback, scan, status } from '../../src/index.js';
import { cli } from '../support/cli.js';
import { action, estate, schedule } from './estate.js';

const VIA_SOURCE = { via: 'source', writeConfig: undefined };
const OFFLINE = { ...VIA_SOURCE, offline: true };
const TO_NEW_YORK = [{ select: { zone: 'UTC' }, zone: { to: 'America/New_York', keep: 'instants' } }];
const both = () => [schedule('up', '0 2 * * TUE-SAT', 5), action('open', 'cron(0 13 * * ? *)', 5)];
const LOCK = 'provider "registry.terraform.io/hashicorp/aws" {\n  version = "5.38.0"\n}\n';

test.for([true, false])('it edits the source and nothing else (with state: %s)', async (hasState) => {
  const { aws, cwd, run, planFor, saved, read, has } = await estate(both());
  const [file, source, state] = [saved(TO_NEW_YORK), read('main.tf'), read('terraform.tfstate')];
  if (!hasState) rmSync(join(cwd, 'terraform.tfstate'));
  const { ok, held, effects } = await run(file, OFFLINE);
  expect([ok, held, aws.calls]).toEqual([true, {}, []]);
  expect(effects.map(({ laterAt }) => laterAt.slice(0, 7))).toEqual(['2031-03', '2031-03']);
  expect(read('main.tf')).toMatch(/"0 21 \* \* MON-FRI".*"cron\(0 8 \* \* \? \*\)"/s);
  if (hasState) expect(read('terraform.tfstate')).toBe(state);
  expect((await planFor(file, OFFLINE)).plan).toMatchObject({ entries: [], heldBack: [] });
  await rollback({ cwd });
  expect([read('main.tf'), has('m.lock.json')]).toEqual([source, false]);
});

test('the effects show the edited runs of an action that is not applied yet', async () => {
  const { planFor, saved } = await estate([], { 'main.tf': action('open', 'cron(0 13 * * ? *)', 5).block });
  const { effects } = await planFor(saved([{ shift: '-30m' }]), OFFLINE);
  expect(effects).toMatchObject([{ removed: [] }]);
  expect(effects[0].added[0]).toBe('2031-01-08T12:30:00Z');
});

test('a record made without state serves a run that has it', async () => {
  const { cwd, run, planFor, saved, read, write, statuses } = await estate([
    action('open', 'cron(0 13 * * ? *)', 5),
  ]);
  const [file, state] = [saved([{ scale: { maxSize: 2 } }]), read('terraform.tfstate')];
  rmSync(join(cwd, 'terraform.tfstate'));
  await run(file, OFFLINE);
  write('terraform.tfstate', state);
  expect((await planFor(file, VIA_SOURCE)).plan).toMatchObject({ entries: [], heldBack: [] });
  expect(await statuses(file)).toEqual(['open unapplied']);
  rmSync(join(cwd, 'm.lock.json'));
  expect((await planFor(file, VIA_SOURCE)).held.open).toContain('not applied yet, and is not in the record');
});

describe('what the provider would send holds a change back', () => {
  test('a start that it keeps', async () => {
    const { planFor, saved } = await estate([schedule('up', '0 8 * * *', 5)]);
    const file = saved([{ shift: '-30m' }]);
    expect((await planFor(file, OFFLINE)).held.up).toMatch(
      /one more run at the old time.*-replace=.*\[--allow skipped-run\]/,
    );
    const { plan, effects } = await planFor(file, { ...OFFLINE, allow: ['skipped-run'] });
    expect(plan.entries[0].steps[0].notes).toEqual([
      expect.stringContaining('-replace=aws_autoscaling_schedule.up'),
    ]);
    expect(effects[0].added[0]).toBe('2031-01-09T07:30:00Z');
  });

  test('a window that an old provider erases', async () => {
    const { planFor } = await estate(
      [action('sale', 'cron(0 8 * * ? *)', 5, { end_time: '2031-06-01T00:00:00Z' })],
      { '.terraform.lock.hcl': LOCK },
    );
    expect((await planFor([{ set: { maxSize: 20 } }], OFFLINE)).held.sale).toMatch(
      /erase its end 2031-06-01T00:00:00Z.*5\.42\.0.*\[--via aws\]/,
    );
    expect((await planFor([{ set: { endTime: '2031-07-01T00:00:00Z' } }], OFFLINE)).held).toEqual({});
  });

  test.for([
    [{ pause: { until: '2031-02-01T00:00:00Z' } }, 'Only a write to AWS can pause it'],
    [{ set: { endTime: null } }, 'no apply would unset it'],
    [{ set: { maxSize: 30 } }, 'its changes are ignored'],
  ])('a change that it would not send %#', async ([step, reason]) => {
    const extra = '  lifecycle {\n    ignore_changes = [max_size]\n  }\n';
    const { planFor } = await estate([
      schedule('up', '0 8 * * *', 5, { end_time: '2031-06-01T00:00:00Z', extra }),
    ]);
    expect((await planFor([step], OFFLINE)).held.up).toMatch(new RegExp(`${reason}.*\\[--via aws\\]`));
  });

  test('sizes that would stay at zero', async () => {
    const { planFor } = await estate([schedule('up', '0 8 * * *', 5), schedule('down', '0 20 * * *', 0)]);
    expect((await planFor([{ select: { name: 'up' }, remove: true }], OFFLINE)).held.up).toContain(
      'at zero for good',
    );
  });
});

test('without state, what the source does not show is held back and not passed over', async () => {
  const { cwd, planFor } = await estate([
    schedule('a', '0 8 * * *', 5, {
      written: { autoscaling_group_name: { hcl: 'data.aws_ssm_parameter.group.value' } },
    }),
    schedule('b', '0 8 * * *', 5, {
      group: 'prod',
      written: { max_size: { hcl: 'data.aws_ssm_parameter.most.value' } },
    }),
  ]);
  rmSync(join(cwd, 'terraform.tfstate'));
  const { held } = await planFor([{ select: { target: 'prod*' }, set: { maxSize: 30 } }], OFFLINE);
  expect(held).toEqual({
    a: expect.stringContaining('selects by target'),
    b: expect.stringContaining('max_size is not known'),
  });
});

test.for([
  [['--allow', 'unedited-source'], 'Leave out --allow unedited-source'],
  [['--verify'], '--verify would fail'],
  [['--output', 'out.json'], 'patches no state'],
])('--via source refuses %s', async ([flags, message]) => {
  const { cwd, saved } = await estate(both());
  const args = ['migrate', saved(TO_NEW_YORK), '--via', 'source', '--offline', '--yes', ...flags];
  expect(await cli(args, { cwd })).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});

test('a repair makes its edits, and holds back what only a write mends', async () => {
  const { aws, cwd, read } = await estate([
    schedule('up', '0 8 * * *', 5, {
      start_time: '2030-01-01T08:00:00Z',
      written: { start_time: '2030-01-01T08:00:00Z' },
    }),
    action('open', 'cron(0 13 * * ? *)', 5, { end_time: '2031-06-01T00:00:00Z' }),
  ]);
  aws.targetActions.update('open', { endTime: null });
  const state = read('terraform.tfstate');
  const planned = await plan({ cwd, via: 'source' });
  expect(planned.plan.heldBack).toContainEqual(
    expect.objectContaining({ rule: 'lost-end-time', flag: '--via aws' }),
  );
  await apply(planned.plan, { cwd });
  expect([read('main.tf').includes('start_time'), read('terraform.tfstate'), aws.writes()]).toEqual([
    false,
    state,
    [],
  ]);
});

describe('a rise and a fall in the same minute', () => {
  const pair = () => [action('open', 'cron(0 5 * * ? *)', 4), action('close', 'cron(0 22 * * ? *)', 1)];
  const steps = [{ select: { name: 'open' }, shift: '-7h' }];

  test.for(['aws', 'source', 'source with no state'])('are held back via %s', async (route) => {
    const { cwd, planFor, saved } = await estate(pair());
    if (route.endsWith('no state')) rmSync(join(cwd, 'terraform.tfstate'));
    const options = { allow: ['skipped-run'], ...(route !== 'aws' && OFFLINE) };
    const { plan, held } = await planFor(saved(steps), options);
    expect(plan.entries).toEqual([]);
    expect(held.open).toMatch(/colliding-actions would then report a warning.*same minute as "close"/);
    expect((await planFor(saved([{ ...steps[0], shift: '-6h55m' }]), options)).held).toEqual({});
  });

  test('hold nothing back where they met before, or the settings accept it', async () => {
    const met = await estate([action('open', 'cron(0 22 * * ? *)', 4), pair()[1]]);
    expect((await met.planFor([{ set: { maxSize: 30 } }], OFFLINE)).held).toEqual({});
    const settings = 'version: 1\nrules:\n  colliding-actions: warning\n';
    const { planFor, saved } = await estate(pair(), { 'schedfix.yaml': settings });
    expect((await planFor(saved(steps), OFFLINE)).held).toEqual({});
  });
});

/** One root with no state, and a var file for each of two environments. */
async function environments(written, values = { prod: '', staging: '' }) {
  const name = { hcl: '"${var.env}-open"' };
  const resource_id = { hcl: '"service/c/${var.env}"' };
  const files = Object.entries(values).map(([env, more]) => [`${env}.tfvars`, `env = "${env}"\n${more}`]);
  const made = await estate(
    [action('open', 'cron(0 7 * * ? *)', 10, { written: { name, resource_id, ...written } })],
    {
      'variables.tf': 'variable "env" {}\nvariable "cron" {\n  default = null\n}\n',
      ...Object.fromEntries(files),
    },
  );
  rmSync(join(made.cwd, 'terraform.tfstate'));
  return made;
}

test('under --var, a literal that the run of another var file shares is not edited', async () => {
  const { cwd, saved, read } = await environments({});
  const [file, source] = [
    saved([{ select: { name: 'staging-open' }, set: { minSize: 1 } }]),
    read('main.tf'),
  ];
  const args = ['migrate', file, '--via', 'source', '--offline', '--yes', '--var', 'env=staging'];
  const { code, stdout, stderr } = await cli(args, { cwd });
  expect([code, read('main.tf')]).toEqual([2, source]);
  expect((stdout + stderr).replace(/\s+/g, ' ')).toMatch(/also changes .* in the var file prod\.tfvars/);
});

test('the rollback of a run that took over from a killed one names that one, and exits 2', async () => {
  const open = (resourceId) => [action('open', 'cron(0 7 * * ? *)', 5, { resourceId })];
  const { cwd, run, saved, read, write } = await estate({ a: open('service/c/a'), b: open('service/c/b') });
  const [file, source] = [saved([{ shift: '-30m' }]), read('a/main.tf')];
  const killed = (await run(file, { ...OFFLINE, targets: ['a'] })).run;
  // A kill after the edit leaves a journal that stops there, of a process that has gone.
  const folder = join('.schedfix', 'runs', killed);
  const journal = join(
    folder,
    readdirSync(join(cwd, folder)).find((name) => name.endsWith('.jsonl')),
  );
  const [header, ...records] = read(journal)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const kept = [
    { ...header, pid: 2 ** 22 + 1 },
    ...records.filter(({ type }) => !['applied', 'end'].includes(type)),
  ];
  write(journal, kept.map((line) => `${JSON.stringify(line)}\n`).join(''));
  const again = (await run(file, OFFLINE)).run;
  expect(await listRuns({ cwd })).toMatchObject([
    { run: again, via: 'source' },
    { run: killed, status: 'interrupted' },
  ]);
  expect((await cli(['rollback', '--list'], { cwd })).stdout).toContain(
    'b/main.tf  by m.yaml  --via source\n',
  );

  for (const outcome of ['1 rolled back', '1 already rolled back']) {
    const { code, stdout } = await cli(['rollback', '--yes'], { cwd });
    expect(code).toBe(2);
    expect(stdout).toContain(
      `${outcome}, but the run ${killed} before it was cut off, and is not undone in a/main.tf.\nTo undo that too: schedfix rollback ${killed}\n`,
    );
  }
  expect((await cli(['rollback', '--dry-run'], { cwd })).stdout).toContain(`the run ${killed} before it`);
  expect(await rollback({ cwd, run: killed })).toMatchObject({ ok: true });
  expect([read('a/main.tf'), (await cli(['rollback', '--yes'], { cwd })).code]).toEqual([source, 0]);
});

describe('with no state, var files that were not named', () => {
  const FLAGS = ['--var-file prod.tfvars', '--var-file staging.tfvars'];
  const cron = 'cron = "cron(0 7 * * ? *)"\n';
  /** With `isListed`, the var files also say which actions there are. */
  async function site(isListed) {
    const written = isListed
      ? { for_each: { hcl: 'var.cron' }, schedule: { hcl: 'each.value' } }
      : { schedule: { hcl: 'var.cron' } };
    const value = isListed ? `cron = { up = ${cron.slice(7, -1)} }\n` : cron;
    return environments(written, { prod: value, staging: value });
  }

  test.for(
    [true, false].flatMap((isListed) => [
      [isListed, { zone: 'UTC' }, FLAGS],
      [isListed, { kind: 'target-action' }, FLAGS],
      [isListed, { name: 'staging-open' }, FLAGS.slice(1)],
    ]),
  )('hold back what the steps select (for_each: %s, %j)', async ([isListed, select, flags]) => {
    const { cwd, planFor, saved } = await site(isListed);
    const file = saved([{ select, shift: '-30m' }]);
    const { plan, said } = await planFor(file, OFFLINE);
    expect([plan.entries, plan.heldBack.map(({ flag }) => flag)]).toEqual([[], flags]);
    expect(said).not.toContain('selects no action');
    expect((await cli(['migrate', file, '--via', 'source', '--offline', '--yes'], { cwd })).code).toBe(2);
  });

  test('release it once each is named, and tell the environments apart in status', async () => {
    const { cwd, run, planFor, saved, read } = await site(true);
    const file = saved([{ shift: '-30m' }]);
    await run(file, { ...OFFLINE, varFiles: ['prod.tfvars'] });
    expect((await planFor(file, OFFLINE)).plan.heldBack.map(({ flag }) => flag)).toEqual(FLAGS.slice(1));
    expect((await status({ cwd, steps: file, offline: true })).migrations[0]).toMatchObject({
      unchecked: 0,
      actions: [
        { varFile: 'prod.tfvars', status: 'unapplied' },
        {
          varFile: 'staging.tfvars',
          status: 'todo',
          reason: expect.stringMatching(/add --var-file staging\.tfvars\.$/),
        },
      ],
    });
    expect((await cli(['status', file, '--offline'], { cwd })).stdout).toMatch(
      /unapplied .* with prod\.tfvars\n.*todo .* with staging\.tfvars\n/s,
    );
    await run(file, { ...OFFLINE, varFiles: ['staging.tfvars'] });
    for (const name of ['prod', 'staging']) expect(read(`${name}.tfvars`)).toContain('cron(30 6 * * ? *)');
    expect((await planFor(file, OFFLINE)).plan).toMatchObject({ entries: [], heldBack: [] });
  });

  test('hold nothing back where the change needs none of them', async () => {
    const { run, read } = await environments({});
    expect(await run([{ set: { maxSize: 30 } }], OFFLINE)).toMatchObject({ ok: true, held: {} });
    expect(read('main.tf')).toContain('max_capacity = 30');
  });
});

test("a removal of schedfix's own is not taken for a wrong --config-dir", async () => {
  const ended = action('sale', 'cron(0 9 * * ? *)', 5, { end_time: '2030-06-01T00:00:00Z' });
  const { cwd, run, planFor, saved } = await estate([...both(), ended]);
  const file = saved([{ select: { ended: true }, remove: true }]);
  await run(file, OFFLINE);
  const warns = ({ states }) => JSON.stringify(states).includes('check --config-dir');
  expect(warns(await scan({ cwd, offline: true }))).toBe(false);
  rmSync(join(cwd, '.schedfix'), { recursive: true });
  const warnings = async () =>
    [await planFor(file, OFFLINE), await status({ cwd, steps: file, offline: true })].map(warns);
  expect(await warnings()).toEqual([false, false]);
  rmSync(join(cwd, 'm.lock.json'));
  expect(await warnings()).toEqual([true, true]);
});

test.for([
  ['size = 10\nsize = 10\n', 'terraform.tfvars:2 sets size a second time'],
  ['size = max(10)\n', 'terraform.tfvars:1 uses a name or a function in size'],
])('nothing is written by way of an automatic var file that Terraform refuses: %j', async ([text, cause]) => {
  const up = schedule('up', '0 8 * * *', 5, { written: { max_size: { hcl: 'var.size' } } });
  const { planFor } = await estate([up], { 'terraform.tfvars': text, 'size.tf': 'variable "size" {}\n' });
  const { plan: made } = await planFor([{ set: { maxSize: 20 } }]);
  expect([made.entries, JSON.stringify(made.heldBack)]).toEqual([[], expect.stringContaining(cause)]);
});
