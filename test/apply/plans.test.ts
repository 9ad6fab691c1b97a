import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { brokenSite, emptySite, STATE, statuses } from './support/site.js';
import {
  daysOn,
  ecsService,
  END,
  groupSchedule,
  NEXT_RUN,
  repaired,
  STALE,
  targetAction,
  terraformState,
} from './support/states.js';

const NAMES = ['a', 'b', 'c', 'd'];

/** Four states, each with a lost window on a target of its own and a stale start, and their saved plan. */
async function plannedFleet() {
  const site = await emptySite();
  for (const name of NAMES) {
    const resources = [targetAction(name, { resource_id: `service/shop/${name}` }), groupSchedule(name)];
    site.deploy(terraformState(resources, name), `${name}.tfstate`);
    site.loseWindow(name);
  }
  await site.plan();
  return {
    ...site,
    patched: () => NAMES.filter((name) => !site.read(`${name}.tfstate`).includes(STALE)),
    put: () =>
      site
        .puts()
        .map(({ input }) => input.ScheduledActionName)
        .sort(),
  };
}

describe('a saved plan', () => {
  test('refuses each entry whose state or live value has changed, and applies the rest', async () => {
    const fleet = await plannedFleet();
    fleet.write('a.tfstate', `${fleet.read('a.tfstate')}\n`);
    fleet.aws.targetActions.update('c', { maxSize: 10 });
    const { code, json } = await fleet.cli(['apply', 'plan.json', '--yes', '--format', 'json']);
    expect([code, statuses(json)]).toEqual([
      1,
      ['refused: state-changed', 'applied', 'refused: live-changed', 'applied'],
    ]);
    expect(json.outcomes[2].error.message).toContain('maxSize is 10, not 9');
    expect([fleet.patched(), fleet.put()]).toEqual([
      ['b', 'd'],
      ['b', 'd'],
    ]);
  });

  test("checks all of an entry's live values before its first write", async () => {
    const site = await emptySite();
    site.deploy(terraformState([targetAction('first'), targetAction('second')]));
    ['first', 'second'].forEach((name) => site.loseWindow(name));
    await site.plan();
    site.aws.targetActions.update('second', { endTime: daysOn(90) });
    expect([statuses(await site.apply()), site.puts()]).toEqual([['refused: live-changed'], []]);
  });

  test('does not copy a live value into state once AWS has another', async () => {
    const site = await emptySite();
    site.deploy(terraformState([targetAction('promo', { end_time: null })]));
    site.aws.targetActions.update('promo', { endTime: END });
    await site.plan();
    site.aws.targetActions.update('promo', { endTime: daysOn(90) });
    expect(statuses(await site.apply())).toEqual(['refused: live-changed']);
    expect(site.read()).toContain('"end_time": null');
  });

  test.each([
    ['advances to the next run', NEXT_RUN, 'applied'],
    ['is moved to another time', daysOn(3.1), 'refused: live-changed'],
  ])("when a group schedule's start %s", async (_, startTime, status) => {
    const site = await emptySite({ now: daysOn(-3) });
    site.deploy(terraformState([groupSchedule('nightly', { end_time: END })]));
    site.aws.groupSchedules.update('nightly', { endTime: null });
    const [{ steps }] = (await site.plan({ allow: ['lost-end-time'] })).entries;
    expect(steps[0].before.startTime).toBe(daysOn(-2));
    site.aws.clock.reset();
    site.aws.groupSchedules.update('nightly', { startTime });
    expect(statuses(await site.apply())).toEqual([status]);
  });

  test('writes nothing without a terminal or --yes, or if it was made with --now', async () => {
    const site = await brokenSite();
    await site.plan();
    expect(await site.cli(['apply', 'plan.json'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--yes'),
    });
    await site.plan({ now: NEXT_RUN });
    await expect(site.apply()).rejects.toMatchObject({ code: 'usage' });
    expect([site.names(), site.read(), site.puts()]).toEqual([['plan.json', STATE], terraformState(), []]);
  });
});

describe('waves', () => {
  test('--limit takes a canary, and applying again does the rest with no write repeated', async () => {
    const fleet = await plannedFleet();
    const canary = await fleet.cli(['apply', 'plan.json', '--yes', '--limit', '1', '--format', 'json']);
    expect([canary.code, statuses(canary.json)]).toEqual([
      0,
      ['applied', 'deferred', 'deferred', 'deferred'],
    ]);
    expect(statuses(await fleet.apply({ limit: 2 }))).toEqual([
      'already-applied',
      'applied',
      'applied',
      'deferred',
    ]);
    expect((await fleet.apply()).run).toBe(canary.json.run);
    expect(statuses(await fleet.apply())).toEqual(NAMES.map(() => 'already-applied'));
    expect([fleet.patched(), fleet.put()]).toEqual([NAMES, NAMES]);
    expect(await fleet.runs()).toMatchObject([{ status: 'applied', sources: { length: 4 } }]);
  });

  test('an entry that is refused does not use up every later wave', async () => {
    const fleet = await plannedFleet();
    fleet.aws.targetActions.delete('a');
    await fleet.apply({ limit: 1 });
    expect(statuses(await fleet.apply({ limit: 1 }))).toEqual([
      'deferred',
      'applied',
      'deferred',
      'deferred',
    ]);
  });

  test('--max-failures stops early', async () => {
    const fleet = await plannedFleet();
    fleet.aws.inject('PutScheduledAction', 'deny');
    const flags = ['--max-failures', '2', '--concurrency', '1', '--format', 'json'];
    const { code, json } = await fleet.cli(['apply', 'plan.json', '--yes', ...flags]);
    expect([code, statuses(json)]).toEqual([
      1,
      ['refused: access-denied', 'refused: access-denied', 'skipped', 'skipped'],
    ]);
    fleet.aws.heal();
    expect([(await fleet.apply()).ok, fleet.patched()]).toEqual([true, NAMES]);
  });

  test('--concurrency bounds how many states are locked at once', async () => {
    const fleet = await plannedFleet();
    const held = [];
    let resolve;
    const overlap = new Promise((open) => (resolve = open));
    fleet.aws.before('PutScheduledAction', () => {
      if (held.push(fleet.names().filter((name) => name.endsWith('.lock.info')).length) === 2) resolve();
      return overlap;
    });
    expect((await fleet.apply({ concurrency: 2 })).ok).toBe(true);
    expect(Math.max(...held)).toBe(2);
  });

  test('--shard splits a plan, and the merged data folders roll all of it back', async () => {
    const fleet = await plannedFleet();
    const sources = [];
    for (const index of [1, 2]) {
      const flags = ['--shard', `${index}/2`, '--data-dir', `data-${index}`, '--format', 'json'];
      const { json } = await fleet.cli(['apply', 'plan.json', '--yes', ...flags]);
      expect(json.outcomes.length).toBeLessThan(4);
      sources.push(...json.outcomes.map(({ source }) => source[0]));
      cpSync(fleet.path(`data-${index}`), fleet.path('.schedfix'), { recursive: true });
    }
    expect([sources.sort(), fleet.put()]).toEqual([NAMES, NAMES]);
    expect(statuses(await fleet.rollback())).toEqual(NAMES.map(() => 'rolled-back'));
    expect(fleet.patched()).toEqual([]);
  });
});

describe('--output', () => {
  test('overwrites nothing, not even a file that appears during the run', async () => {
    const site = await brokenSite();
    await site.plan({ output: 'out.tfstate', via: 'aws' });
    site.aws.before('PutScheduledAction', () => site.write('out.tfstate', 'precious'));
    expect(statuses(await site.apply())).toEqual(['failed: usage']);
    expect([site.read(), site.read('out.tfstate')]).toEqual([terraformState(), 'precious']);
  });

  test('is patched back by a rollback, and the source is never touched', async () => {
    const site = await brokenSite();
    await site.plan({ output: 'out.tfstate', via: 'aws' });
    await site.apply();
    expect(site.read('out.tfstate')).toBe(repaired(terraformState()));
    expect(statuses(await site.rollback())).toEqual(['rolled-back']);
    expect([site.read(), site.read('out.tfstate').includes(STALE)]).toEqual([terraformState(), true]);
    expect(site.aws.targetActions.get('promo').endTime).toBeNull();
  });
});

test.each([false, true])(
  'an ECS service keeps its circuit breaker both ways (omissions kept: %s)',
  async (putKeepsOmitted) => {
    const site = await emptySite({ putKeepsOmitted });
    site.deploy(terraformState([ecsService()]));
    const deployment = {
      minimumHealthyPercent: 100,
      maximumPercent: 150,
      deploymentCircuitBreaker: { enable: true, rollback: true },
      alarms: { alarmNames: ['errors'], enable: true, rollback: false },
    };
    site.aws.services.update('api', { deploymentConfiguration: deployment });
    expect((await site.plan()).heldBack).toMatchObject([{ flag: '--allow ecs-lost-zero-percent' }]);

    await site.plan({ allow: ['ecs-lost-zero-percent'] });
    await site.apply();
    expect(site.aws.services.get('api').deploymentConfiguration).toEqual({
      ...deployment,
      minimumHealthyPercent: 0,
    });
    expect(Object.keys(site.puts()[0].input).sort()).toEqual([
      'cluster',
      'deploymentConfiguration',
      'service',
    ]);
    await site.rollback();
    expect(site.aws.services.get('api').deploymentConfiguration).toEqual(deployment);
  },
);
