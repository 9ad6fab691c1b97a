import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { apply, plan, rollback, scan } from '../../src/index.js';
import { cli } from '../support/cli.js';
import { writeState } from '../support/states.js';
import { action, estate, schedule } from './estate.js';

const NEW_YORK = { zone: { to: 'America/New_York', keep: 'instants' } };
const pause = (until = '2031-01-20T00:00:00Z', select = { direction: 'down' }) => [
  { select, pause: { until } },
];
const day = () => [schedule('up', '0 13 * * MON-FRI', 6), schedule('down', '0 2 * * TUE-SAT', 2)];
const shift = (values) => [
  action('open', 'cron(0 13 ? * 2-6 *)', 6, values),
  action('close', 'cron(0 2 ? * 3-7 *)', 2, values),
];
const containing = (text) => expect.stringContaining(text);

/** Applies the steps, and checks that nothing is left to do or to report. */
async function migrated({ cwd, planFor }, steps, options) {
  const planned = await planFor(steps, options);
  expect(planned.held).toEqual({});
  expect((await apply(planned.plan, { cwd })).outcomes.filter(({ status }) => status !== 'applied')).toEqual(
    [],
  );
  expect((await planFor(steps, options)).plan).toMatchObject({ entries: [], heldBack: [] });
  expect((await scan({ cwd, minSeverity: 'warning' })).findings).toEqual([]);
  return planned;
}

describe('zone', () => {
  test('keeps the instants in all three copies, and a rollback brings every byte back', async () => {
    const site = await estate([...day(), ...shift()]);
    const [before, state] = [site.read('main.tf'), site.read('terraform.tfstate')];
    const { puts, effects, plan: made } = await migrated(site, [NEW_YORK]);
    expect(puts.sort()).toEqual([
      'close schedule=cron(0 21 ? * 2-6 *) timeZone=America/New_York',
      'down schedule=0 21 * * MON-FRI timeZone=America/New_York',
      'open schedule=cron(0 8 ? * 2-6 *) timeZone=America/New_York',
      'up schedule=0 8 * * MON-FRI timeZone=America/New_York',
    ]);
    const fromMarch = { added: [], removed: [], laterAt: expect.stringMatching(/^2031-03-1/) };
    expect(effects).toMatchObject([fromMarch, fromMarch, fromMarch, fromMarch]);
    expect(made.entries[0].steps[0].notes).toEqual([
      containing('first differ from the old ones on 2031-03-1'),
    ]);
    expect(site.read('main.tf')).toContain('"0 21 * * MON-FRI"');
    expect(site.aws.groupSchedules.get('down').startTime).toBe('2031-01-09T02:00:00Z');

    expect((await rollback({ cwd: site.cwd })).ok).toBe(true);
    expect(site.read('main.tf')).toBe(before);
    expect(site.read('terraform.tfstate').replace('"serial": 3', '"serial": 1')).toBe(state);
    expect(site.aws.groupSchedules.get('down')).toMatchObject({
      schedule: '0 2 * * TUE-SAT',
      startTime: '2031-01-09T02:00:00Z',
    });
  });

  test.for([
    ['goes on', [], [containing('first differ from the old ones on 2031-03-09')]],
    ['is ended before then', [{ set: { endTime: '2031-03-01T00:00:00Z' } }], []],
  ])('dates the hours between two clock changes, for an action that %s', async ([, later, notes]) => {
    const site = await estate([action('a', 'cron(0 1 * * ? *)', 1, { timezone: 'America/Los_Angeles' })]);
    const { plan: made } = await site.planFor([NEW_YORK, ...later]);
    const put = made.entries.flatMap(({ steps }) => steps).find(({ type }) => type === 'put-action');
    expect(put.notes ?? []).toEqual(notes);
  });

  test.for([
    [
      'the offsets of another day',
      action('a', 'cron(0 13 * * ? *)', 1),
      { asOf: '2031-07-01' },
      'schedule=cron(0 9 * * ? *) ',
    ],
    [
      'the instant of an at()',
      action('a', 'at(2031-07-04T02:00:00)', 1),
      {},
      'schedule=at(2031-07-03T22:00:00) ',
    ],
    ['a rate', action('a', 'rate(2 hours)', 1), {}, ''],
    ['the clock', schedule('a', '0 20 * * *', 1), { keep: 'clock' }, ''],
  ])('keeps %s', async ([, resource, zone, expression]) => {
    const { puts } = await migrated(await estate([resource]), [{ zone: { ...NEW_YORK.zone, ...zone } }]);
    expect(puts).toEqual([`a ${expression}timeZone=America/New_York`]);
  });

  test('that one expression cannot keep holds back its whole group, in every state, and no other', async () => {
    const { planFor } = await estate({
      a: [schedule('twice', '0 2,14 * * MON-FRI', 6), schedule('other', '0 9 * * *', 1, { group: 'api' })],
      b: [schedule('down', '0 20 * * *', 2)],
    });
    const { puts, held } = await planFor([NEW_YORK]);
    expect(puts).toEqual([containing('other ')]);
    expect(held).toEqual({
      twice: containing('others would not'),
      down: containing('aws_autoscaling_schedule.twice in a/'),
    });
  });

  test('waits for a moment at which it repeats no run', async () => {
    const { planFor } = await estate([schedule('a', '0 10 * * *', 1)]);
    const { held } = await planFor([{ zone: { ...NEW_YORK.zone, keep: 'clock' } }]);
    expect(held.a).toMatch(/would repeat a run. Try again from 2031-01-08T15:/);
  });
});

