import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { listRuns, rollback } from '../../src/index.js';
import { cli } from '../support/cli.js';
import { action, estate, schedule } from './estate.js';

const pair = () => [schedule('up', '0 8 * * MON-FRI', 5), schedule('down', '0 20 * * MON-FRI', 1)];
const EARLIER = [{ select: { direction: 'up' }, shift: '-30m' }];
const ENDED = { end_time: '2030-12-01T00:00:00Z', resourceId: 'service/c/sale' };

describe('shift', () => {
  test.for([
    [action('a', 'cron(15 0 ? * MON-FRI *)', 1), '-30m', 'a schedule=cron(45 23 ? * SUN-THU *)'],
    [action('a', 'at(2031-02-01T23:30:00)', 1), '1h15m', 'a schedule=at(2031-02-02T00:45:00)'],
    [
      action('a', 'rate(1 day)', 1, { start_time: '2031-02-01T08:00:00Z' }),
      '+2h',
      'a startTime=2031-02-01T10:00:00Z',
    ],
    [
      schedule('a', null, 1, { start_time: '2031-02-01T08:00:00Z' }),
      '-1h',
      'a startTime=2031-02-01T07:00:00Z',
    ],
  ])('moves the runs %#', async ([resource, shift, put]) => {
    const { planFor, saved } = await estate([resource]);
    expect(await planFor(saved([{ shift }]))).toMatchObject({ puts: [put], held: {} });
  });

  test.for([
    [action('a', 'cron(15 0,12 ? * MON-FRI *)', 1), 'One expression cannot shift'],
    [action('a', 'rate(1 day)', 1), 'a start that it does not state'],
    [action('a', 'at(2031-01-08T12:20:00)', 1), 'which has passed'],
  ])('holds back what it cannot move %#', async ([resource, reason]) => {
    const { planFor, saved } = await estate([resource]);
    expect((await planFor(saved([{ shift: '-30m' }]))).held.a).toContain(reason);
  });

  test('a pause ends with the same run, at its new time', async () => {
    const { aws, run, saved } = await estate(pair());
    await run([{ select: { name: 'up' }, pause: { until: '2031-01-15T00:00:00Z' } }]);
    await run(saved([{ select: { name: 'up' }, shift: '-30m' }]));
    expect(aws.groupSchedules.get('up').startTime).toBe('2031-01-15T07:30:00Z');
  });

  test('a run that would cross the end gets a note', async () => {
    const { planFor, saved } = await estate([
      action('a', 'cron(45 22 * * ? *)', 1, { end_time: '2031-02-01T23:00:00Z' }),
    ]);
    const { plan } = await planFor(saved([{ shift: '30m' }]));
    expect(plan.entries[0].steps[0].notes).toContainEqual(
      expect.stringContaining('the run at 2031-02-01T22:45:00Z'),
    );
  });
});

test('scale rounds up in exact decimals, and leaves zero and unset sizes alone', async () => {
  const { planFor, saved } = await estate([
    action('a', 'cron(0 8 * * ? *)', 50),
    action('b', 'cron(0 9 * * ? *)', 1),
    schedule('c', '0 8 * * *', 0, { max_size: 3, desired_capacity: -1 }),
  ]);
  const { puts } = await planFor(saved([{ scale: { minSize: 1.1, desiredCapacity: 2 } }]));
  expect(puts).toEqual(['a minSize=55', 'b minSize=2']);
});

test('only remove and set change an action that has ended', async () => {
  const { planFor } = await estate([
    action('sale', 'cron(0 8 * * ? *)', 1, ENDED),
    action('a', 'cron(0 8 * * ? *)', 1),
  ]);
  const moved = await planFor([{ zone: { to: 'Europe/Berlin', keep: 'clock' } }]);
  expect(moved).toMatchObject({
    puts: ['a timeZone=Europe/Berlin'],
    said: expect.stringContaining('These have ended'),
  });
  expect((await planFor([{ select: { ended: true }, set: { maxSize: 9 } }])).puts).toEqual([
    'sale maxSize=9',
  ]);
  expect((await planFor([{ select: { ended: false }, set: { maxSize: 9 } }])).puts).toEqual(['a maxSize=9']);
});

describe('remove', () => {
  const sale = () => [action('sale', 'cron(0 8 * * ? *)', 1, ENDED), action('a', 'cron(0 8 * * ? *)', 1)];

  test('deletes an action everywhere, plans nothing the second time, and is undone', async () => {
    const { aws, cwd, run, planFor, saved, read, has, statuses } = await estate(sale());
    const [file, source] = [saved([{ select: { name: 'sale' }, remove: true }]), read('main.tf')];
    expect(await statuses(file)).toEqual(['sale todo']);
    expect(await run(file)).toMatchObject({ ok: true });
    expect(aws.targetActions.all().map(({ name }) => name)).toEqual(['a']);
    expect(read('main.tf') + read('terraform.tfstate')).not.toContain('sale');
    expect((await planFor(file)).plan.entries).toEqual([]);
    expect(await statuses(file)).toEqual([expect.stringMatching(/^sale done/)]);

    expect(await rollback({ cwd })).toMatchObject({ ok: true });
    expect([read('main.tf'), has('m.lock.json'), aws.targetActions.all().length]).toEqual([source, false, 2]);
  });

  test('never leaves its edit to the user, whose next apply would create the action again', async () => {
    const { cwd, planFor } = await estate(sale());
    rmSync(join(cwd, 'main.tf'));
    const { held, plan } = await planFor([{ select: { ended: true }, remove: true }], {
      allow: ['unedited-source'],
    });
    expect([plan.entries, held.sale]).toEqual([[], expect.stringMatching(/\[null\]$/)]);
  });
});

