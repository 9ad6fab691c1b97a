import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { apply, plan, scan, status } from '../../src/index.js';
import { DATABASE, scheduler } from '../eventbridge/resources.js';
import { cli } from '../support/cli.js';
import { action, estate, NOW, schedule } from './estate.js';

const pair = () => [schedule('up', '0 8 * * *', 5), schedule('down', '0 20 * * *', 1)];
const select = { name: 'up' };
const TO_BERLIN = [{ select: { zone: 'UTC' }, zone: { to: 'Europe/Berlin', keep: 'instants' } }];

test('an action goes from todo to done, and is owed by a checkout without the edits', async () => {
  const { aws, cwd, run, saved, statuses, read, write } = await estate(pair());
  const [file, source] = [saved(TO_BERLIN), read('main.tf')];
  const exit = async () => (await cli(['status', file], { cwd, env: aws.env() })).code;
  expect([await statuses(file), await exit(), aws.writes()]).toEqual([['down todo', 'up todo'], 2, []]);
  await run(file);
  vi.setSystemTime(new Date('2031-07-01T12:00:00Z'));
  expect([await statuses(file), await exit()]).toEqual([['down done', 'up done'], 0]);
  expect(await statuses(file, { offline: true })).toContain(
    'up done: AWS was not asked, so its state stands in.',
  );
  write('main.tf', source);
  expect(await statuses(file)).toEqual([
    expect.stringMatching(/^down owed/),
    expect.stringMatching(/^up owed/),
  ]);
});

test('it is unapplied while only the source has it, with a record or without', async () => {
  const { run, statuses } = await estate(pair());
  await run(TO_BERLIN, { via: 'source' });
  expect(await statuses(TO_BERLIN)).toEqual(['down unapplied', 'up unapplied']);
});

test('todo says what holds an action back, or that it has been changed since', async () => {
  const { aws, run, saved, statuses } = await estate([
    action('a', 'cron(0 0,12 ? * MON *)', 1),
    action('b', 'cron(0 8 * * ? *)', 1, { resourceId: 'service/c/b' }),
  ]);
  const file = saved([{ shift: '-30m' }]);
  await run(file);
  aws.targetActions.update('b', { schedule: 'cron(0 9 * * ? *)' });
  expect(await statuses(file)).toEqual([
    expect.stringMatching(/^a todo: It is held back under --via aws. One expression cannot shift/),
    expect.stringMatching(/^b todo: .*changed since it was recorded/),
  ]);
});

test('a later migration supersedes an earlier one, by their records and not their names', async () => {
  const { run, saved, statuses, write } = await estate(pair());
  await run(saved([{ select, shift: '-30m' }], 'm/z.yaml'));
  await run(saved([{ select, shift: '30m' }], 'm/a.yaml'));
  saved([{ select, shift: '5m' }], 'm/0-never-run.yaml');
  write('m/notes.yaml', 'owner: platform\n');
  const superseded = 'up superseded: m/a.yaml has changed it since.';
  expect(await statuses('m')).toEqual(['up todo', 'up done', superseded]);
  expect(await statuses('m/z.yaml')).toEqual([superseded]);
});

test('a removal supersedes every earlier migration of its action', async () => {
  const { run, saved, statuses } = await estate([
    action('a', 'cron(0 8 * * ? *)', 1),
    action('b', 'cron(0 9 * * ? *)', 1),
  ]);
  await run(saved([{ select: { name: 'a' }, scale: { maxSize: 2 } }], 'm/1.yaml'));
  await run(saved([{ select: { name: 'a' }, remove: true }], 'm/2.yaml'));
  expect(await statuses('m')).toEqual(['a superseded: m/2.yaml has removed it.', 'a done']);
});

test('recorded actions outside the targets are counted, and a name that matches nothing is an error', async () => {
  const { cwd, run, saved } = await estate({ one: pair(), two: [action('a', 'cron(0 8 * * ? *)', 1)] });
  await run(saved(TO_BERLIN));
  const { migrations } = await status({ cwd, steps: 'm.yaml', targets: ['two'] });
  expect(migrations[0].unchecked).toBe(2);
  await expect(status({ cwd, steps: [{ select: { name: 'dwon' }, set: { maxSize: 3 } }] })).rejects.toThrow(
    'Did you mean down?',
  );
  await expect(status({ cwd, steps: 'one' })).rejects.toThrow('holds no migration');
});

