import { describe, expect, it } from 'vitest';
import { buildTimeline } from '../../src/timeline/build.js';
import { sizeSteps } from '../../src/timeline/steps.js';
import { finding, groupSchedule, NOW, targetAction } from './builders.js';

const build = (subjects, findings = [], now = NOW) => buildTimeline(subjects, findings, { now, days: 3 });
const actionOf = (subject, findings = [], now = NOW) => build([subject], findings, now).targets[0].actions[0];
/** Each run as `day hh:mm marks`. */
const runsOf = (...args) =>
  actionOf(...args).runs.map(({ at, marks }) => [at.slice(8, 16).replace('T', ' '), ...marks].join(' '));
const HEALTHY = ['04 08:00', '05 08:00', '06 08:00'];

it('lists a healthy action as plain data', () => {
  const timeline = build([groupSchedule()]);
  expect(JSON.parse(JSON.stringify(timeline))).toEqual(timeline);
  expect(timeline).toMatchObject({ from: NOW, until: '2027-01-07T00:00:00Z', days: 3 });
  expect(timeline.targets[0].actions[0]).toMatchObject({
    comparison: 'compared',
    intended: { description: 'At 08:00 every day', runCount: 3, minSize: 2 },
    sampled: false,
    totals: [],
  });
  expect(timeline.targets[0].actions[0].runs[0]).toEqual({
    at: '2027-01-04T08:00:00Z',
    intended: true,
    live: true,
    marks: [],
  });
});

describe('marks', () => {
  it('runs outside a lost window, whose own edges are inside it', () => {
    const stored = { startTime: '2027-01-05T08:00:00Z', endTime: '2027-01-05T08:00:00Z' };
    expect(runsOf(targetAction({ stored, live: { startTime: null, endTime: null } }))).toEqual([
      '04 08:00 before-lost-start',
      '05 08:00',
      '06 08:00 past-lost-end',
    ]);
  });

  it('runs that have shifted with a lost zone', () => {
    const action = groupSchedule({ stored: { timeZone: 'Europe/Berlin' }, live: { timeZone: null } });
    expect(runsOf(action).slice(0, 2)).toEqual(['04 07:00 missed', '04 08:00 shifted']);
  });

  it('drift in the cron and in the sizes', () => {
    expect(runsOf(groupSchedule({ live: { schedule: '0 8,9 4 * *', minSize: 3 } }))).toEqual([
      '04 08:00 other-sizes',
      '04 09:00 not-intended',
      '05 08:00 missed',
      '06 08:00 missed',
    ]);
  });

  it('every run of a missing action', () => {
    expect(runsOf(groupSchedule({ live: 'missing' }))).toEqual(HEALTHY.map((run) => `${run} missed`));
  });

  it('failure only for an error, and only on its own action', () => {
    const sizes = (overrides) => [finding({ rule: 'implicit-zero-size', ...overrides })];
    expect(runsOf(groupSchedule(), sizes({}))[0]).toBe('04 08:00 will-fail');
    expect(runsOf(groupSchedule(), sizes({ severity: 'warning' }))).toEqual(HEALTHY);
    expect(runsOf(groupSchedule(), sizes({ source: 'other.tfstate' }))).toEqual(HEALTHY);
  });

  it('no failure where the bad sizes have not reached AWS', () => {
    const findings = [finding({ rule: 'invalid-sizes' })];
    expect(runsOf(groupSchedule({ declared: { minSize: { value: 99 } } }), findings)).toEqual(HEALTHY);
    const refused = groupSchedule({ stored: { minSize: 99 }, live: { minSize: 2 } });
    expect(actionOf(refused, findings).failure).toBeNull();
  });

  it('suspension and daylight saving', () => {
    expect(runsOf(groupSchedule({ suspended: true }))[0]).toBe('04 08:00 suspended');
    const nightly = groupSchedule({ stored: { schedule: '30 2 * * *', timeZone: 'Europe/Berlin' } });
    expect(runsOf(nightly, [], '2027-10-30T00:00:00Z')[1]).toBe('31 00:30 daylight-saving');
  });

  it('nothing where only state has lost a value', () => {
    expect(
      runsOf(targetAction({ live: { timeZone: 'Asia/Tokyo', endTime: '2027-01-05T00:00:00Z' } })),
    ).toEqual(['04 23:00']);
  });
});