describe('the record', () => {
  test('makes a second run change nothing, and goes with the rollback', async () => {
    const { cwd, run, planFor, saved, read, has } = await estate(pair());
    const file = saved(EARLIER);
    expect((await run(file)).puts).toEqual(['up schedule=30 7 * * MON-FRI']);
    expect(JSON.parse(read('m.lock.json'))).toMatchObject({
      version: 1,
      actions: [
        {
          root: '.',
          name: 'up',
          before: { schedule: '0 8 * * MON-FRI' },
          after: { schedule: '30 7 * * MON-FRI' },
        },
      ],
    });
    vi.setSystemTime(Date.now() + 7 * 86_400_000);
    expect((await planFor(file)).plan).toMatchObject({ entries: [], heldBack: [] });
    expect(await listRuns({ cwd })).toMatchObject([{ migration: 'm.yaml' }]);
    expect((await cli(['rollback', '--list'], { cwd })).stdout).toContain('by m.yaml');
    await rollback({ cwd });
    expect(has('m.lock.json')).toBe(false);
  });

  test('lets changed steps start over from the recorded values', async () => {
    const { cwd, run, saved, read } = await estate(pair());
    await run(saved(EARLIER));
    const first = read('m.lock.json');
    expect((await run(saved([{ ...EARLIER[0], shift: '-45m' }]))).puts).toEqual([
      'up schedule=15 7 * * MON-FRI',
    ]);
    expect(JSON.parse(read('m.lock.json')).actions).toMatchObject([
      { before: { schedule: '0 8 * * MON-FRI' } },
    ]);
    await rollback({ cwd });
    expect(read('m.lock.json')).toBe(first);
  });

  test('holds back an action that has neither value', async () => {
    const { run, planFor, saved } = await estate(pair());
    await run(saved(EARLIER));
    await run([{ select: { name: 'up' }, set: { schedule: '0 6 * * MON-FRI' } }]);
    expect((await planFor('m.yaml')).held.up).toContain('changed since it was recorded');
  });

  test('is missed by a checkout that lacks it', async () => {
    const { cwd, run, planFor, saved } = await estate(pair());
    await run(saved(EARLIER));
    rmSync(join(cwd, 'm.lock.json'));
    expect((await planFor('m.yaml')).held.up).toContain('has migrated it already');
  });

  test('lets a checkout without the edits make them, with no journal', async () => {
    const { run, saved, read, write } = await estate(pair());
    const source = read('main.tf');
    await run(saved(EARLIER));
    write('main.tf', source);
    expect(await run('m.yaml', { dataDir: 'elsewhere' })).toMatchObject({ ok: true, puts: [] });
    expect(read('main.tf')).toContain('30 7 * * MON-FRI');
  });

  test('is not left behind by a run that was refused', async () => {
    const { aws, run, saved, has } = await estate(pair());
    aws.inject({ when: ({ operation }) => operation.startsWith('Put'), times: Infinity }, 'deny');
    expect(await run(saved(EARLIER))).toMatchObject({ ok: false });
    expect(has('m.lock.json')).toBe(false);
  });

  test("must be named for a program's shift", async () => {
    const { run, planFor, has } = await estate(pair());
    await expect(planFor(EARLIER)).rejects.toThrow('options.record');
    await run(EARLIER, { record: 'own.json' });
    expect([has('own.json'), (await planFor(EARLIER, { record: 'own.json' })).puts]).toEqual([true, []]);
  });

  test.for([
    [
      (text) => text.replace('  "actions"', '<<<<<<< HEAD\n  "actions"'),
      'unresolved merge conflict at line 4',
    ],
    [(text) => text.split('\n').slice(0, 9).join('\n'), 'is not valid JSON at line 9'],
    [(text) => text.replace('"group-schedule"', '"group"'), /kind: .* at line 8/],
    [(text) => text.replace('"version": 1', '"version": 2'), 'upgrade schedfix'],
  ])('is an error with its line when it is damaged %#', async ([damage, message]) => {
    const { run, planFor, saved, read, write } = await estate(pair());
    await run(saved(EARLIER));
    write('m.lock.json', damage(read('m.lock.json')));
    await expect(planFor('m.yaml')).rejects.toThrow(message);
  });
});

test.for([
  ['shift: 30', 'steps[0].shift must be hours and minutes'],
  ['shift: 24h', 'of under a day'],
  ['scale: { minSize: 20% }', 'steps[0].scale.minSize must be a factor'],
  ['scale: { minSize: 0 }', 'must be a factor'],
  ['scale: { min: 2 }', 'unknown key, "min"'],
  ['remove: false', 'steps[0].remove must be true'],
  ['pause: { from: 2031-02-01T00:00:00Z }', 'steps[0].pause.until is missing'],
  ['pause: { from: 2031-02-02T00:00:00Z, until: 2031-02-01T00:00:00Z }', 'until must come after from'],
  ['pause: { dates: [2031-02-30] }', 'steps[0].pause.dates[0] must be a date'],
  ['pause: { dates: [2031-02-03], until: 2031-02-01T00:00:00Z }', 'until cannot go with dates'],
  ['pause: { until: 2031-02-01T00:00:00Z, zone: Europe/London }', 'zone goes with dates'],
])('"%s" is refused with its line', async ([step, message]) => {
  const { planFor, write } = await estate(pair());
  write('m.yaml', `version: 1\nsteps:\n  - select: { name: up }\n    ${step}\n`);
  await expect(planFor('m.yaml')).rejects.toThrow(/^m\.yaml:4: /);
  await expect(planFor('m.yaml')).rejects.toThrow(message);
});