test('Markdown keeps a hostile name in its cell', async () => {
  const { aws, cwd, saved } = await estate({ 'a|b': pair() });
  const { stdout } = await cli(['status', saved(TO_BERLIN), '--format', 'markdown'], { cwd, env: aws.env() });
  expect(stdout).toContain('| todo | `aws_autoscaling_schedule.up` | `a\\|b/terraform.tfstate` |  |');
  expect(stdout).toContain('**2 actions: 2 todo.**');
});

test('a migration that never ran is not superseded by an older one with a later name', async () => {
  const { run, saved, statuses } = await estate(pair());
  await run(saved([{ select, set: { maxSize: 30 } }], 'm/9-old.yaml'));
  expect(await statuses(saved([{ select, set: { maxSize: 40 } }], 'm/2-new.yaml'))).toEqual(['up todo']);
  expect(await statuses(saved([{ select, set: { maxSize: 10 } }], 'm/1-unrecorded.yaml'))).toEqual([
    'up superseded: m/9-old.yaml has changed it since.',
  ]);
});

test('a pause that reached only the source is missed once it has passed', async () => {
  const { run, saved, statuses } = await estate([action('down', 'cron(0 20 * * ? *)', 2)]);
  const file = saved([{ pause: { until: '2031-01-15T00:00:00Z' } }]);
  await run(file, { via: 'source', allow: ['zero-capacity'] });
  expect(await statuses(file)).toEqual(['down unapplied']);
  vi.setSystemTime(new Date('2031-01-20T00:00:00Z'));
  expect(await statuses(file)).toEqual([expect.stringMatching(/^down missed/)]);
});

test('a freeze that someone lifted is missed, though the job has made it again', async () => {
  const { aws, run, saved, statuses } = await estate(pair());
  const file = saved([
    { select: { name: 'down' }, pause: { from: '2031-01-29T00:00:00Z', until: '2031-02-01T00:00:00Z' } },
  ]);
  for (const time of ['2031-01-28T21:00:00Z', '2031-01-29T20:07:00Z']) {
    vi.setSystemTime(new Date(time));
    expect((await run(file)).puts).toHaveLength(1);
    aws.groupSchedules.update('down', {
      startTime: time < '2031-01-29' ? '2031-01-29T20:00:00Z' : '2031-02-01T20:00:00Z',
    });
  }
  expect(await statuses(file)).toEqual([expect.stringMatching(/^down missed: Its pause .* was lifted/)]);
});

test("a removed action's name may go to a new one", async () => {
  const sale = action('sale', 'cron(0 8 * * ? *)', 1, { end_time: '2030-12-01T00:00:00Z' });
  const { aws, cwd, run, saved, read, write, statuses } = await estate([sale]);
  const files = ['terraform.tfstate', 'main.tf'].map((name) => [name, read(name)]);
  const file = saved([{ select: { ended: true }, remove: true }]);
  await run(file);
  for (const [name, text] of files) write(name, text.replaceAll('2030-12-01', '2031-12-01'));
  aws.seedState(join(cwd, 'terraform.tfstate'));
  expect(await statuses(file)).toEqual(['sale superseded: Its name has gone to another action since.']);
});

test('the last line counts the recorded actions that no target has, and --strict fails on them', async () => {
  const { aws, cwd, run, saved } = await estate({ a: pair(), b: [action('b', 'cron(0 8 * * ? *)', 1)] });
  await run(saved([{ scale: { maxSize: 2 } }]));
  const ofOneRoot = (...flags) =>
    cli(['status', 'm.yaml', 'a', '--now', NOW, ...flags], { cwd, env: aws.env() });
  const { code, stdout } = await ofOneRoot();
  expect([code, stdout.replace(/\s+/g, ' ')]).toEqual([
    0,
    expect.stringContaining('2 done, but 1 recorded action of m.yaml went unchecked.'),
  ]);
  expect((await ofOneRoot('--strict')).code).toBe(2);
});

test('a status that could check nothing is no success, and a mistyped key does not hide a migration', async () => {
  const { cwd, run, saved, write } = await estate({ a: pair(), b: [action('b', 'cron(0 8 * * ? *)', 1)] });
  await run(saved([{ select, scale: { maxSize: 2 } }], 'm/1.yaml'));
  expect(await status({ cwd, steps: 'm', targets: ['b'] })).toMatchObject({
    ok: false,
    migrations: [{ actions: [], unchecked: 1 }],
  });
  write('m/2.yaml', 'version: 1\nstep: []\n');
  await expect(status({ cwd, steps: 'm' })).rejects.toThrow('m/2.yaml:2');
});