describe("a group schedule's start", () => {
  it.each([
    ['stale', '2026-12-01T08:00:00Z'],
    ['merely next', '2027-01-04T08:00:00Z'],
  ])('is no intent when %s', (_, startTime) => {
    const action = groupSchedule({ stored: { startTime }, live: { startTime: '2027-01-04T08:00:00Z' } });
    expect(runsOf(action)).toEqual(HEALTHY);
    expect(actionOf(action).intended.startTime).toBeNull();
  });

  it('is an unwanted run when it is off the cron, unless it is declared', () => {
    const startTime = '2027-01-04T10:00:00Z';
    expect(runsOf(groupSchedule({ stored: { startTime } })).slice(0, 2)).toEqual([
      '04 08:00 missed',
      '04 10:00 off-cron',
    ]);
    expect(
      runsOf(groupSchedule({ stored: { startTime }, declared: { startTime: { value: startTime } } })),
    ).toEqual(['04 10:00', '05 08:00', '06 08:00']);
  });

  it('is not called unwanted where a clock change may explain it', () => {
    const action = groupSchedule({
      stored: { schedule: '30 2 * * *', timeZone: 'Europe/Berlin' },
      live: { startTime: '2027-03-28T01:30:00Z' },
    });
    expect(runsOf(action, [], '2027-03-27T12:00:00Z')).toContain('28 01:30 daylight-saving');
  });

  it('may put off the first run', () => {
    expect(runsOf(groupSchedule({ stored: { startTime: '2027-01-06T08:00:00Z' } }))).toEqual(['06 08:00']);
  });

  it('is the only run of a one-off', () => {
    expect(runsOf(groupSchedule({ stored: { schedule: null, startTime: '2027-01-05T03:00:00Z' } }))).toEqual([
      '05 03:00',
    ]);
  });
});

it('shows intended runs alone when AWS was not asked', () => {
  const { comparison, live, runs } = actionOf(groupSchedule({ live: 'unknown' }));
  expect([comparison, live]).toEqual(['not-compared', null]);
  expect(runs.map((run) => [run.intended, run.live, run.marks])).toEqual(Array(3).fill([true, null, []]));
});

it('says why an expression cannot be evaluated', () => {
  expect(actionOf(targetAction({ stored: { schedule: 'rate(1 hour)' } }))).toMatchObject({
    runs: [],
    intended: { runCount: null, notEvaluated: expect.stringContaining('no start time') },
  });
});

it('samples a schedule that fires every minute, and still counts it exactly', () => {
  const stored = { schedule: 'cron(* * * * ? *)', endTime: '2027-01-06T00:10:00Z' };
  const { runs, sampled, totals, live } = actionOf(targetAction({ stored, live: { endTime: null } }));
  expect([sampled, live.runCount, totals]).toEqual([
    true,
    3 * 1440,
    [{ mark: 'past-lost-end', count: 1430 }],
  ]);
  expect(runs.length).toBeLessThan(60);
  expect(runs.find(({ marks }) => marks.length > 0).at).toBe('2027-01-06T00:11:00Z');
});

it('groups by target, apart across regions, in an order that the input does not change', () => {
  const elsewhere = {
    ...groupSchedule(),
    place: { partition: 'aws', account: '123456789012', region: 'eu-west-1' },
  };
  const subjects = [groupSchedule({ name: 'b' }), elsewhere, groupSchedule({ name: 'a' })];
  expect(
    build(subjects).targets.map(({ region, actions }) => [region, actions.map(({ name }) => name)]),
  ).toEqual([
    ['eu-west-1', ['morning']],
    ['us-east-1', ['a', 'b']],
  ]);
  expect(build(subjects.toReversed())).toEqual(build(subjects));
});

it('steps a size from its present value, leaving out live runs that fail', () => {
  const evening = groupSchedule({ name: 'evening', stored: { schedule: '0 20 4 * *', minSize: 0 } });
  const [target] = build(
    [groupSchedule(), evening],
    [finding({ rule: 'invalid-sizes', address: 'action.evening' })],
  ).targets;
  const sizes = (side) => sizeSteps(target, side, 'minSize', NOW).map(({ size }) => size);
  expect([sizes('intended'), sizes('live')]).toEqual([
    [1, 2, 0, 2],
    [1, 2],
  ]);
});

it('gives no steps for a size that an action with unknown runs also sets', () => {
  const [target] = build([
    groupSchedule(),
    groupSchedule({ name: 'odd', stored: { schedule: '@daily', maxSize: null } }),
  ]).targets;
  expect(sizeSteps(target, 'live', 'minSize', NOW)).toEqual([]);
  expect(sizeSteps(target, 'live', 'maxSize', NOW).map(({ size }) => size)).toEqual([4, 8]);
});
