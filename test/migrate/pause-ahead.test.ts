import { expect, test, vi } from 'vitest';
import { rollback } from '../../src/index.js';
import { cli } from '../support/cli.js';
import { action, estate, schedule } from './estate.js';

const group = () => [schedule('up', '0 8 * * *', 6), schedule('down', '0 20 * * *', 2)];
const target = () => [action('open', 'cron(0 8 * * ? *)', 6), action('close', 'cron(0 20 * * ? *)', 2)];
const WINDOW = { from: '2031-01-29T00:00:00Z', until: '2031-02-01T00:00:00Z' };
const FREEZE = [{ select: { direction: 'down' }, pause: WINDOW }];
const at = (time) => vi.setSystemTime(new Date(time));

test('a freeze three weeks ahead says first that nothing is paused, and when to run again', async () => {
  const { aws, cwd, planFor, saved } = await estate(group());
  const { waiting, effects, plan } = await planFor(saved(FREEZE));
  expect(plan.entries).toEqual([]);
  expect(waiting).toMatchObject([
    {
      ...WINDOW,
      runAfter: '2031-01-28T20:02:00Z',
      runBefore: '2031-01-29T20:00:00Z',
      notes: [expect.stringContaining('a minimum of 2 to 6')],
    },
  ]);
  expect(effects[0].laterRuns.removed).toEqual([
    '2031-01-29T20:00:00Z',
    '2031-01-30T20:00:00Z',
    '2031-01-31T20:00:00Z',
  ]);
  const { code, stdout } = await cli(['migrate', 'm.yaml', '--yes'], { cwd, env: aws.env() });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Nothing is paused yet/)]);
  expect(stdout).not.toContain('Nothing to migrate.');
});

test('an action is paused only once its last run before the window is surely over', async () => {
  const { planFor, run, saved, statuses } = await estate(group());
  const file = saved(FREEZE);
  at('2031-01-28T20:01:00Z');
  expect((await planFor(file)).puts).toEqual([]);
  expect(await statuses(file)).toEqual([expect.stringMatching(/^down waiting/)]);
  at('2031-01-28T20:03:00Z');
  expect(await statuses(file)).toEqual(['down todo: It is due to be paused until 2031-02-01T20:00:00Z.']);
  expect((await run(file, { writeConfig: false })).puts).toEqual(['down startTime=2031-02-01T20:00:00Z']);
  for (const time of ['2031-01-28T21:00:00Z', '2031-01-31T21:00:00Z', '2031-03-01T00:00:00Z']) {
    at(time);
    expect([(await planFor(file)).puts, await statuses(file)]).toEqual([
      [],
      [expect.stringMatching(/^down done/)],
    ]);
  }
});

test('a window whose first run took place is missed, even once the rest of it is paused', async () => {
  const { run, saved, statuses } = await estate(group());
  const file = saved(FREEZE);
  at('2031-01-29T21:00:00Z');
  expect(await statuses(file)).toEqual([expect.stringMatching(/^down missed: .*2031-01-29T20:00:00Z/)]);
  await run(file);
  expect(await statuses(file)).toEqual([expect.stringMatching(/^down missed: .*paused only at/)]);
});

test('the last evening of a window that nobody paused is missed, though the start looks paused', async () => {
  const { saved, statuses } = await estate(group());
  at('2031-01-31T21:00:00Z');
  expect(await statuses(saved(FREEZE))).toEqual([expect.stringMatching(/^down missed/)]);
});

test("a target action's start is ignored once, so that the run which pauses it needs no edit", async () => {
  const { planFor, run, saved, read } = await estate(target());
  const file = saved(FREEZE);
  expect((await planFor(file, { writeConfig: false })).held.close).toContain('[--write-config]');
  await run(file, { via: 'source' });
  const source = read('main.tf');
  expect(source).toContain('ignore_changes = [start_time]');
  at('2031-01-28T21:00:00Z');
  expect(await run(file, { writeConfig: false })).toMatchObject({
    ok: true,
    puts: ['close startTime=2031-02-01T19:59:00Z'],
  });
  expect(read('main.tf')).toBe(source);
});

test.for([
  ['no start, and so ignores it too', null, []],
  [
    'a start, which must not be ignored',
    '2031-01-09T00:00:00Z',
    [expect.stringContaining('ignore_changes of')],
  ],
])('another instance of its block declares %s', async ([, start_time, held]) => {
  const both = [
    action('open', 'cron(0 8 * * ? *)', 6, { start_time }),
    action('close', 'cron(0 20 * * ? *)', 2),
  ];
  const { run, read, write, cwd } = await estate(both);
  const state = JSON.parse(read('terraform.tfstate'));
  const instances = state.resources.map(({ name, instances: [one] }) => ({ ...one, index_key: name }));
  write(
    'terraform.tfstate',
    JSON.stringify({ ...state, resources: [{ ...state.resources[0], name: 'this', instances }] }),
  );
  const source = `resource "aws_appautoscaling_scheduled_action" "this" {
  for_each = {
    open  = { hour = 8, size = 6, start = ${JSON.stringify(start_time)} }
    close = { hour = 20, size = 2, start = null }
  }
  name               = each.key
  resource_id        = "service/c/s"
  service_namespace  = "ecs"
  scalable_dimension = "ecs:service:DesiredCount"
  schedule           = "cron(0 \${each.value.hour} * * ? *)"
  timezone           = "UTC"
  start_time         = each.value.start
  scalable_target_action {
    min_capacity = each.value.size
    max_capacity = each.value.size * 2
  }
}
`;
  write('main.tf', source);
  const { plan } = await run(FREEZE);
  expect(plan.heldBack.map(({ reason }) => reason)).toEqual(expect.arrayContaining(held));
  expect(read('main.tf').includes('ignore_changes = [start_time]')).toBe(!start_time);
  if (!start_time) expect(await rollback({ cwd })).toMatchObject({ ok: true });
  expect(read('main.tf')).toBe(source);
});