describe('set', () => {
  test('extends an end and keeps the start', async () => {
    const window = { start_time: '2031-01-01T00:00:00Z', end_time: '2031-01-10T00:00:00Z' };
    const site = await estate(shift(window));
    await migrated(site, [{ set: { endTime: '2031-01-31T23:00:00-05:00' } }]);
    expect(site.aws.targetActions.get('open')).toMatchObject({
      startTime: window.start_time,
      endTime: '2031-02-01T04:00:00Z',
    });
  });

  test('of an expression leaves no run at the old start', async () => {
    const site = await estate([
      schedule('a', '0 20 * * *', 1, { start_time: '2031-01-08T20:00:00Z', written: { start_time: null } }),
    ]);
    const { effects } = await migrated(site, [{ set: { schedule: '0 22 * * *' } }]);
    expect(effects[0].removed).toContain('2031-01-08T20:00:00Z');
    expect(site.aws.groupSchedules.get('a').startTime).toBe('2031-01-08T22:00:00Z');
    expect(site.read('terraform.tfstate')).toContain('"start_time": null');
  });

  test("writes a group schedule's unset size as -1", async () => {
    const site = await estate(day());
    await migrated(site, [{ select: { name: 'up' }, set: { desiredCapacity: null } }]);
    expect(site.read('main.tf')).toMatch(/desired_capacity += -1/);
    expect(site.aws.groupSchedules.get('up').desiredCapacity).toBeNull();
  });

  test('orders the writes so that no start is taken twice on the way', async () => {
    const site = await estate([schedule('a', '0 18 * * *', 6), schedule('b', '0 20 * * *', 2)]);
    const move = (name, hour) => ({ select: { name }, set: { schedule: `0 ${hour} * * *` } });
    expect((await site.planFor([move('a', 20), move('b', 18)])).held.a).toContain('AWS refuses two alike');
    expect((await migrated(site, [move('a', 20), move('b', 22)])).puts).toEqual([
      containing('b '),
      containing('a '),
    ]);
  });

  test.for([
    [{ minSize: 99 }, 'out of order'],
    [{ schedule: 'cron(0 8 * * ? *)' }, 'AWS would refuse'],
    [{ endTime: '2030-01-01T00:00:00Z' }, 'in the past'],
    [{ endTime: '2031-01-08T12:30:00Z' }, 'No run of'],
    [{ schedule: '0 11 * * MON-FRI' }, 'would skip a run'],
    [{ minSize: 9, maxSize: null, desiredCapacity: null }, 'invalid-sizes would then report an error'],
  ])('%j is held back', async ([set, reason]) => {
    const { held, plan: made } = await (await estate(day())).planFor([{ select: { name: 'up' }, set }]);
    expect(held.up).toContain(reason);
    expect(made.entries).toEqual([]);
  });

  test('and then a zone that rewrites what was set names no end state', async () => {
    const { held } = await (
      await estate([schedule('a', '0 20 * * *', 1)])
    ).planFor([{ set: { schedule: '0 21 * * *' } }, NEW_YORK]);
    expect(held.a).toContain('A second run');
  });

  test('is held back where the copies disagree on a field that it changes', async () => {
    const site = await estate([
      schedule('a', '0 20 * * *', 1),
      schedule('b', '0 21 * * *', 1, { group: 'api', written: { max_size: 7 } }),
    ]);
    site.aws.groupSchedules.update('a', { maxSize: 5 });
    expect((await site.planFor([{ set: { maxSize: 9 } }])).held).toEqual({
      a: containing('Repair that first'),
      b: containing('Apply or revert'),
    });
    expect((await site.planFor([{ set: { minSize: 0 } }])).held).toEqual({});
  });
});