const FREEZE = [
  { select: { direction: 'down' }, pause: { from: '2031-01-29T00:00:00Z', until: '2031-02-01T00:00:00Z' } },
];
const onTarget = () => [action('open', 'cron(0 8 * * ? *)', 6), action('close', 'cron(0 20 * * ? *)', 2)];

test("a target's freeze that was lifted for good stays missed after its window", async () => {
  const { aws, run, saved, statuses } = await estate(onTarget());
  vi.setSystemTime(new Date('2031-01-28T21:00:00Z'));
  await run(saved(FREEZE));
  vi.setSystemTime(new Date('2031-02-05T00:00:00Z'));
  expect(await statuses('m.yaml')).toEqual(['close done']);
  aws.targetActions.update('close', { startTime: null });
  expect(await statuses('m.yaml')).toEqual([expect.stringMatching(/^close missed: .* has been lifted/)]);
});

test('a pause whose start is no longer ignored is owed', async () => {
  const { run, saved, statuses, read, write } = await estate(onTarget());
  const source = read('main.tf');
  vi.setSystemTime(new Date('2031-01-28T21:00:00Z'));
  await run(saved(FREEZE));
  write('main.tf', source);
  expect(await statuses('m.yaml')).toEqual([expect.stringMatching(/^close owed/)]);
});

test('a pause that is not due says what will hold it back', async () => {
  const { statuses } = await estate([schedule('up', '0 8 * * *', 6), schedule('down', '0 20 * * *', 0)]);
  expect(await statuses([{ ...FREEZE[0], select }])).toEqual([
    expect.stringMatching(/^up waiting: .*add --allow zero-capacity/),
  ]);
});

test('a pause that outlasts its steps is done with a caveat', async () => {
  const { run, statuses } = await estate(pair());
  vi.setSystemTime(new Date('2031-01-28T21:00:00Z'));
  await run(FREEZE);
  const shorter = [{ ...FREEZE[0], pause: { ...FREEZE[0].pause, until: '2031-01-30T00:00:00Z' } }];
  expect(await statuses(shorter)).toEqual([
    expect.stringMatching(/^down done: It stays paused until 2031-02-01T20/),
  ]);
});

test.for([
  ['there', false],
  ['in another account', true],
])(
  'a root whose state was not read is neither passed over nor done, with its actions %s',
  async ([, isElsewhere]) => {
    const { aws, cwd, planFor, write } = await estate(pair());
    rmSync(join(cwd, 'terraform.tfstate'));
    write('backend.tf', 'terraform {\n  backend "s3" {\n    bucket = "acme"\n    key = "k"\n  }\n}\n');
    if (isElsewhere) aws.groups.delete('web');
    if (isElsewhere) for (const { name } of aws.groupSchedules.all()) aws.groupSchedules.delete(name);
    expect((await planFor(FREEZE)).held.down).toContain('Its state was not read');
    expect((await status({ cwd, steps: FREEZE })).ok).toBe(false);
  },
);

test('a group has missed no window that was over before it was created', async () => {
  const { aws, statuses } = await estate(pair());
  vi.setSystemTime(new Date('2031-05-10T00:00:00Z'));
  expect(await statuses(FREEZE)).toEqual([expect.stringMatching(/^down missed/)]);
  aws.groups.update('web', { extra: { CreatedTime: new Date('2031-05-01T00:00:00Z') } });
  expect(await statuses(FREEZE)).toEqual(['down done']);
});

const at = (time) => vi.setSystemTime(new Date(time));
const WINDOW = { pause: FREEZE[0].pause };
const TOKYO = { zone: { to: 'Asia/Tokyo', keep: 'clock' } };
const ALLOW = { allow: ['skipped-run', 'zero-capacity'] };
const KINDS = [
  {
    kind: 'group-schedule',
    table: 'groupSchedules',
    cron: (hour, days = '*') => `0 ${hour} * * ${days}`,
    make: (expression, values) => schedule('a', expression, 2, values),
  },
  {
    kind: 'target-action',
    table: 'targetActions',
    cron: (hour, days = '*') => `cron(0 ${hour} ? * ${days} *)`,
    make: (expression, values) => action('a', expression, 2, values),
  },
  {
    kind: 'scheduler-schedule',
    table: 'schedules',
    cron: (hour, days = '*') => `cron(0 ${hour} ? * ${days} *)`,
    make: (expression, values) => scheduler('a', expression, values),
  },
];

