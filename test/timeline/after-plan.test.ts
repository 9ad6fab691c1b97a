import { expect, it } from 'vitest';
import { scheduledAction } from '../../src/forecast/simulation.js';
import { renderHtml } from '../../src/report/html/index.js';
import { indexFleet } from '../../src/rules/fleet.js';
import { ruleForFailure } from '../../src/rules/run-failure.js';
import { daysThrough } from '../../src/timeline/after-plan.js';
import { buildTimeline } from '../../src/timeline/build.js';
import { groupSchedule, NOW, timelineOf } from './builders.js';
import { report } from './reports.js';

const up = groupSchedule({ name: 'up', stored: { minSize: 6 } });
const down = groupSchedule({ name: 'down', stored: { schedule: '0 18 * * *' } });
const other = groupSchedule({ name: 'other', parentName: 'work' });

function changeOfDown(values) {
  const { source, address, kind, stored } = down;
  const [before, after] = [{}, values].map(
    (own) => own && scheduledAction({ kind: 'group-schedule', name: 'down' }, { ...stored, ...own }),
  );
  return { source, address, kind, name: 'down', before, after };
}

function after(values, days = daysThrough([changeOfDown(values)], NOW)) {
  const changes = [changeOfDown(values)];
  const request = { now: NOW, days, zone: 'UTC', changes, lists: () => true, ruleFor: ruleForFailure };
  return buildTimeline(indexFleet([up, down, other], NOW).forecasts(), request);
}

const minimumAt = (line, time) => line.findLast(({ at }) => at <= time).minSize;

it('goes a week past a pause that lies ahead, and skips only the runs in its window', () => {
  const skips = [{ from: '2027-01-25T00:00:00Z', until: '2027-01-28T00:00:00Z' }];
  const { until, targets } = after({ skips });
  const [{ sizes, actions }, untouched] = targets;
  expect(until).toBe('2027-02-04T00:00:00Z');
  const nights = [24, 25, 27, 28].map((day) => `2027-01-${day}T23:00:00Z`);
  expect(nights.map((time) => minimumAt(sizes.afterPlan, time))).toEqual([2, 6, 6, 2]);
  expect(nights.map((time) => minimumAt(sizes.live, time))).toEqual([2, 2, 2, 2]);
  expect(actions.map(({ afterPlan }) => afterPlan?.runs.length)).toEqual([31 - 3, undefined]);
  expect(untouched.sizes).not.toHaveProperty('afterPlan');
});

it('shows an action that the plan removes', () => {
  const timeline = after(null);
  const [{ sizes, actions }] = timeline.targets;
  expect([timeline.days, minimumAt(sizes.afterPlan, timeline.until)]).toEqual([14, 6]);
  expect(actions[0].afterPlan).toEqual({ side: null, skips: [], runs: [], sampled: false });
  expect(renderHtml({ ...report({}), timeline })).toContain('<dt>After the plan</dt><dd>Removed');
});

it('samples an action that will run too often to list', () => {
  const { runs, sampled, side } = after({ schedule: '* * * * *' }).targets[0].actions[0].afterPlan;
  expect([runs.length, sampled, side.runCount]).toEqual([56, true, 14 * 1440]);
});

it('says that the plan reaches beyond the charts, where a date is years off', () => {
  const timeline = after({ endTime: '2032-01-01T00:00:00Z' });
  expect(timeline.days).toBe(14);
  expect(renderHtml({ ...report({}), timeline })).toMatch(/plan reaches to <time[^>]*>2032-01-01 00:00 UTC/);
});

it("has the same line for a Terraform plan's apply", () => {
  const planned = { ...down, planned: 'update', stored: { ...down.stored, minSize: 4 } };
  const [{ sizes, actions }] = timelineOf([{ ...up, planned: 'none' }, planned]).targets;
  const night = '2027-01-05T23:00:00Z';
  expect([minimumAt(sizes.live, night), minimumAt(sizes.afterPlan, night)]).toEqual([2, 4]);
  expect(actions.map(({ afterPlan }) => afterPlan?.side.minSize)).toEqual([4, undefined]);
});