describe('pause', () => {
  test("moves a group schedule's start with no edit, and a target action's to a minute before its run", async () => {
    const site = await estate([...day(), ...shift()]);
    const { puts, plan: made } = await migrated(site, pause());
    expect(puts.sort()).toEqual([
      'close startTime=2031-01-21T01:59:00Z',
      'down startTime=2031-01-21T02:00:00Z',
    ]);
    expect(site.read('main.tf').match(/start_time.*/g)).toEqual([containing('2031-01-21T01:59:00Z')]);
    expect(made.entries[0].steps.flatMap(({ notes }) => notes)).toContainEqual(
      containing(
        'the group has a minimum of 0 to 6, a maximum of 12 to 100 and a desired capacity of 0 to 6',
      ),
    );
    expect((await site.planFor(pause('2031-01-15T00:00:00Z'))).puts).toEqual([]);
  });

  test('is still made when a run has passed since the plan, and a later rollback resumes at the next run', async () => {
    const site = await estate(day());
    const planned = await site.planFor(pause(), { writeConfig: false });
    vi.setSystemTime('2031-01-10T12:00:00Z');
    expect((await apply(planned.plan, { cwd: site.cwd })).ok).toBe(true);
    expect(site.aws.groupSchedules.get('down').startTime).toBe('2031-01-21T02:00:00Z');

    vi.setSystemTime('2031-01-15T12:00:00Z');
    expect((await rollback({ cwd: site.cwd })).outcomes).toMatchObject([
      { status: 'rolled-back', notes: [containing('not made up')] },
    ]);
    expect(site.aws.groupSchedules.get('down').startTime).toBe('2031-01-16T02:00:00Z');
  });

  test('outlasts a change of zone, and the repair of an off-cron start', async () => {
    const site = await estate([...day(), ...shift()]);
    await migrated(site, pause());
    await migrated(site, [
      { select: { name: ['down', 'close'] }, zone: { to: 'America/New_York', keep: 'clock' } },
    ]);
    expect(site.aws.groupSchedules.get('down').startTime).toBe('2031-01-21T07:00:00Z');
    expect(site.aws.targetActions.get('close').startTime).toBe('2031-01-21T06:59:00Z');

    site.aws.groupSchedules.update('down', { startTime: '2031-01-22T00:00:00Z' });
    await apply((await plan({ cwd: site.cwd, allow: ['off-cron-start'] })).plan, { cwd: site.cwd });
    expect(site.aws.groupSchedules.get('down').startTime).toBe('2031-01-22T07:00:00Z');
  });

  const lock = {
    '.terraform.lock.hcl': 'provider "registry.terraform.io/hashicorp/aws" {\n  version = "5.38.0"\n}\n',
  };
  test.for([
    [
      'a declared start',
      schedule('a', '0 20 * * *', 1, { start_time: '2031-01-08T20:00:00Z' }),
      {},
      'would lift the pause',
    ],
    ['a one-off', action('a', 'at(2031-01-10T00:00:00)', 1), {}, 'only once'],
    ['a rate', action('a', 'rate(1 day)', 1), {}, 'rate()'],
    [
      'an end',
      action('a', 'cron(0 8 * * ? *)', 1, { end_time: '2031-01-15T00:00:00Z' }),
      {},
      'before it would resume',
    ],
    ['an old provider', action('a', 'cron(0 8 * * ? *)', 1), lock, '5.42.0'],
  ])('is held back by %s', async ([, resource, files, reason]) => {
    expect((await (await estate([resource], files)).planFor(pause(undefined, {}))).held.a).toContain(reason);
  });

  test('that keeps a group at zero must be allowed', async () => {
    const { planFor } = await estate([schedule('up', '0 13 * * *', 6), schedule('down', '0 2 * * *', 0)]);
    const steps = pause(undefined, { direction: 'up' });
    expect((await planFor(steps)).held.up).toMatch(/stay at zero.*\[--allow zero-capacity\]/);
    expect((await planFor(steps, { allow: ['zero-capacity'] })).puts).toHaveLength(1);
  });

  test('until a time that has passed plans nothing, and says so', async () => {
    const { puts, said } = await (await estate(day())).planFor(pause('2031-01-01T00:00:00Z'));
    expect([puts, said]).toEqual([[], containing('which has passed')]);
  });
});