describe.each(KINDS)('a $kind', ({ kind, table, cron, make }) => {
  const on = (operation) => [{ select: { kind }, ...operation }];
  const nightly = () => estate([make(cron(20))]);
  const owedIn = async (cwd) => (await scan({ cwd })).findings.filter(({ rule }) => rule === 'owed-edit');

  test('that is gone from AWS is unapplied only if its source has the change', async () => {
    const { aws, run, saved, statuses } = await nightly();
    await run(saved(on(TOKYO)), ALLOW);
    aws[table].delete('a');
    at('2031-01-16T12:00:00Z');
    expect(await statuses('m.yaml')).toEqual(['a unapplied: It is gone from AWS.']);
    expect(await statuses(on({ pause: { until: '2031-01-12T00:00:00Z' } }))).toEqual([
      expect.stringMatching(/^a todo: .*gone from AWS/),
    ]);
  });

  test.for([TOKYO, { set: { endTime: '2032-01-01T00:00:00Z' } }])(
    'is owed once the new argument of %j is discarded, by its journal or by its record',
    async (operation) => {
      const { cwd, run, saved, statuses, read, write } = await nightly();
      const source = read('main.tf');
      await run(saved(on(operation)), ALLOW);
      write('main.tf', source);
      const owed = [expect.stringMatching(/^a owed/)];
      expect(await owedIn(cwd)).toHaveLength(1);
      expect(await statuses(on(operation))).toEqual(owed);
      expect(await statuses('m.yaml', { dataDir: 'elsewhere' })).toEqual(owed);
    },
  );

  test('owes no start that has passed, as the rule says', async () => {
    const { cwd, run, saved, statuses, read, write } = await nightly();
    const source = read('main.tf');
    await run(saved(on({ set: { startTime: '2031-01-12T20:00:00Z' } })));
    write('main.tf', source);
    at('2031-01-16T12:00:00Z');
    expect([await statuses('m.yaml'), await owedIn(cwd)]).toEqual([['a done'], []]);
  });

  test.for([
    ['made longer', 'm.yaml', { pause: { ...WINDOW.pause, until: '2031-02-04T00:00:00Z' } }],
    ['shifted', 'other.yaml', { shift: '-1h' }],
  ])('whose pause is %s midway is missed only if the pause began late', async ([, file, operation]) => {
    for (const [time, expected] of [
      ['2031-01-28T21:00:00Z', /^a done/],
      ['2031-01-29T21:00:00Z', /^a missed: .*paused only at 2031-01-29T21/],
    ]) {
      const { run, saved, statuses } = await nightly();
      at(time);
      await run(saved(on(WINDOW)), ALLOW);
      at('2031-01-30T12:00:00Z');
      expect((await run(saved(on(operation), file), ALLOW)).puts).toHaveLength(1);
      expect(await statuses('m.yaml')).toEqual([expect.stringMatching(expected)]);
    }
  });

  test('has not missed a window inside a longer pause', async () => {
    const { run, statuses } = await nightly();
    await run(on({ pause: { until: '2031-03-01T00:00:00Z' } }), ALLOW);
    at('2031-01-30T12:00:00Z');
    expect(await statuses(on(WINDOW), { dataDir: 'empty' })).toEqual([expect.stringMatching(/^a done/)]);
  });

  test('is judged by the expression that it had in the window', async () => {
    const { run, statuses } = await estate([make(cron(20, 'MON'))]);
    at('2031-02-05T00:00:00Z');
    expect((await run(on({ set: { schedule: cron(20, 'THU') } }))).puts).toHaveLength(1);
    expect(await statuses(on(WINDOW))).toEqual(['a done']);
    expect(await statuses(on({ pause: { dates: ['2031-01-27'] } }))).toEqual([
      expect.stringMatching(/^a missed: .*2031-01-27T20:00:00Z/),
    ]);
  });

  test('has not missed a window before its declared start', async () => {
    const start = { [kind === 'scheduler-schedule' ? 'start_date' : 'start_time']: '2031-03-01T20:00:00Z' };
    const { statuses } = await estate([make(cron(20), start)]);
    at('2031-02-05T00:00:00Z');
    for (const pause of [WINDOW.pause, { until: WINDOW.pause.until }])
      expect(await statuses(on({ pause }))).toEqual(['a done']);
  });

  test('has not missed a recorded pause that had no run to skip', async () => {
    const { run, saved, statuses } = await estate([make(cron(20, 'MON'))]);
    await run(saved([...on(TOKYO), ...on({ pause: { until: '2031-01-10T00:00:00Z' } })]));
    at('2031-01-16T12:00:00Z');
    expect(await statuses('m.yaml')).toEqual(['a done']);
  });

  test('has missed a pause by the expression that it had until then', async () => {
    const { aws, run, statuses } = await nightly();
    if (kind === 'group-schedule')
      aws.groups.update('web', { extra: { CreatedTime: new Date('2031-01-07') } });
    else aws[table].update('a', { createdAt: '2031-01-07T00:00:00Z' });
    at('2031-01-13T00:00:00Z');
    expect((await run(on({ set: { schedule: cron(20, 'MON') } }), ALLOW)).puts).toHaveLength(1);
    expect(await statuses(on({ pause: { until: '2031-01-12T00:00:00Z' } }))).toEqual([
      expect.stringMatching(/^a missed/),
    ]);
  });

  // AWS gives a group schedule neither a creation time nor a rate.
  if (kind === 'group-schedule') return;
  test('on a rate has missed a pause that was never made', async () => {
    const { statuses } = await estate([make('rate(1 hour)')]);
    at('2031-02-05T00:00:00Z');
    expect(await statuses(on({ pause: { until: WINDOW.pause.until } }))).toEqual([
      expect.stringMatching(/^a missed/),
    ]);
  });

  test('that was replaced has still missed the window before that', async () => {
    const { aws, run, saved, statuses } = await nightly();
    await run(saved([...on({ set: { endTime: '2032-01-01T00:00:00Z' } }), ...on(WINDOW)]), ALLOW);
    at('2031-02-05T00:00:00Z');
    aws[table].update('a', { createdAt: '2031-02-04T00:00:00Z' });
    expect(await statuses('m.yaml')).toEqual([expect.stringMatching(/^a missed/)]);
  });

  test('has missed no pause from before it was created', async () => {
    const { aws, statuses } = await nightly();
    at('2031-05-10T00:00:00Z');
    const pauses = [WINDOW.pause, { until: WINDOW.pause.until }];
    for (const pause of pauses)
      expect(await statuses(on({ pause }))).toEqual([expect.stringMatching(/^a missed/)]);
    aws[table].update('a', { createdAt: '2031-05-01T00:00:00Z' });
    for (const pause of pauses) expect(await statuses(on({ pause }))).toEqual(['a done']);
  });
});

