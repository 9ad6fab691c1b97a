// Sequences that must end in neither a dead end nor a silent exit 0.
import { renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkOut, sourcesOf } from './support/edits.js';
import { openScene, thrice } from './support/scene.js';
import { planFileOf } from './support/session.js';
import { PUTS } from './support/site.js';

const TO_LAGOS = { zone: { to: 'Africa/Lagos', keep: 'instants' } };
const TO_UTC = { zone: { to: 'UTC', keep: 'instants' } };
const at = (hour) => ({ set: { schedule: `cron(0 ${hour} * * ? *)` } });

test('a run whose Put never landed takes no credit for the run that made it later', async () => {
  const scene = await openScene();
  const hasAnnounced = () => scene.journalled('aws-write');
  await scene.kill(scene.migrating(['open', 'close'], TO_LAGOS), hasAnnounced);
  expect(scene.live('close').timeZone).toBe('UTC');
  expect((await scene.migrate(['open', 'close'], TO_LAGOS)).code).toBe(0);
  expect((await scene.migrate(['open'], TO_UTC)).code).toBe(0);
  expect((await scene.json('scan')).stdout).not.toContain('unfinished-write');
  expect((await scene.rollback()).code).toBe(0);
});

describe('a migration that failed after its first Put', () => {
  async function failed() {
    const scene = await openScene();
    scene.aws.inject({ ...PUTS, nth: 2, times: Infinity }, 'deny');
    const { json } = await scene.migrate(['open', 'close'], TO_LAGOS);
    scene.aws.heal();
    expect([scene.live('close').timeZone, scene.live('open').timeZone]).toEqual(['Africa/Lagos', 'UTC']);
    return { scene, run: json.run };
  }

  test('is rolled back though the action that it wrote is gone', async () => {
    const { scene } = await failed();
    scene.aws.targetActions.delete('close');
    expect(await scene.rollback()).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('is gone from AWS'),
    });
    expect(scene.aws.writes()).toEqual([]);
  });

  test('is not rolled back once someone has made the other half by hand', async () => {
    const { scene } = await failed();
    scene.changeByHand('open', { schedule: 'cron(0 8 * * ? *)', timeZone: 'Africa/Lagos' });
    const before = scene.everything();
    expect(await scene.rollback()).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('would undo only half'),
    });
    expect(scene.everything()).toEqual(before);
  });

  test('is rolled back in a state too that a refresh has copied it to', async () => {
    const { scene } = await failed();
    const state = JSON.parse(scene.read('api/terraform.tfstate'));
    const { attributes } = state.resources.find(({ name }) => name === 'close').instances[0];
    Object.assign(attributes, { schedule: scene.live('close').schedule, timezone: 'Africa/Lagos' });
    scene.write('api/terraform.tfstate', JSON.stringify(state));
    expect((await scene.rollback()).code).toBe(0);
    expect(scene.copies('close', 'schedule')).toEqual(thrice('cron(0 19 * * ? *)'));
    expect(scene.copies('close', 'timeZone')).toEqual(thrice('UTC'));
  });

  test('names the rollback once its state has moved on', async () => {
    const { scene, run } = await failed();
    const state = 'api/terraform.tfstate';
    scene.write(state, `${scene.read(state)}\n`);
    const { code, stdout } = await scene.json('apply', planFileOf({ id: run }), '--yes');
    expect(code).toBe(1);
    expect(stdout).toContain(`undo it before you plan anew: schedfix rollback ${run}`);
  });
});

test("a Put that is denied in a repair's rollback does not strand the other resource", async () => {
  const scene = await openScene();
  for (const name of ['open', 'close']) scene.changeByHand(name, { endTime: null });
  expect((await scene.json('repair', '--yes')).code).toBe(0);
  scene.aws.inject({ ...PUTS, nth: 1, times: 1 }, 'deny');
  expect((await scene.rollback()).json.outcomes).toMatchObject([
    { status: 'failed', error: { code: 'access-denied' } },
  ]);
  expect(['open', 'close'].filter((name) => scene.live(name).endTime === null)).toHaveLength(1);
  expect((await scene.json('scan')).stdout).not.toContain('unfinished-write');
});

