// What the commands do beyond scan, plan, apply and rollback, as a program does it.
import { expect, test } from 'vitest';
import * as schedfix from '../../src/index.js';
import { brokenSite, STATE } from '../apply/support/site.js';

test('a preview names what is left to apply or undo, and writes nothing', async () => {
  const site = await brokenSite();
  const options = { cwd: site.cwd };
  await schedfix.savePlan('plan.json', (await schedfix.plan(options)).plan, site.cwd);
  const before = site.files();
  expect((await schedfix.previewApply('plan.json', options)).pendingSources).toEqual([STATE]);
  expect([site.files(), site.puts()]).toEqual([before, []]);

  const { run, changes } = await site.apply();
  const after = site.files();
  expect((await schedfix.previewApply(schedfix.planFileOf(run), options)).pendingSources).toEqual([]);
  expect(await schedfix.previewRollback(options)).toMatchObject({
    run,
    pendingSources: [STATE],
    pendingChanges: changes.map(({ field, from, to }) => ({ field, from: to, to: from })),
  });
  expect(site.files()).toEqual(after);
});

test('a saved baseline hides its findings, and never replaces a state', async () => {
  const { cwd } = await brokenSite();
  const { findings } = await schedfix.scan({ cwd });
  await schedfix.saveBaseline('known.json', findings, cwd);
  expect(await schedfix.scan({ cwd, baseline: 'known.json' })).toMatchObject({
    findings: [],
    suppressed: { baselined: findings.length },
  });
  await expect(schedfix.saveBaseline(STATE, findings, cwd)).rejects.toThrow('holds something else');
});

test('a plan gives the timeline of its own scan when asked for days', async () => {
  const options = { cwd: (await brokenSite()).cwd, now: new Date(), days: 3 };
  const { timeline } = await schedfix.timeline(options);
  expect(Date.parse(timeline.until) - Date.parse(timeline.from)).toBe(3 * 86_400_000);
  expect((await schedfix.plan(options)).timeline).toMatchObject(timeline);
  expect(await schedfix.plan({ ...options, days: undefined })).not.toHaveProperty('timeline');
});