const ON_SCHEDULER = { select: { kind: 'scheduler-schedule' } };

test("a database's schedule that is gone from AWS reads as any other action does", async () => {
  const { aws, run, saved, statuses } = await estate(DATABASE);
  await run(saved([{ ...ON_SCHEDULER, ...TOKYO }]), ALLOW);
  aws.schedules.delete('stop');
  expect(await statuses('m.yaml')).toEqual(['start done', 'stop unapplied: It is gone from AWS.']);
});

test('a pause is not missed because a repair cleared its start afterwards', async () => {
  const { aws, cwd, run, saved, statuses } = await estate([scheduler('a', 'cron(0 20 * * ? *)')]);
  at('2031-01-28T21:00:00Z');
  await run(saved([{ ...ON_SCHEDULER, ...WINDOW }]));
  at('2031-02-05T00:00:00Z');
  await apply((await plan({ cwd, kinds: ['scheduler-schedule'] })).plan, { cwd });
  expect([aws.schedules.get('a').startTime, await statuses('m.yaml')]).toEqual([null, ['a done']]);
});

test('a schedule that its source switches off has missed nothing, with a caveat for a past window', async () => {
  const { statuses } = await estate([scheduler('a', 'cron(0 20 * * ? *)', { state: 'DISABLED' })]);
  at('2031-02-05T00:00:00Z');
  expect(await statuses([{ ...ON_SCHEDULER, ...WINDOW }])).toEqual([
    expect.stringMatching(/^a done: It is disabled now/),
  ]);
});

test("a group schedule's past pause is done with a caveat, since a lifted one looks the same", async () => {
  const { run, saved, statuses } = await estate([schedule('a', '0 20 * * *', 2)]);
  at('2031-01-28T21:00:00Z');
  await run(saved([WINDOW]), ALLOW);
  expect(await statuses('m.yaml')).toEqual(['a done']);
  at('2031-02-05T00:00:00Z');
  expect(await statuses('m.yaml')).toEqual([expect.stringMatching(/^a done: .*lifted it early/)]);
});
