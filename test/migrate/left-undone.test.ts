import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { apply, migrate, previewRollback, rollback } from '../../src/index.js';
import { cli } from '../support/cli.js';
import { action, estate, schedule } from './estate.js';

const GROW = [{ set: { maxSize: 50 } }];
const TO_NEW_YORK = [{ select: { zone: 'UTC' }, zone: { to: 'America/New_York', keep: 'instants' } }];
const day = (options) => [
  schedule('up', '0 13 * * *', 6, options),
  schedule('down', '0 2 * * *', 2, options),
];

async function site(roots, steps, files) {
  const made = await estate(roots, { 'm.yaml': JSON.stringify({ version: 1, steps }), ...files });
  const run = async (line) => {
    const { code, stdout, stderr } = await cli(line.split(' '), { cwd: made.cwd });
    return { code, said: (stdout + stderr).replace(/\s+/g, ' ').trim() };
  };
  const forget = (paths = ['.schedfix', 'm.lock.json']) => {
    for (const path of paths) rmSync(join(made.cwd, path), { recursive: true });
  };
  return { ...made, run, forget };
}

describe('a held-back action', () => {
  const computed = schedule('other', '0 9 * * *', 1, {
    group: 'api',
    written: { max_size: { hcl: '1 + 1' } },
  });
  const HELD = '1 action is held back: aws_autoscaling_schedule.other in terraform.tfstate.';

  test('makes a migration exit 2, and is named last, while the rest is written', async () => {
    const { run, aws } = await site([...day(), computed], GROW);
    expect((await run('migrate m.yaml --write-config --dry-run')).code).toBe(0);
    expect(await run('migrate m.yaml --write-config --yes')).toEqual({
      code: 2,
      said: expect.stringContaining(`applied, but ${HELD}`),
    });
    expect(await run('migrate m.yaml --write-config --yes')).toEqual({
      code: 2,
      said: expect.stringContaining('held back'),
    });
    expect(aws.groupSchedules.get('up').maxSize).toBe(50);
  });

  test('makes the apply of its saved plan exit 2', async () => {
    const { run } = await site([...day(), computed], GROW);
    await run('migrate m.yaml --write-config --save-plan p.json');
    expect(await run('apply p.json --yes')).toEqual({
      code: 2,
      said: expect.stringContaining(`applied, but ${HELD}`),
    });
  });

  test('is in the result, whose null run undoes nothing', async () => {
    const { cwd, planFor, aws } = await site([...day(), computed], GROW);
    await apply((await planFor([{ select: { name: 'up' }, ...GROW[0] }])).plan, { cwd });
    const { ok, run, heldBack } = await apply(
      (await planFor([{ select: { name: 'other' }, ...GROW[0] }])).plan,
      { cwd },
    );
    expect([ok, run, heldBack]).toMatchObject([false, null, [{ address: 'aws_autoscaling_schedule.other' }]]);
    expect(await previewRollback({ cwd, run })).toMatchObject({ run: null, pendingChanges: [] });
    expect(await rollback({ cwd, run })).toMatchObject({ ok: true, run: null, changes: [] });
    expect(aws.groupSchedules.get('up').maxSize).toBe(50);
  });
});

describe('an action that is gone from AWS', () => {
  test.for([{ name: 'down' }, { direction: 'down' }])('is held back where %j selects it', async (select) => {
    const { run, aws } = await site(day(), [{ select, ...GROW[0] }]);
    aws.groupSchedules.delete('down');
    expect(await run('migrate m.yaml --write-config --yes')).toEqual({
      code: 2,
      said: expect.stringContaining('the next apply would create it with the old values'),
    });
  });

  test('holds nothing back once it has ended, has run once, or has left the source', async () => {
    const [up, down] = day();
    const ended = schedule('ended', '0 9 * * *', 1, { end_time: '2031-01-01T00:00:00Z' });
    const once = schedule('once', null, 1, { start_time: '2031-01-01T00:00:00Z' });
    const { planFor, aws } = await site([up, ended, once, { ...down, block: '' }], GROW);
    aws.groupSchedules.delete('down');
    expect(await planFor(GROW)).toMatchObject({ puts: ['up maxSize=50'], plan: { heldBack: [] } });
  });
});

test('a shard with nothing to migrate counts the actions that wait in the others', async () => {
  const { run } = await site(day(), GROW);
  const said = [];
  for (const shard of ['1/2', '2/2'])
    said.push((await run(`migrate m.yaml --write-config --dry-run --shard ${shard}`)).said);
  expect(said).toContain('The plan changes nothing, but 2 selected actions wait in other shards.');
});

