import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { checkOut, computeHour, rewireLocal } from './support/edits.js';
import { SOURCES } from './support/estate.js';
import { openScene, thrice } from './support/scene.js';
import { PUTS } from './support/site.js';

const AT_NINE = { set: { schedule: '0 9 * * *' } };
const PAUSE = { pause: { until: '2031-01-23T00:00:00Z' } };

test("a plan's origin is a repair, or a migration with its file's name and hash", async () => {
  const scene = await openScene();
  await scene.save(['up'], AT_NINE);
  const hash = createHash('sha256').update(scene.read('../migration.yaml')).digest('hex');
  expect(JSON.parse(scene.read('../plan.json')).origin).toEqual({
    type: 'migration',
    file: '../migration.yaml',
    hash,
  });
  expect((await scene.json('repair', '--dry-run')).json.plan.origin).toEqual({ type: 'repair' });
});

describe('a saved plan is refused, and writes nothing,', () => {
  async function expectRefused(scene, words) {
    const before = scene.everything();
    expect(await scene.apply()).toMatchObject({ code: 1, stdout: expect.stringContaining(words) });
    expect([scene.aws.writes(), scene.everything()]).toEqual([[], before]);
  }

  test('once the local that it edits feeds a backup plan instead', async () => {
    const scene = await openScene();
    await scene.save(['up'], AT_NINE);
    rewireLocal(scene);
    await expectRefused(scene, 'configuration-changed');
  });

  test('once a neighbour in AWS has taken its start', async () => {
    const scene = await openScene();
    await scene.save(['up'], AT_NINE);
    scene.changeByHand('down', { schedule: '0 9 * * *' });
    await expectRefused(scene, 'AWS refuses two alike');
  });

  test('once a neighbour in AWS would keep the group at zero through its pause', async () => {
    const scene = await openScene();
    scene.changeByHand('down', { maxSize: 8, desiredCapacity: 1 });
    expect((await scene.save(['up'], PAUSE)).json.plan.heldBack).toEqual([]);
    scene.changeByHand('down', { desiredCapacity: 0 });
    await expectRefused(scene, '--allow zero-capacity');
  });

  test('a second time, once AWS has moved', async () => {
    const scene = await openScene();
    await scene.save(['up'], AT_NINE);
    await scene.apply();
    checkOut(scene, SOURCES);
    scene.changeByHand('up', { schedule: '0 7 * * *' });
    await expectRefused(scene, 'the plan no longer holds');
  });
});

test('applying a plan again remakes the edits that were discarded', async () => {
  const scene = await openScene();
  await scene.save(['up'], AT_NINE);
  await scene.apply();
  checkOut(scene, SOURCES);
  const { code, json } = await scene.apply();
  expect([code, json.outcomes.map(({ status }) => status)]).toEqual([0, ['already-applied', 'applied']]);
  expect(scene.copies('up', 'schedule')).toEqual(thrice('0 9 * * *'));
});

describe('a move from 07:00 to 09:00 at 08:25 repeats a run, and so needs --allow skipped-run', () => {
  test('on migrate', async () => {
    const scene = await openScene();
    scene.waitUntil(8);
    expect((await scene.migrate(['up'], AT_NINE)).json.plan.heldBack).toMatchObject([
      { reason: expect.stringContaining('would repeat a run. Try again from'), flag: '--allow skipped-run' },
    ]);
    expect((await scene.migrate(['up'], AT_NINE, '--allow', 'skipped-run')).code).toBe(0);
    expect(scene.copies('up', 'schedule')).toEqual(thrice('0 9 * * *'));
  });

  test('on apply', async () => {
    const scene = await openScene();
    await scene.save(['up'], AT_NINE);
    scene.waitUntil(8);
    expect(await scene.apply()).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('would repeat a run'),
    });
    expect((await scene.apply('--allow', 'skipped-run')).code).toBe(0);
    expect(scene.copies('up', 'schedule')).toEqual(thrice('0 9 * * *'));
  });
});

test('a pause starts from the desired capacity that the group has now', async () => {
  const scene = await openScene();
  scene.waitUntil(20);
  scene.aws.groups.update('web', { maxSize: 10 });
  const { heldBack } = (await scene.migrate(['up', 'down'], PAUSE)).json.plan;
  expect(heldBack.map(({ flag }) => flag)).toEqual(Array(2).fill('--allow zero-capacity'));
  const { code, stdout } = await scene.migrate(['up', 'down'], PAUSE, '--allow', 'zero-capacity');
  expect([code, stdout]).toEqual([0, expect.stringContaining('a desired capacity of 0')]);
});

describe('exit 0 says where the copies still disagree:', () => {
  test('on an edit that a saved plan leaves to the user', async () => {
    const scene = await openScene();
    computeHour(scene);
    await scene.save(['down'], { set: { schedule: '0 21 * * *' } }, '--allow', 'unedited-source');
    const { code, json } = await scene.apply();
    expect([code, json.outcomes[0].notes]).toEqual([
      0,
      [expect.stringContaining('Unless the source now has recurrence = 0 21 * * *')],
    ]);
  });

  test('on a field that no step names', async () => {
    const scene = await openScene();
    scene.changeByHand('up', { maxSize: 20 });
    const { code, stdout } = await scene.migrate(['up'], AT_NINE);
    expect([code, stdout]).toEqual([0, expect.stringContaining('disagree on its max_size')]);
  });
});

describe.for([
  ['up', 'groupSchedules'],
  ['open', 'targetActions'],
])('a Put of %s, one of the %s,', ([name, table]) => {
  test('keeps its ARN, and is made once', async () => {
    const scene = await openScene();
    const { arn } = scene.live(name);
    expect((await scene.migrate([name], { set: { maxSize: 12 } })).code).toBe(0);
    expect([scene.live(name).arn, scene.aws.writes().length]).toEqual([arn, 1]);
  });

  test('fails if it brings back an action that was deleted just after the read', async () => {
    const scene = await openScene();
    const { arn } = scene.live(name);
    scene.aws.before({ ...PUTS, nth: 1 }, () => void scene.aws[table].delete(name));
    const { code, json } = await scene.migrate([name], { set: { maxSize: 12 } });
    expect(scene.live(name).arn).not.toBe(arn);
    expect(code).toBe(1);
    expect(json.outcomes[0]).toMatchObject({
      status: 'failed',
      error: { code: 'verification-failed', message: expect.stringContaining('created it again') },
    });
  });
});