describe('the source', () => {
  test('needs --write-config, whose edit the plan shows', async () => {
    const { held, plan: made } = await (
      await estate(day())
    ).planFor([NEW_YORK], { writeConfig: false, allow: ['unedited-source'] });
    expect(made.entries).toEqual([]);
    expect(held.up).toContain('[--write-config]');
    expect(made.heldBack.map(({ edit }) => edit?.step.after)).toContainEqual(containing('America/New_York'));
  });

  test('that cannot be edited is left to the user on request', async () => {
    const site = await estate(day());
    rmSync(join(site.cwd, 'main.tf'));
    const steps = [{ select: { name: 'up' }, set: { maxSize: 20 } }];
    expect((await site.planFor(steps)).held.up).toContain('[--allow unedited-source]');
    const { plan: made } = await migrated(site, steps, { allow: ['unedited-source'] });
    expect(made.pendingEdits).toMatchObject([
      { address: 'aws_autoscaling_schedule.up', argument: 'max_size', from: 12, to: 20 },
    ]);
  });

  test('is edited in the var file, and is held back where it also feeds an action that is not selected', async () => {
    const written = { time_zone: { hcl: 'var.zone' } };
    const resources = ['a', 'b'].map((name) =>
      schedule(name, '0 20 * * *', 1, { group: name, time_zone: 'UTC', written }),
    );
    const site = await estate(resources, {
      'variables.tf': 'variable "zone" {}\n',
      'terraform.tfvars': 'token = "hush"\nzone  = "UTC" # ours\n',
    });
    const zone = { to: 'Europe/Berlin', keep: 'clock' };
    expect((await site.planFor([{ select: { name: 'a' }, zone }])).held.a).toContain('cannot be edited');
    expect(JSON.stringify(await migrated(site, [{ zone }]))).not.toContain('hush');
    expect(site.read('terraform.tfvars')).toBe('token = "hush"\nzone  = "Europe/Berlin" # ours\n');
  });
});

test('a var file that is only guessed is not edited, and the plan says how to name it', async () => {
  const written = { scheduled_action_name: { hcl: 'var.name' }, max_size: { hcl: 'var.most' } };
  const site = await estate([schedule('a', '0 20 * * *', 1, { written })], {
    'variables.tf': 'variable "name" {}\nvariable "most" {}\n',
    'prod.tfvars': 'name = "a"\nmost = 2\n',
  });
  const steps = [{ set: { maxSize: 5 } }];
  expect((await site.planFor(steps)).held.a).toContain('[--var-file prod.tfvars --write-config]');
  await migrated(site, steps, { varFiles: ['prod.tfvars'] });
  expect(site.read('prod.tfvars')).toBe('name = "a"\nmost = 5\n');
});