describe('a step whose names match no action', () => {
  const typo = [
    { select: { name: 'up' }, ...GROW[0] },
    { select: { name: 'dwn' }, ...GROW[0] },
  ];

  test('is an error before any write, with the nearest name', async () => {
    const { run, aws } = await site(day(), typo);
    expect(await run('migrate m.yaml --write-config --yes')).toEqual({
      code: 1,
      said: expect.stringContaining('Step 2 matches no action: none has the name "dwn". Did you mean down?'),
    });
    expect(aws.writes()).toEqual([]);
  });

  test.for([
    [{ name: ['up', 'dwon'] }, '', /lists "dwon".*Did you mean down\?/],
    [{ zone: ['UTC', 'Europe/Lodnon'] }, '', /select.zone is no known zone.*Europe\/London/],
    [{}, ' --address *.up --address typo', /No scheduled action matches --address typo/],
  ])('is one for a slip in %j%s', async ([select, flags, words]) => {
    const { run, aws } = await site(day(), [{ select, ...GROW[0] }]);
    expect(await run(`migrate m.yaml --write-config --yes${flags}`)).toEqual({
      code: 1,
      said: expect.stringMatching(words),
    });
    expect(aws.writes()).toEqual([]);
  });

  test('is none for a listed value of an optional step, or a glob of zones', async () => {
    const { planFor } = await site(day(), GROW);
    const select = { name: ['up', 'dwon'], zone: ['UTC', 'Europe/*'] };
    expect((await planFor([{ select, optional: true, ...GROW[0] }])).puts).toEqual(['up maxSize=50']);
  });

  test('plans nothing beside a state that was not read, which may hold the action', async () => {
    const { planFor } = await site(day(), typo, { 'b/terraform.tfstate': '{"version": 4,' });
    const { states, said, puts } = await planFor(typo);
    expect(puts).toEqual([]);
    expect([states.map(({ status }) => status), said]).toEqual([
      ['error', 'ok'],
      expect.stringContaining('"dwn"'),
    ]);
  });

  test('is judged by the whole fleet, whatever --shard and --address leave', async () => {
    const { planFor } = await site(day(), typo);
    const puts = [];
    for (const options of [
      { shard: { index: 1, count: 2 } },
      { shard: { index: 2, count: 2 } },
      { addresses: ['*.down'] },
    ])
      puts.push(...(await planFor(typo.slice(0, 1), options)).puts);
    expect(puts).toEqual(['up maxSize=50']);
  });

  test('is not one that its own migration has moved out of its zone', async () => {
    const { run } = await site(day(), [{ ...TO_NEW_YORK[0], select: { zone: 'UTC', target: 'web' } }]);
    await run('migrate m.yaml --write-config --yes');
    expect(await run('migrate m.yaml --write-config --yes')).toEqual({
      code: 0,
      said: expect.stringContaining('Nothing to migrate.'),
    });
  });
});

describe('a checkout that lacks the edits of an applied run', () => {
  const STEPS = {
    'a size': GROW,
    'a zone that its selector no longer takes': TO_NEW_YORK,
    'a zone alone': [{ select: { zone: 'UTC' }, zone: { to: 'Europe/London', keep: 'clock' } }],
    'a pause': [{ select: { name: 'out' }, pause: { until: '2031-01-20T00:00:00Z' } }],
  };
  const cases = Object.keys(STEPS).flatMap((name) => [
    [name, 'kept'],
    [name, 'lost, and the record kept'],
    [name, 'lost'],
  ]);

  test.for(cases)('gets them again only on evidence: %s, with the data folder %s', async ([name, folder]) => {
    const { run, read, write, aws, forget } = await site(
      [...day(), action('out', 'cron(0 8 * * ? *)', 3)],
      STEPS[name],
    );
    const old = read('main.tf');
    expect((await run('migrate m.yaml --write-config --yes')).code).toBe(0);
    const [edited, writes] = [read('main.tf'), aws.writes().length];
    write('main.tf', old);
    if (folder !== 'kept') forget(folder === 'lost' ? undefined : ['.schedfix']);
    if (folder === 'lost' && ['a size', 'a zone alone'].includes(name)) {
      const { code, said } = await run('migrate m.yaml --write-config --yes');
      expect([code, said, read('main.tf')]).toEqual([2, expect.stringContaining('--data-dir'), old]);
      return;
    }

    for (const flags of ['', ' --allow unedited-source'])
      expect(await run(`migrate m.yaml --yes${flags}`)).toEqual({
        code: 2,
        said: expect.stringContaining('add --write-config'),
      });
    expect((await run('migrate m.yaml --write-config --yes')).code).toBe(0);
    expect([read('main.tf'), aws.writes().length]).toEqual([edited, writes]);
  });

  test.for([
    ['a size', (text) => text.replace('max_size = 50', 'max_size = 60'), GROW],
    ['an expression', (text) => text.replace('0 8 * * *', '0 9 * * *'), [{ zone: TO_NEW_YORK[0].zone }]],
  ])("is not mistaken for one with a person's later change of %s", async ([, change, steps]) => {
    const { run, read, write } = await site(day(), steps);
    await run('migrate m.yaml --write-config --yes');
    const changed = change(read('main.tf'));
    write('main.tf', changed);
    expect(await run('migrate m.yaml --write-config --yes')).toEqual({
      code: 2,
      said: expect.stringContaining('Apply or revert'),
    });
    expect(read('main.tf')).toBe(changed);
  });

  test("is not mistaken for one with a person's change, where no run ever happened", async () => {
    const { run, read } = await site(day({ max_size: 50, written: { max_size: 70 } }), GROW);
    const before = read('main.tf');
    expect(await run('migrate m.yaml --write-config --yes')).toEqual({
      code: 2,
      said: expect.stringContaining('max_size is 70 in the source and 50 in AWS'),
    });
    expect(read('main.tf')).toBe(before);
  });

  test('makes any other migration exit 2, whether or not that writes', async () => {
    const { run, read, write } = await site(day(), GROW);
    const old = read('main.tf');
    await run('migrate m.yaml --write-config --yes');
    write('main.tf', old);
    write('n.yaml', JSON.stringify({ version: 1, steps: [{ set: { minSize: 1 } }] }));
    const owed = { code: 2, said: expect.stringContaining("an earlier run's edit is owed") };
    expect(await run('migrate n.yaml --write-config --yes')).toEqual(owed);
    expect(await run('migrate n.yaml --yes')).toEqual(owed);
    expect(await run('migrate n.yaml --dry-run')).toEqual({ ...owed, code: 0 });
    expect((await run('migrate n.yaml --yes --format json')).said).toContain('"ok": false');
    expect((await run('migrate n.yaml --yes --skip-rule owed-edit')).said).toContain('--skip-rule hides 2');
  });

  test('is never told to leave an edit that it cannot make', async () => {
    const { run } = await site(day({ written: { min_size: { hcl: '1 + 1' } }, min_size: 2 }), [
      { set: { minSize: 1 } },
    ]);
    expect((await run('migrate m.yaml --write-config --allow unedited-source --yes')).code).toBe(0);
    const { code, said } = await run('migrate m.yaml --write-config --allow unedited-source --yes');
    expect([code, said.includes('AWS has the change'), said.includes('unedited-source')]).toEqual([
      2,
      true,
      false,
    ]);
  });
});