test('dates are days of a clock, and two with no run between them are one pause', async () => {
  const { planFor } = await estate([
    schedule('up', '30 23 * * MON-FRI', 6),
    schedule('down', '0 12 * * *', 2),
  ]);
  const steps = [
    {
      select: { name: 'up' },
      pause: { dates: ['2031-01-14', new Date('2031-01-11'), '2031-01-21'], zone: 'Europe/Berlin' },
    },
  ];
  at('2031-01-10T01:00:00Z');
  expect(await planFor(steps)).toMatchObject({
    puts: ['up startTime=2031-01-14T23:30:00Z'],
    waiting: [
      { from: '2031-01-20T23:00:00Z', runAfter: '2031-01-17T23:32:00Z', runBefore: '2031-01-20T23:30:00Z' },
    ],
  });
});

test('what would stop a pause on the day stops it weeks before', async () => {
  const { planFor } = await estate([schedule('up', '0 8 * * *', 6), schedule('down', '0 20 * * *', 0)]);
  const steps = [{ select: { name: 'up' }, pause: WINDOW }];
  expect((await planFor(steps)).held.up).toMatch(
    /stay at zero at 2031-01-29T08:00:00Z.*\[--allow zero-capacity\]/,
  );
  expect(await planFor(steps, { allow: ['zero-capacity'] })).toMatchObject({ held: {}, waiting: [WINDOW] });
  const settings = {
    version: 1,
    expect: [{ during: 'Wed 09:00-10:00', minAtLeast: 6 }],
  };
  expect((await planFor(steps, { allow: ['zero-capacity'], settings })).held.up).toContain(
    'unmet-expectation',
  );
});

test('a shorter pause says that the longer one stands, and how to end that', async () => {
  const { planFor, run } = await estate(group());
  vi.setSystemTime(new Date('2031-01-08T21:00:00Z'));
  const select = { name: 'down' };
  const { run: id } = await run([{ select, pause: { until: '2031-01-20T00:00:00Z' } }]);
  const shorter = { select, pause: { until: '2031-01-12T00:00:00Z' } };
  expect((await planFor([shorter])).said).toMatch(
    new RegExp(`stays paused until 2031-01-20T20:00:00Z.*rollback ${id}`),
  );
  expect((await planFor([{ select, set: { startTime: null } }, shorter])).puts).toEqual([
    'down startTime=2031-01-12T20:00:00Z',
  ]);
});

test('the review warns where an apply would reset the sizes', async () => {
  const { planFor } = await estate(group(), {
    'group.tf':
      'resource "aws_autoscaling_group" "web" {\n  name = "web"\n  min_size = 2\n  max_size = 12\n}\n',
  });
  expect((await planFor(FREEZE)).said).toContain(
    'An apply during the pause would reset the sizes of aws_autoscaling_group.web',
  );
});

test.for(['undone', 'over', 'lifted in AWS'])(
  'a start stays under ignore_changes until a later pause is %s',
  async (end) => {
    const { aws, cwd, run, saved, read } = await estate(target());
    const [file, source] = [saved(FREEZE), read('main.tf')];
    const prepared = (await run(file, { via: 'source' })).run;
    at('2031-01-28T21:00:00Z');
    const paused = (await run(file, { writeConfig: false })).run;
    const { ok, outcomes } = await rollback({ cwd, run: prepared });
    expect([ok, outcomes[0].error.message]).toEqual([
      false,
      expect.stringContaining(`undo that run first (schedfix rollback ${paused})`),
    ]);
    expect(read('main.tf')).toContain('ignore_changes = [start_time]');
    if (end === 'undone') await rollback({ cwd, run: paused });
    else if (end === 'over') at('2031-02-02T00:00:00Z');
    else aws.targetActions.update('close', { startTime: null });
    expect([(await rollback({ cwd, run: prepared })).ok, read('main.tf')]).toEqual([true, source]);
  },
);

test("the pause of another block's action does not stand in the way of that rollback", async () => {
  const extra = '  lifecycle {\n    ignore_changes = [start_time]\n  }\n';
  const other = action('other', 'cron(0 9 * * ? *)', 3, { resourceId: 'service/c/other', extra });
  const { cwd, run } = await estate([...target(), other]);
  const prepared = await run([{ select: { name: 'close' }, pause: WINDOW }], { via: 'source' });
  expect((await run([{ select: { name: 'other' }, pause: { until: WINDOW.until } }])).puts).toHaveLength(1);
  expect(await rollback({ cwd, run: prepared.run })).toMatchObject({ ok: true });
});

test('a pause does not cost the first run of an earlier hour that is yet to be applied', async () => {
  const early = action('close', 'cron(0 20 * * ? *)', 2, { written: { schedule: 'cron(30 19 * * ? *)' } });
  const { run, planFor, aws, statuses } = await estate([target()[0], early]);
  at('2031-01-28T21:00:00Z');
  expect((await run(FREEZE)).puts).toEqual(['close startTime=2031-02-01T19:29:00Z']);
  expect((await planFor(FREEZE)).puts).toEqual([]);
  aws.targetActions.update('close', { schedule: 'cron(30 19 * * ? *)' });
  at('2031-01-30T00:00:00Z');
  expect(await statuses(FREEZE)).toEqual(['close done']);
});