test("an end that AWS keeps fails a migration's rollback, and the rest of the unit is undone", async () => {
  const scene = await openScene({ putKeepsOmitted: true });
  expect(
    (
      await scene.migrate(
        ['up', 'down'],
        { set: { endTime: '2040-01-01T00:00:00Z' } },
        '--allow',
        'zero-capacity',
      )
    ).code,
  ).toBe(0);
  scene.changeByHand('up', { endTime: null });
  const { code, stdout } = await scene.rollback();
  expect([code, stdout]).toEqual([1, expect.stringContaining('Correct it in AWS')]);
  expect(scene.copies('up', 'endTime')).toEqual(thrice(null));

  scene.changeByHand('down', { endTime: null });
  expect((await scene.rollback()).code).toBe(0);
  expect(scene.copies('down', 'endTime')).toEqual(thrice(null));
});

test('a rollback goes on without a file that has moved, once the edit is left to the user', async () => {
  const scene = await openScene();
  await scene.migrate(['close'], at(21));
  renameSync(scene.path('api/close.yaml'), scene.path('api/evening.yaml'));
  expect(await scene.rollback()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('--allow unedited-source'),
  });
  expect(await scene.rollback('--allow', 'unedited-source')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('.close the schedule cron(0 19 * * ? *) by hand'),
  });
  expect(scene.live('close').schedule).toBe('cron(0 19 * * ? *)');
  expect(scene.read('api/evening.yaml')).toContain('cron(0 21 * * ? *)');
});

test('a var file that is gone is named', async () => {
  const scene = await openScene();
  scene.write('api/ci.tfvars', '');
  expect((await scene.migrate(['close'], at(21), 'api', '--var-file', 'api/ci.tfvars')).code).toBe(0);
  rmSync(scene.path('api/ci.tfvars'));
  expect((await scene.rollback()).stdout).toContain('without the var file api/ci.tfvars');
});

test('a saved pause is refused once someone has paused the action for longer', async () => {
  const scene = await openScene();
  await scene.save(['down'], { pause: { until: '2031-01-15T00:00:00Z' } });
  scene.waitUntil(20);
  scene.waitUntil(12);
  scene.changeByHand('down', { startTime: '2031-03-01T19:00:00Z' });
  const before = scene.everything();
  expect((await scene.apply()).json.outcomes).toMatchObject([
    { status: 'refused', error: { code: 'live-changed' } },
  ]);
  expect(scene.everything()).toEqual(before);
});

test("a second rollback undoes a branch's edit, though a later run has edited another block of the file", async () => {
  const scene = await openScene();
  const { json } = await scene.migrate(['close'], at(21));
  const branch = sourcesOf(scene);
  await scene.rollback();
  expect((await scene.migrate(['open'], { set: { maxSize: 9 } })).code).toBe(0);
  checkOut(scene, branch);
  expect((await scene.rollback(json.run)).code).toBe(0);
  expect(scene.copies('close', 'schedule')).toEqual(thrice('cron(0 19 * * ? *)'));
});

test('a second rollback fails while AWS has the migration again', async () => {
  const scene = await openScene();
  await scene.migrate(['close'], at(21));
  await scene.rollback();
  expect((await scene.rollback()).code).toBe(0);
  scene.changeByHand('close', at(21).set);
  expect(await scene.rollback()).toMatchObject({ code: 1, stdout: expect.stringContaining('in AWS again') });
});

test('a migration that an apply has reverted is rolled back, whatever start that stored', async () => {
  const scene = await openScene();
  const [file, old] = ['night/terraform.tfstate', scene.read('night/terraform.tfstate')];
  await scene.migrate(['down'], { set: { schedule: '0 21 * * *' } });
  scene.changeByHand('down', { schedule: '0 19 * * *' });
  scene.write(file, old.replace('2031-01-08T19:00:00Z', '2031-01-08T21:00:00Z'));
  expect((await scene.rollback()).code).toBe(0);
  expect(scene.copies('down', 'schedule')).toEqual(thrice('0 19 * * *'));
});

test("a saved edit is refused where it would put a block's sizes out of order", async () => {
  const scene = await openScene();
  await scene.save(['open'], { set: { minSize: 7 } });
  scene.write('api/main.tf', scene.read('api/main.tf').replace('max_capacity = 8', 'max_capacity = 6'));
  const before = scene.everything();
  expect(await scene.apply()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('the minimum 7 is above the maximum 6'),
  });
  expect(scene.everything()).toEqual(before);
});