test('states that share a group are one unit, and fall into one shard', async () => {
  const [up, down] = day();
  const { planFor } = await estate({
    a: [up],
    b: [down],
    c: [schedule('other', '0 9 * * *', 1, { group: 'api' })],
  });
  const sources = async (options) =>
    (await planFor([NEW_YORK], options)).plan.entries.map(({ source, unit }) => `${source} ${unit[0]}`);
  const all = await sources();
  expect(all.sort()).toEqual([
    'a/main.tf a',
    'a/terraform.tfstate a',
    'b/main.tf a',
    'b/terraform.tfstate a',
    'c/main.tf c',
    'c/terraform.tfstate c',
  ]);
  const shards = [
    await sources({ shard: { index: 1, count: 2 } }),
    await sources({ shard: { index: 2, count: 2 } }),
  ];
  expect(shards.flat().sort()).toEqual(all);
  expect(shards.map((own) => own.filter((entry) => entry.endsWith(' a')).length).sort()).toEqual([0, 4]);
});

test('a step may be a function, whose result is checked', async () => {
  const { planFor } = await estate(day());
  const double = ({ name, maxSize }) => (name === 'up' ? { set: { maxSize: maxSize * 2 } } : undefined);
  expect((await planFor([double])).puts).toEqual(['up maxSize=24']);
  await expect(planFor([() => ({ set: { maxSzie: 1 } })])).rejects.toThrow('Did you mean maxSize?');
});

test('what a step does not take is said', async () => {
  const site = await estate([...day(), schedule('noon', '0 12 * * *', 4, { min_size: 1, max_size: 99 })]);
  site.aws.seedState(
    writeState(join(site.cwd, '.terraform'), 'x', [schedule('console', '0 23 * * *', 1).stored]),
  );
  const { said } = await site.planFor([
    ...pause(),
    { select: { name: 'none' }, optional: true, ...NEW_YORK },
  ]);
  expect(said).toContain('Step 2 selects no action.');
  expect(said).toMatch(/both ways.*aws_autoscaling_schedule.noon/);
  expect(said).toMatch(/No scanned state manages.*console on web/);
});

describe('the command', () => {
  test.for([
    ['  - pause: { until: 2031-01-20T00:00:00 }', '3: steps[0].pause.until must be a time with its zone'],
    ['  - pause: { until: 2031-02-30T00:00:00Z }', '3: steps[0].pause.until must be a time with its zone'],
    [
      '  - zone: { to: Europe/Berln, keep: clock }',
      '3: steps[0].zone.to is no known zone. Did you mean Europe/Berlin?',
    ],
    [
      '  - zone: { to: BST, keep: instants }',
      '3: steps[0].zone.to is no known zone. Did you mean Europe/London?',
    ],
    ['  - zone: { to: Europe/Berlin }', '3: steps[0].zone.keep is missing'],
    [
      '  - set: { minSize: 1 }\n    selcet: { name: a }',
      '4: steps[0] has an unknown key, "selcet". Did you mean select?',
    ],
    ['  - select:\n    set: { minSize: 1 }', '3: steps[0].select must be a mapping'],
    [
      '  - select: { name: a }',
      '3: steps[0] must have exactly one of zone, set, pause, shift, scale and remove',
    ],
  ])('names the line of %s', async ([step, message]) => {
    const site = await estate(day(), { 'm.yaml': `version: 1\nsteps:\n${step}\n` });
    await expect(site.planFor('m.yaml')).rejects.toMatchObject({
      code: 'invalid-migration',
      message: containing(`m.yaml:${message}`),
    });
  });

  test('shows, applies and then has nothing to do', async () => {
    const file =
      'version: 1\nsteps:\n  - select: { account: 123456789012, name: up }\n    set: { maxSize: 20 }\n';
    const { aws, cwd } = await estate(day(), { 'm.yaml': file });
    const run = (...flags) => cli(['migrate', 'm.yaml', ...flags], { cwd, env: aws.env() });
    expect(await run('--detailed-exitcode')).toMatchObject({
      code: 2,
      stdout: containing('1 action is held back'),
    });
    expect(await run('--via', 'state')).toMatchObject({
      code: 1,
      stderr: containing('cannot go --via state'),
    });
    expect(await run('--write-config', '--yes')).toMatchObject({
      code: 0,
      stdout: containing('Merge the configuration edits'),
    });
    expect(await run('--detailed-exitcode')).toMatchObject({
      code: 0,
      stdout: containing('Nothing to migrate.'),
    });
  });
});