describe('the retry of a half-done unit whose data folder is lost', () => {
  async function halfDone() {
    const shared = { written: { max_size: { hcl: 'local.most' } }, max_size: 20 };
    const made = await site(
      [
        schedule('up', '0 13 * * *', 6, shared),
        schedule('other', '0 9 * * *', 1, { ...shared, group: 'api' }),
      ],
      GROW,
      { 'locals.tf': 'locals {\n  most = 20\n}\n' },
    );
    made.aws.inject({ operation: 'PutScheduledUpdateGroupAction', nth: 2, times: Infinity }, 'deny');
    expect((await made.run('migrate m.yaml --write-config --yes')).code).toBe(1);
    made.aws.heal();
    made.forget();
    return made;
  }

  test('is sent to a repair and not to --allow unedited-source, and then to an edit by hand', async () => {
    const { run, read } = await halfDone();
    const { code, said } = await run('migrate m.yaml --write-config --yes');
    expect([code, said.includes('Repair that first'), said.includes('unedited-source')]).toEqual([
      2,
      true,
      false,
    ]);
    expect((await run('repair --allow drifted-action --yes')).code).toBe(0);
    expect(await run('migrate m.yaml --write-config --yes')).toEqual({
      code: 2,
      said: expect.stringContaining('or edit the source'),
    });
    expect(read('locals.tf')).toContain('most = 20');
  });
});

test('a dry run of a rollback that would be refused exits 1', async () => {
  const { run, write, read } = await site(day(), GROW);
  await run('migrate m.yaml --write-config --yes');
  expect((await run('rollback --dry-run')).code).toBe(0);
  write('terraform.tfstate', read('terraform.tfstate').replaceAll(/("max_size": ?)50/g, '$160'));
  expect(await run('rollback --dry-run')).toEqual({
    code: 1,
    said: expect.stringContaining('would be refused'),
  });
});

test('a step may be asynchronous, and takes a Date', async () => {
  const { planFor, cwd } = await site(day(), GROW);
  const end = new Date('2031-06-01T00:00:00Z');
  const steps = [
    async ({ name }) => (name === 'up' ? { set: { endTime: await Promise.resolve(end) } } : null),
    { select: { name: 'down' }, pause: { until: new Date('2031-01-10T00:00:00Z') } },
  ];
  expect((await planFor(steps)).puts.sort()).toEqual([
    'down startTime=2031-01-10T02:00:00Z',
    'up endTime=2031-06-01T00:00:00Z',
  ]);
  await expect(migrate({ cwd, steps: [{ pause: { until: new Date(NaN) } }] })).rejects.toThrow(
    'steps[0].pause.until must be a time',
  );
});
