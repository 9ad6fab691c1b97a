import { describe, expect, test } from 'vitest';
import { addComment } from './support/edits.js';
import { planFileOf } from './support/session.js';
import { openScene, thrice } from './support/scene.js';

const TO_LAGOS = { zone: { to: 'Africa/Lagos', keep: 'instants' } };
const AT_NINE_PM = { set: { schedule: '0 21 * * *' } };

function expectStopped({ code, stdout }, run) {
  expect(code).toBe(1);
  expect(stdout).toContain('unfinished-write');
  expect(stdout).toContain(`The run ${run} is half`);
}

describe('a migration of a pair that is killed after its first Put', () => {
  async function killed() {
    const scene = await openScene();
    const run = await scene.kill(
      scene.migrating(['up', 'down'], TO_LAGOS),
      () => scene.live('up').timeZone !== null,
    );
    expect([scene.live('up').timeZone, scene.live('down').timeZone]).toEqual(['Africa/Lagos', null]);
    return { scene, run };
  }

  test('stops the same command, a repair and a scan, also offline', async () => {
    const { scene, run } = await killed();
    const before = scene.everything();
    expectStopped(await scene.migrate(['up', 'down'], TO_LAGOS), run);
    expectStopped(await scene.json('repair', '--yes', '--allow', 'drifted-action'), run);
    expectStopped(await scene.json('scan'), run);
    expectStopped(await scene.json('scan', '--offline'), run);
    expect(scene.aws.calls).toEqual([]);
    expect(scene.everything()).toEqual(before);
  });

  test.for([
    ['finished', (id) => ['apply', planFileOf({ id })], 'Africa/Lagos'],
    ['undone', (id) => ['rollback', id], 'UTC'],
  ])('can be %s, and then stops nothing', async ([, words, zone]) => {
    const { scene, run } = await killed();
    expect((await scene.json(...words(run), '--yes')).code).toBe(0);
    expect([scene.copies('up', 'timeZone'), scene.copies('down', 'timeZone')]).toEqual([
      thrice(zone),
      thrice(zone),
    ]);
    expect((await scene.json('scan')).stdout).not.toContain('unfinished-write');
  });
});

test('a run that is killed between two entries of a unit is listed as interrupted', async () => {
  const scene = await openScene();
  const run = await scene.kill(scene.migrating(['down'], AT_NINE_PM), scene.hasAppliedAnEntry);
  expect(scene.copies('down', 'schedule')).toEqual(['0 19 * * *', '0 21 * * *', '0 21 * * *']);
  expect((await scene.json('rollback', '--list')).json.runs).toMatchObject([{ run, status: 'interrupted' }]);
});

describe('a comment in the block does not hide', () => {
  test('an edit that a killed apply has yet to make', async () => {
    const scene = await openScene();
    await scene.save(['down'], AT_NINE_PM);
    addComment(scene, 'down');
    const run = await scene.kill(['apply', '../plan.json'], scene.hasAppliedAnEntry);
    expect(scene.copies('down', 'schedule')).toEqual(['0 19 * * *', '0 21 * * *', '0 21 * * *']);
    expectStopped(await scene.json('scan'), run);
  });

  test('an edit that a killed rollback has undone', async () => {
    const scene = await openScene();
    await scene.migrate(['down'], AT_NINE_PM);
    addComment(scene, 'down');
    const run = await scene.kill(['rollback'], () => scene.read('night/main.tf').includes('evening = 19'));
    expect(scene.copies('down', 'schedule')).toEqual(['0 19 * * *', '0 21 * * *', '0 21 * * *']);
    expectStopped(await scene.json('scan'), run);
  });
});
