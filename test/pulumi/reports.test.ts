// What schedfix says about a stack, and what it leaves alone.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apply, list, plan, rollback, scan } from '../../src/index.js';
import { filesUnder } from '../real/support/pulumi/shop.js';
import { exported, nightly, SECRET, site, URN } from './stacks.js';

const notesOf = ({ outcomes }) => outcomes.flatMap(({ notes }) => notes).join('\n');

test('a locked stack is judged, and is not shown as ok', async () => {
  const { options } = await site({
    '.pulumi/stacks/shop/dev.json': exported(),
    '.pulumi/locks/organization/shop/dev/1.json': '{"username": "ci", "hostname": "runner"}',
  });
  expect(await scan(options)).toMatchObject({
    findings: [{ rule: 'stale-start-time' }],
    states: [
      {
        status: 'incomplete',
        problems: [{ code: 'state-locked', message: expect.stringContaining('ci@runner') }],
      },
    ],
  });
});

test.each([scan, plan])('a pending operation is reported once', async (call) => {
  const { options } = await site({
    'dev.json': exported(nightly(), { pending_operations: [{ type: 'updating' }] }),
  });
  expect((await call(options)).states).toMatchObject([
    { status: 'incomplete', problems: [{ code: 'pending-operations' }] },
  ]);
});

test.each([
  ['desiredCapacity', 'desiredCapacity'],
  ['timeZone', 'timeZone'],
  ['recurrence', 'schedule'],
  ['endTime', 'endTime'],
])('a secret %s leaves that field unknown, and the plain start is cleared', async (property, field) => {
  const live = { desiredCapacity: { desiredCapacity: 4817 }, timeZone: { timeZone: 'Asia/Tokyo' } }[property];
  const { options, read } = await site(
    { 'dev.json': exported(nightly({ inputs: { [property]: SECRET } })) },
    live,
  );
  const planned = await plan(options);
  expect(planned).toMatchObject({
    states: [{ status: 'ok' }],
    findings: [{ rule: 'stale-start-time' }],
    coverage: { unknown: [{ address: URN, field }] },
  });
  expect(JSON.stringify([planned, await list(options)])).not.toMatch(/\b4817\b|Tokyo/);
  await apply(planned.plan, options);
  expect(read('dev.json')).toBe(
    exported(nightly({ inputs: { [property]: SECRET }, outputs: { startTime: undefined } })),
  );
});

test('a write to AWS keeps a secret size, and no file holds it', async () => {
  const resource = nightly({ inputs: { desiredCapacity: SECRET, endTime: '2090-01-01T00:00:00Z' } });
  const { aws, cwd, options } = await site({ 'dev.json': exported(resource) }, { desiredCapacity: 4817 });
  expect(await apply((await plan({ ...options, via: 'aws' })).plan, options)).toMatchObject({ ok: true });
  expect(aws.groupSchedules.get('nightly')).toMatchObject({
    desiredCapacity: 4817,
    endTime: '2090-01-01T00:00:00Z',
  });
  expect(Object.values(filesUnder(join(cwd, '.schedfix'))).join('')).not.toMatch(/: ?4817\b/);
});

test('a repair says that the start returns, and that an export must be imported, as does its rollback', async () => {
  const { options } = await site({ 'dev.json': exported() });
  const notes = notesOf(await apply((await plan(options)).plan, options));
  expect(notes).toContain('stale start returns');
  expect(notes).toContain('pulumi stack import --file dev.json');
  expect(notesOf(await rollback(options))).toContain('pulumi stack import --file dev.json');
  const copy = await plan({ ...options, output: 'fixed.json' });
  expect(notesOf(await apply(copy.plan, options))).toContain('pulumi stack import --file fixed.json');
});

test('a rollback after a later update keeps the start which that update stored', async () => {
  const { aws, options, read, write } = await site({ 'dev.json': exported() });
  await apply((await plan(options)).plan, options);
  const updated = exported(nightly({ outputs: { startTime: aws.groupSchedules.get('nightly').startTime } }));
  write('dev.json', updated);
  expect(notesOf(await rollback(options))).toContain('keeps the start');
  expect(read('dev.json')).toBe(updated);
});

test('after a failed update, the live value is named as the last one deployed', async () => {
  const resource = nightly({ outputs: { minSize: 2, startTime: undefined }, initErrors: ['failed'] });
  const planned = await plan((await site({ 'dev.json': exported(resource) })).options);
  expect(planned.findings).toMatchObject([{ rule: 'drifted-action', declared: 1, stored: 2, live: 1 }]);
  expect(JSON.stringify(planned)).not.toContain('Nothing shows');
  expect(planned.plan.heldBack).toMatchObject([
    { reason: expect.stringContaining('last one that was deployed') },
  ]);
});
