// Whatever has happened to the files since, the record lets no action be migrated twice, and none be passed over.
import { mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { apply } from '../../src/index.js';
import { watchDisk } from '../faults/support/disk.js';
import { action, estate } from './estate.js';

const OFFLINE = { via: 'source', offline: true };
const morning = (size = 4, more = {}) => action('a', 'cron(0 8 * * ? *)', size, more);

test('a scale that turns the rise into the fall does not go on to the other action', async () => {
  const { run, saved, statuses } = await estate([morning(), action('down', 'cron(0 20 * * ? *)', 3)]);
  const file = saved([{ select: { direction: 'up' }, scale: { minSize: 0.5, maxSize: 0.5 } }]);
  expect((await run(file)).puts).toEqual(['a minSize=2 maxSize=4']);
  expect(await statuses(file)).toEqual(['a done']);
  expect((await run(file)).puts).toEqual([]);
});

test.for([
  ['the root', { app: 'shop' }, 'm/x.yaml', 'shop', '../shop'],
  [
    'the migration',
    { 'm/x.yaml': 'm/done/x.yaml', 'm/x.lock.json': 'm/done/x.lock.json' },
    'm/done/x.yaml',
    'app',
    '../../app',
  ],
])(
  'after a move of %s, an action that has its result is held back until its entry is corrected',
  async ([, moves, file, root, corrected]) => {
    const { run, saved, read, write, cwd } = await estate({ app: [morning()] });
    rmSync(join(cwd, 'app/terraform.tfstate'));
    await run(saved([{ shift: '-30m' }], 'm/x.yaml'), OFFLINE);
    mkdirSync(join(cwd, 'm/done'));
    for (const [from, to] of Object.entries(moves)) renameSync(join(cwd, from), join(cwd, to));
    expect((await run(file, OFFLINE)).held.a).toContain(`"root": "${corrected}"`);
    const record = file.replace('.yaml', '.lock.json');
    write(record, read(record).replace('"../app"', `"${corrected}"`));
    expect((await run(file, OFFLINE)).held).toEqual({});
    expect(read(`${root}/main.tf`)).toContain('cron(30 7 ');
  },
);

test("an environment with another's result may be its copy, and is scaled only by a file of its own", async () => {
  const shared = morning(4, { written: { resource_id: { hcl: '"service/c/${var.env}"' } } });
  shared.block = `${shared.block.replace('min_capacity = 4', 'min_capacity = var.min')}variable "env" {}\nvariable "min" {}\n`;
  const { run, saved, read, cwd } = await estate([shared], {
    'dev.tfvars': 'env = "dev"\nmin = 2\n',
    'prod.tfvars': 'env = "prod"\nmin = 4\n',
  });
  rmSync(join(cwd, 'terraform.tfstate'));
  const file = saved([{ scale: { minSize: 2 } }]);
  const runFor = (name, steps) => run(steps, { ...OFFLINE, varFiles: [`${name}.tfvars`] });
  await runFor('dev', file);
  expect((await runFor('prod', file)).held.a).toContain('If it is a copy');
  const own = saved([{ scale: { minSize: 2 } }], 'prod.yaml');
  for (let round = 0; round < 2; round++) {
    await runFor('dev', file);
    await runFor('prod', own);
  }
  expect(read('dev.tfvars') + read('prod.tfvars')).toMatch(/min = 4\n.*min = 8\n/s);
});

test('steps that name other fields for a while do not make the record forget a shift', async () => {
  const { run, saved } = await estate([
    morning(),
    action('b', 'cron(0 20 * * ? *)', 2, { resourceId: 'service/c/b' }),
  ]);
  await run(saved([{ shift: '-30m' }]));
  const narrowed = await run(saved([{ select: { name: 'a' }, shift: '-30m' }]));
  expect([narrowed.puts, narrowed.said]).toEqual([
    [],
    expect.stringMatching(/no longer select these.*\.b in/),
  ]);
  await run(saved([{ set: { maxSize: 20 } }]));
  expect((await run(saved([{ set: { maxSize: 20 } }, { shift: '-30m' }]))).puts).toEqual([]);
});

test('a misspelt removal is an error, and one that is done is not', async () => {
  const { run, saved } = await estate([morning(), action('sale', 'cron(0 9 * * ? *)', 4)]);
  await expect(run(saved([{ select: { name: 'slae' }, remove: true }]))).rejects.toThrow(
    'Did you mean sale?',
  );
  const file = saved([{ select: { name: 'sale' }, remove: true }]);
  for (const entries of [2, 0]) expect((await run(file)).plan.entries).toHaveLength(entries);
});

test('a removal leaves the comment that opens its file', async () => {
  const { run, saved, read, write } = await estate([morning(), action('b', 'cron(0 9 * * ? *)', 4)]);
  const header = '# SPDX-License-Identifier: MIT\n';
  write('main.tf', header + read('main.tf'));
  await run(saved([{ select: { name: 'a' }, remove: true }]));
  expect(read('main.tf')).toMatch(/^# SPDX-License-Identifier: MIT\n+resource "\w+" "b"/);
});

test('a conflict inside one entry that was resolved by keeping both sides is an error with its line', async () => {
  const { run, saved, read, write } = await estate([morning()]);
  await run(saved([{ shift: '-30m' }]));
  write('m.lock.json', read('m.lock.json').replace(/^ +"source".*\n/m, '$&$&'));
  await expect(run('m.yaml')).rejects.toMatchObject({
    code: 'invalid-record',
    message: expect.stringContaining('repeats a key at line 7'),
  });
});

test('a migration that was renamed without its record is refused', async () => {
  const { run, saved, write, cwd } = await estate([morning()]);
  write('packages.lock.json', '{}');
  await run(saved([{ shift: '-30m' }]));
  renameSync(join(cwd, 'm.yaml'), join(cwd, 'early.yaml'));
  await expect(run('early.yaml')).rejects.toThrow('rename that record to early.lock.json');
});

test.for([
  [{ shift: '-30m' }, { shift: '30m' }],
  [{ set: { maxSize: 20 } }, { set: { maxSize: 30 } }],
])('another run of %o does not undo a later migration', async ([first, second]) => {
  const { run, saved } = await estate([morning()]);
  await run(saved([first], 'm/1.yaml'));
  await run(saved([second], 'm/2.yaml'));
  expect(await run('m/1.yaml')).toMatchObject({
    puts: [],
    held: {},
    said: expect.stringContaining('m/2.lock.json shows'),
  });
});

test.for([
  ['its source', { written: { end_time: '2031-06-01T00:00:00Z' } }, {}],
  ['AWS', {}, { via: 'source' }],
])('an ended action that %s has extended is not removed', async ([place, more, route]) => {
  const { aws, planFor } = await estate([morning(4, { end_time: '2030-12-01T00:00:00Z', ...more })]);
  if (place === 'AWS') aws.targetActions.update('a', { endTime: '2031-06-01T00:00:00Z' });
  const { plan, held } = await planFor([{ select: { ended: true }, remove: true }], route);
  expect([plan.entries, held.a]).toEqual([[], expect.stringContaining(`By the values in ${place}`)]);
});

// The hash of the steps is part of the format: with another, every committed record would count as revised.
test('a record of version 1 opens, and its steps still have their hash', async () => {
  const { planFor, statuses } = await estate([action('a', 'cron(30 7 * * ? *)', 4)], {
    'm.yaml':
      'version: 1\nsteps:\n  - shift: -30m # Earlier.\n    select: { name: a, kind: target-action }\n',
    'm.lock.json': `{ "format": "schedfix-record", "version": 1, "actions": [{
      "source": "terraform.tfstate", "address": "aws_appautoscaling_scheduled_action.a", "kind": "target-action",
      "name": "a", "target": "service/c/s", "dimension": null, "account": null, "region": null, "root": ".", "inputs": [],
      "steps": "1cd7b3b07f8a", "recordedAt": "2031-01-01T12:00:00.000Z",
      "before": { "schedule": "cron(0 9 * * ? *)" }, "after": { "schedule": "cron(30 7 * * ? *)" }
    }] }`,
  });
  // Revised steps would start over from 09:00.
  expect([(await planFor('m.yaml')).puts, await statuses('m.yaml')]).toEqual([[], ['a done']]);
});

test("a name that another migration has removed does not stop this one's other actions", async () => {
  const { run, saved } = await estate([morning(), action('lunch', 'cron(0 12 * * ? *)', 4)]);
  await run(saved([{ select: { name: 'lunch' }, remove: true }], 'm/remove.yaml'));
  expect(
    (await run(saved([{ select: { name: ['a', 'lunch'] }, set: { maxSize: 9 } }], 'm/grow.yaml'))).puts,
  ).toEqual(['a maxSize=9']);
});

test('a scale of the desired capacity asks nothing of a target action, which has none', async () => {
  const { run, saved, statuses } = await estate([morning()]);
  await run(saved([{ scale: { maxSize: 2, desiredCapacity: 2 } }]), { via: 'source' });
  expect(await statuses('m.yaml')).toEqual(['a unapplied']);
});

test('while shards run at once in one checkout, every edited root is in the record', async () => {
  const roots = Array.from({ length: 12 }, (_, n) => `r${n}`);
  const { planFor, saved, read, cwd } = await estate(
    Object.fromEntries(roots.map((root) => [root, [morning(4, { resourceId: `service/c/${root}` })]])),
  );
  const { plan } = await planFor(saved([{ shift: '-30m' }]));
  const edited = () => roots.filter((root) => read(`${root}/main.tf`).includes('cron(30 7 '));
  const unrecorded = new Set();
  const stop = watchDisk(async ({ name }) => {
    for (const root of edited()) if (!read('m.lock.json').includes(`"root": "${root}"`)) unrecorded.add(root);
    // A slow disk keeps each shard between its read and its write while the others read.
    if (name === 'rename') await sleep(100);
  });
  await Promise.all([1, 2, 3].map((index) => apply(plan, { cwd, shard: { index, count: 3 } }))).finally(stop);
  expect([edited(), [...unrecorded]]).toEqual([roots, []]);
  expect(readdirSync(cwd).filter((name) => name.startsWith('.schedfix-tmp'))).toEqual([]);
});
