import { readFileSync } from 'node:fs';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { apply, plan, previewApply, renderPlanMarkdown } from '../../src/index.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { scratch } from '../support/files.js';
import { groupSchedule, targetAction, writeState } from '../support/states.js';

const PLANNED = '2031-03-03T12:00:00Z';
const END = '2031-03-06T12:00:00Z';
const A_DAY_LATER = '2031-03-04T12:00:00Z';
const A_WEEK_LATER = '2031-03-10T12:00:00Z';

beforeEach(
  () => void vi.useFakeTimers({ toFake: ['Date'], now: new Date(PLANNED), shouldAdvanceTime: true }),
);
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

async function planned(resource, damage, choices = {}) {
  const [aws, cwd] = [await fakeAws(), scratch()];
  vi.stubEnv('AWS_ENDPOINT_URL', aws.url);
  const path = writeState(cwd, 'a.tfstate', [resource]);
  aws.seedState(path);
  damage(aws);
  return { aws, cwd, state: () => readFileSync(path, 'utf8'), ...(await plan({ cwd, ...choices })) };
}

/** The plan as the first release would have saved it. */
function asVersion1(saved) {
  return {
    ...JSON.parse(JSON.stringify(saved, (key, value) => (key === 'guards' ? undefined : value))),
    version: 1,
  };
}

const sale = targetAction('t', 'service/c/s', { end_time: END, schedule: 'cron(0 8 * * ? *)' });
const loseEnd = (aws) => aws.targetActions.update('t', { endTime: null });
const stale = groupSchedule('g', 'web', {
  recurrence: '0 8 * * 3',
  time_zone: null,
  start_time: '2031-02-26T08:00:00Z',
});

describe.for([
  [2, (saved) => saved],
  [1, asVersion1],
])('a version %i plan', ([, asSaved]) => {
  test.for([
    ['an end that it puts back', sale, loseEnd, {}, END],
    ['an end that the next apply is to send', sale, loseEnd, { via: 'state' }, END],
    [
      'the start of --start-time next',
      stale,
      () => {},
      { startTime: 'next', offline: true },
      '2031-03-05T08:00:00Z',
    ],
  ])('is refused once %s has passed', async ([, resource, damage, choices, time]) => {
    const { aws, cwd, state, plan: made } = await planned(resource, damage, choices);
    const [saved, before] = [asSaved(made), state()];

    vi.setSystemTime(A_DAY_LATER);
    expect((await previewApply(saved, { cwd })).refusals).toEqual([]);

    vi.setSystemTime(A_WEEK_LATER);
    const refusal = { code: 'plan-expired', message: expect.stringContaining(`${time}, has passed`) };
    const preview = await previewApply(saved, { cwd });
    expect(preview.refusals).toMatchObject([{ source: 'a.tfstate', ...refusal }]);
    expect(renderPlanMarkdown(preview)).toContain('## Would be refused');
    expect((await apply(saved, { cwd })).outcomes).toMatchObject([{ status: 'refused', error: refusal }]);
    expect(state()).toBe(before);
    expect(aws.writes()).toEqual([]);
  });

  test('is applied while its end is ahead', async () => {
    const { aws, cwd, plan: made } = await planned(sale, loseEnd);
    vi.setSystemTime(A_DAY_LATER);
    expect((await apply(asSaved(made), { cwd })).ok).toBe(true);
    expect(aws.targetActions.get('t').endTime).toBe(END);
  });

  test('is refused once no run of a group schedule is left before its end', async () => {
    const weekly = groupSchedule('g', 'web', { recurrence: '0 8 * * 2', end_time: END });
    const lose = (aws) => aws.groupSchedules.update('g', { endTime: null });
    const { cwd, plan: made } = await planned(weekly, lose, { allow: ['lost-end-time'] });
    expect(made.entries).toHaveLength(1);
    vi.setSystemTime(A_DAY_LATER);
    expect((await apply(asSaved(made), { cwd })).outcomes).toMatchObject([
      { status: 'refused', error: { code: 'plan-expired', message: expect.stringContaining('No run of') } },
    ]);
  });
});
