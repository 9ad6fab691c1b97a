import { describe, expect, it } from 'vitest';
import { groupSchedule, NOW, targetAction, timelineOf } from './builders.js';

const build = (subjects, now = NOW) => timelineOf(subjects, { now, days: 3 });
const actionOf = (subject, now = NOW) => build([subject], now).targets[0].actions[0];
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

  it('only the runs that fail, with the rule that explains them', () => {
    const morning = groupSchedule({ stored: { minSize: 6, maxSize: null } });
    const room = groupSchedule({ name: 'room', stored: { schedule: '0 20 4 * *', minSize: null } });
    const [{ runs, failure }] = build([morning, room]).targets[0].actions;
    expect(runs.map(({ marks }) => marks)).toEqual([['will-fail'], [], []]);
    expect(failure).toEqual({
      rule: 'invalid-sizes',
      message: 'AWS refuses it because the minimum 6 is above the maximum 4.',
    });
  });

  it('no failure where the bad sizes have not reached AWS', () => {
    expect(runsOf(groupSchedule({ declared: { minSize: { value: 99 } } }))).toEqual(HEALTHY);
    expect(actionOf(groupSchedule({ stored: { minSize: 99 }, live: { minSize: 2 } })).failure).toBeNull();
  });

  it('suspension and daylight saving', () => {
    expect(runsOf(groupSchedule({ suspended: true }))[0]).toBe('04 08:00 suspended');
    const nightly = groupSchedule({ stored: { schedule: '30 2 * * *', timeZone: 'Europe/Berlin' } });
    expect(runsOf(nightly, '2027-10-30T00:00:00Z')[1]).toBe('31 00:30 daylight-saving');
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
    expect(runsOf(action, '2027-03-27T12:00:00Z')).toContain('28 01:30 daylight-saving');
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

describe('sizes', () => {
  const line = (changes, field) => changes.map((change) => `${change.at.slice(8, 16)} ${change[field]}`);

  it('come from every run, also where the listed runs are a sample', () => {
    const floor = groupSchedule({ name: 'floor', stored: { schedule: '0 * * * *', maxSize: 50 } });
    const peak = groupSchedule({
      name: 'peak',
      stored: { schedule: '30 9 * * *', minSize: 20, maxSize: 50 },
    });
    const [{ sizes, actions }] = timelineOf([floor, peak], { days: 30 }).targets;
    expect(actions[0].sampled).toBe(true);
    expect(sizes.live).toHaveLength(2 + 2 * 30);
    expect(line(sizes.live, 'minSize').slice(-2)).toEqual(['02T09:30 20', '02T10:00 2']);
  });

  it('count an action that only AWS has on the live side, and list it as no fault', () => {
    const morning = groupSchedule();
    const shutdown = { ...morning.stored, schedule: '0 9 5 * *', minSize: 0, maxSize: 0 };
    const [{ sizes, actions }] = build([
      {
        ...morning,
        neighbours: new Map([
          ['off', { ...morning, identity: { ...morning.identity, name: 'off' }, values: shutdown }],
        ]),
      },
    ]).targets;
    expect(line(sizes.live, 'maxSize')).toEqual(['04T00:00 4', '04T08:00 8', '05T09:00 0', '06T08:00 8']);
    expect(line(sizes.intended, 'maxSize')).toEqual(['04T00:00 4', '04T08:00 8']);
    expect(actions[1]).toMatchObject({ name: 'off', source: null, address: null, totals: [] });
    expect(actions[1].runs).toEqual([{ at: '2027-01-05T09:00:00Z', intended: false, live: true, marks: [] }]);
  });

  it('are unknown where an action with unknown runs sets them', () => {
    const odd = groupSchedule({ name: 'odd', stored: { schedule: '@daily', maxSize: null } });
    expect(build([groupSchedule(), odd]).targets[0].sizes.live).toMatchObject([
      { minSize: null, maxSize: 4, unknown: ['minSize'] },
      { minSize: null, maxSize: 8, unknown: ['minSize'] },
    ]);
  });

  it('end early, and say when, where there are too many changes to list', () => {
    const flip = (name, schedule, minSize) => groupSchedule({ name, stored: { schedule, minSize } });
    const actions = [flip('even', '*/2 * * * *', 2), flip('odd', '1/2 * * * *', 3)];
    const others = Array.from({ length: 199 }, (_, index) => groupSchedule({ parentName: `z${index}` }));
    const { sizes } = timelineOf([...actions, ...others], { days: 1 }).targets[0];
    expect([sizes.live.length, sizes.until]).toEqual([1001, '2027-01-04T16:40:59Z']);
  });
});
