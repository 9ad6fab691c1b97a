import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { addComment, editExpression } from './support/edits.js';
import { openScene, thrice } from './support/scene.js';

const AT_NINE = { set: { schedule: '0 9 * * *' } };
const TO_LAGOS = { zone: { to: 'Africa/Lagos', keep: 'instants' } };
const PAUSE = { pause: { until: '2031-01-23T00:00:00Z' } };

describe('a rollback from 09:00 to 07:00, at 08:25', () => {
  async function betweenTheHours() {
    const scene = await openScene();
    await scene.migrate(['up'], AT_NINE);
    scene.waitUntil(8);
    return scene;
  }

  test('is refused, and names the next safe moment', async () => {
    const scene = await betweenTheHours();
    const before = scene.everything();
    const { code, stdout } = await scene.rollback();
    expect(code).toBe(1);
    expect(stdout).toMatch(/would skip a run\. Try again from 2031-01-09T09:15:00Z.*--allow skipped-run/);
    expect(scene.everything()).toEqual(before);

    scene.waitUntil(9);
    expect((await scene.rollback()).code).toBe(0);
  });

  test('shows its effects and its refusal in a dry run, which writes nothing', async () => {
    const scene = await betweenTheHours();
    const [before, { json: runs }] = [scene.everything(), await scene.json('rollback', '--list')];
    const { code, json } = await scene.json('rollback', '--dry-run');
    expect(code).toBe(1);
    expect(json.refusals).toMatchObject([{ message: expect.stringContaining('would skip a run') }]);
    const [{ removed, added }] = json.effects;
    expect([removed[0], added[0]]).toEqual(['2031-01-09T09:00:00Z', '2031-01-10T07:00:00Z']);
    expect((await scene.run('rollback', '--dry-run')).stdout).toContain('would be refused');
    expect(scene.everything()).toEqual(before);
    expect((await scene.json('rollback', '--list')).json).toEqual(runs);
  });

  test('goes ahead with --allow skipped-run', async () => {
    const scene = await betweenTheHours();
    expect((await scene.rollback('--allow', 'skipped-run')).code).toBe(0);
    expect(scene.copies('up', 'schedule')).toEqual(thrice('0 7 * * *'));
  });
});

describe("a migration's unit is undone whole or not at all", () => {
  test('with a comment added to a block, which stays', async () => {
    const scene = await openScene();
    await scene.migrate(['up', 'down'], TO_LAGOS);
    addComment(scene, 'down');
    expect((await scene.rollback()).code).toBe(0);
    expect(scene.copies('down', 'schedule')).toEqual(thrice('0 19 * * *'));
    expect(scene.read('night/main.tf')).toContain('# Agreed');
  });

  test.for([
    ['in its source', (scene) => editExpression(scene, 'down', '0 22 * * *')],
    ['in AWS', (scene) => scene.changeByHand('down', { schedule: '0 22 * * *' })],
  ])('with one of a pair changed %s', async ([, change]) => {
    const scene = await openScene();
    await scene.migrate(['up', 'down'], TO_LAGOS);
    change(scene);
    const before = scene.everything();
    const { code, json } = await scene.rollback();
    expect([code, json.outcomes.map(({ status }) => status)]).toEqual([1, Array(4).fill('refused')]);
    expect(scene.everything()).toEqual(before);
  });

  test('where the old maximum is below a later minimum', async () => {
    const scene = await openScene();
    const { run } = (await scene.migrate(['open'], { set: { maxSize: 12 } })).json;
    await scene.migrate(['open'], { set: { minSize: 10 } });
    const before = scene.everything();
    const { code, stdout } = await scene.rollback(run);
    expect([code, stdout]).toEqual([1, expect.stringContaining('the minimum 10 is above the maximum 8')]);
    expect([scene.aws.writes(), scene.everything()]).toEqual([[], before]);
  });
});

describe('on a paused action', () => {
  test('an earlier set is undone only after the pause', async () => {
    const scene = await openScene();
    const { run: set } = (await scene.migrate(['down'], { set: { schedule: '0 21 * * *' } })).json;
    const { run: pause } = (await scene.migrate(['down'], PAUSE)).json;
    const { code, stdout } = await scene.rollback(set);
    expect([code, stdout]).toEqual([
      1,
      expect.stringContaining(`so undo it first (schedfix rollback ${pause}`),
    ]);
    expect(scene.copies('down', 'schedule')).toEqual(thrice('0 21 * * *'));

    for (const run of [pause, set]) expect((await scene.rollback(run)).code).toBe(0);
    expect(scene.live('down')).toMatchObject({ schedule: '0 19 * * *', startTime: '2031-01-08T19:00:00Z' });
  });

  test('undoing a later set keeps the pause, and does not say that it resumes', async () => {
    const scene = await openScene();
    await scene.migrate(['down'], PAUSE);
    await scene.migrate(['down'], { set: { schedule: '0 21 * * *' } });
    const { code, stdout } = await scene.rollback();
    expect([code, stdout]).toEqual([0, expect.not.stringContaining('resumes')]);
    expect(scene.live('down')).toMatchObject({ schedule: '0 19 * * *', startTime: '2031-01-23T19:00:00Z' });
  });
});

describe('a rollback says that an edit is owed', () => {
  const OWED = '0 9 * * * for aws_autoscaling_schedule.up, set it back to 0 7 * * *';

  test('where the run found it made', async () => {
    const scene = await openScene();
    await scene.save(['up'], AT_NINE);
    editExpression(scene, 'up', '0 9 * * *');
    await scene.apply();
    expect((await scene.json('rollback', '--dry-run')).stdout).toContain(OWED);
    expect(await scene.rollback()).toMatchObject({ code: 0, stdout: expect.stringContaining(OWED) });
    expect(scene.copies('up', 'schedule')).toEqual(['0 9 * * *', '0 7 * * *', '0 7 * * *']);
  });

  test.for([true, false])('after a kill, only if someone has made it since: %s', async (isMade) => {
    const scene = await openScene();
    await scene.kill(scene.migrating(['up'], AT_NINE), () => scene.live('up').schedule === '0 9 * * *');
    if (isMade) editExpression(scene, 'up', '0 9 * * *');
    const { code, stdout } = await scene.rollback();
    expect([code, stdout.includes(OWED)]).toEqual([0, isMade]);
  });

  test('where the source declared the new start before the plan', async () => {
    const scene = await openScene();
    const startTime = '2031-01-10T19:00:00Z';
    scene.write(
      'night/main.tf',
      scene.read('night/main.tf').replace(/\}\n$/, `  start_time = "${startTime}"\n}\n`),
    );
    await scene.migrate(['down'], { set: { startTime } });
    const { code, stdout } = await scene.rollback();
    expect([code, stdout]).toEqual([
      0,
      expect.stringContaining(`${startTime} for aws_autoscaling_schedule.down, set it back`),
    ]);
  });
});

test("a rollback's plan names its run, and cannot be applied", async () => {
  const scene = await openScene();
  const { run } = (await scene.migrate(['up'], AT_NINE)).json;
  const { plan } = (await scene.json('rollback', '--dry-run')).json;
  expect(plan.origin).toEqual({ type: 'rollback', run });
  writeFileSync(scene.path('../plan.json'), JSON.stringify(plan));
  const { code, json } = await scene.apply();
  expect([code, json.error.message]).toEqual([1, expect.stringContaining(`schedfix rollback ${run}`)]);
  expect(scene.copies('up', 'schedule')).toEqual(thrice('0 9 * * *'));
});
