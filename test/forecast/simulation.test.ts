import { describe, expect, it } from 'vitest';
import { readingOf } from '../../src/forecast/capacity.js';
import { scheduledAction, simulate } from '../../src/forecast/simulation.js';

/** A Monday. */
const NOW = '2027-01-04T12:00:00Z';

const kind = 'group-schedule';
const daily = (name, hour, values) =>
  scheduledAction({ kind, name }, { schedule: `0 ${hour} * * *`, ...values });
const up = daily('up', 8, { minSize: 6 });
const down = daily('down', 20, { minSize: 2 });

function group(actions, setup = {}) {
  const own = { minSize: 1, maxSize: 10, readAt: null, onDemandBase: 0, suspended: false };
  return simulate({ now: NOW, actions, ...own, ...setup });
}
function firstFailure(simulation, name) {
  for (const { at, runs } of simulation.momentsOf(name)) {
    const failure = runs.find((run) => run.action.name === name && !run.uncertain)?.failure;
    if (failure) return { ...failure, at };
  }
  return null;
}

const read = (simulation, at = NOW) => readingOf(simulation.boundsAt(at), simulation);

describe('the present bounds', () => {
  it('are what past runs have left, where AWS was not asked', () => {
    const moved = { ...up, startTime: '2027-01-05T08:00:00Z' };
    expect(read(group([moved, down]))).toMatchObject({ minSize: 6, maxSize: 10, setBy: 'up' });
  });

  it('stay where an action that ended months ago left them', () => {
    const off = daily('off', 20, { minSize: 0, maxSize: 0, endTime: '2026-09-01T00:00:00Z' });
    expect(read(group([off]), '2027-06-01T00:00:00Z')).toMatchObject({ maxSize: 0, setBy: 'off' });
  });

  it('owe nothing to an action that is new, or whose first run is put off', () => {
    for (const values of [{ isNew: true }, { startTime: '2027-02-01T08:00:00Z' }])
      expect(read(group([{ ...up, ...values }]))).toMatchObject({ minSize: 1, setBy: null });
  });

  it('follow from the runs since AWS was asked, and from no earlier one', () => {
    const yearly = scheduledAction({ kind, name: 'yearly' }, { schedule: '0 0 1 7 *', maxSize: 7 });
    const simulation = group([up, down, yearly], { readAt: '2027-01-04T07:00:00Z' });
    expect(read(simulation)).toMatchObject({ minSize: 6, maxSize: 10 });
  });

  it("are AWS's, and name an action only if it explains them", () => {
    const live = (minSize) => read(group([up, down], { minSize, readAt: NOW }));
    expect([live(6), live(4)]).toMatchObject([
      { minSize: 6, setBy: 'up' },
      { minSize: 4, setBy: null },
    ]);
  });
});

it('tells a size that is unknown from one that nothing sets', () => {
  const computed = daily('computed', 9, { unknownSizes: ['minSize'] });
  const simulation = group([computed, down]);
  expect(read(simulation)).toMatchObject({ minSize: null, desiredCapacity: null, unknown: ['minSize'] });
  expect(read(simulation, '2027-01-04T20:00:00Z')).toMatchObject({ minSize: 2, unknown: [] });
});

it('gives the first failure, which changes nothing', () => {
  const simulation = group([{ ...up, minSize: 11 }, down]);
  expect(firstFailure(simulation, 'up')).toEqual({
    at: '2027-01-05T08:00:00Z',
    cause: 'sizes-out-of-order',
    words: 'the minimum 11 is above the maximum 10',
  });
  expect(firstFailure(simulation, 'down')).toBeNull();
  expect([...simulation.changes()]).toEqual([]);
});

describe('what AWS does not document is uncertain until the next sure run:', () => {
  it('two runs in one minute, unless they agree', () => {
    const tied = group([up, down, daily('twin', 8, { minSize: 7 })]);
    expect([read(tied).uncertain, read(tied, '2027-01-04T20:00:00Z').uncertain]).toEqual([['minSize'], []]);
    expect(tied.collisions().map(({ at, runs }) => [at, runs.map(({ action }) => action.name)])).toEqual([
      ['2027-01-05T08:00:00Z', ['twin', 'up']],
    ]);
    const agreed = group([up, down, daily('twin', 8, { minSize: 6 })]);
    expect([read(agreed).uncertain, agreed.collisions()]).toEqual([[], []]);
  });

  it('a run that fails or not, by which of two such runs came last', () => {
    const limits = [daily('narrow', 7, { maxSize: 4 }), daily('wide', 7, { maxSize: 9 })];
    const simulation = group([...limits, up, down], { readAt: NOW });
    expect(simulation.boundsAt('2027-01-05T08:00:00Z').minSize).toMatchObject({
      value: 6,
      lowest: 2,
      highest: 6,
    });
    expect(firstFailure(simulation, 'up')).toBeNull();
  });

  it('a skipped hour', () => {
    const simulation = group([daily('night', 2, { minSize: 9, timeZone: 'America/New_York' }), down]);
    expect(simulation.boundsAt('2027-03-14T08:00:00Z').minSize).toMatchObject({ lowest: 2, highest: 9 });
    expect(simulation.boundsAt('2027-03-15T08:00:00Z').minSize).toMatchObject({ lowest: 9, highest: 9 });
  });

  it("a target action's start", () => {
    const values = { schedule: 'cron(0 8 * * ? *)', startTime: '2027-01-05T00:00:00Z', minSize: 6 };
    const simulation = group([scheduledAction({ kind: 'target-action', name: 'sale' }, values)]);
    expect(read(simulation, '2027-01-05T07:00:00Z')).toMatchObject({ minSize: 1, uncertain: ['minSize'] });
    expect(read(simulation, '2027-01-05T08:00:00Z')).toMatchObject({ minSize: 6, uncertain: [] });
  });
});

it('gives each action a direction, which a size set by hand does not change', () => {
  const idle = daily('idle', 9, { maxSize: 10 });
  const midday = scheduledAction({ kind, name: 'midday' }, { schedule: '0 6,14 * * *', minSize: 4 });
  const simulation = group([up, down, idle, midday], {
    minSize: 0,
    readAt: '2027-01-04T15:00:00Z',
    now: '2027-01-04T15:00:00Z',
  });
  expect(['up', 'down', 'midday', 'idle'].map((name) => simulation.directionOf(name))).toEqual([
    'up',
    'down',
    'both',
    null,
  ]);
});

it('answers a what-if from the same past', () => {
  const simulation = group([up, down]);
  const paused = simulation.with(new Map([['down', { kind, startTime: '2027-01-08T20:00:00Z' }]]));
  expect([...paused.changes()][0].at).toBe('2027-01-08T20:00:00Z');
  expect([...paused.runsOf('down', '2027-01-09T00:00:00Z')]).toEqual([
    { at: '2027-01-08T20:00:00Z', uncertain: false },
  ]);
  const without = simulation.with(new Map([['up', null]]));
  expect([read(without).minSize, read(without, '2027-01-05T12:00:00Z').minSize]).toEqual([6, 2]);
});
