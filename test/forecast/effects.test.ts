import { afterEach, describe, expect, it, vi } from 'vitest';
import { plan, previewApply, renderPlanMarkdown, scan } from '../../src/index.js';
import { effectText } from '../../src/report/effects.js';
import { renderMarkdown } from '../../src/report/markdown/scan.js';
import { cli } from '../support/cli.js';
import { scratch } from '../support/files.js';
import { targetAction } from '../support/states.js';
import { writeTerraformPlan } from './plans.js';
import { group, OFFICE_HOURS, setsMinimum, site } from './site.js';

afterEach(() => vi.unstubAllEnvs());

describe('of a repair', () => {
  it('are the runs that move, and the bounds meanwhile', async () => {
    const [morning, , , night] = OFFICE_HOURS;
    const { aws, options } = await site([group('web'), morning, night]);
    aws.groupSchedules.update('morning', { timeZone: null, startTime: '2027-02-25T07:00:00Z' });
    const result = await plan({ ...options, now: '2027-02-24T13:00:00Z' });

    const [effect, ...others] = result.effects;
    expect([effect.address, others]).toEqual(['aws_autoscaling_schedule.morning', []]);
    expect([effect.removed[0], effect.added[0]]).toEqual(['2027-02-25T07:00:00Z', '2027-02-25T12:00:00Z']);
    const words =
      'The daily 02:00 run moves to 07:00 (14 times from 25 Feb); the minimum early on Thursday falls from 6 to 2 ' +
      '(Thu 25 Feb 02:00 to 07:00, and 13 more times). The change is for good. ' +
      'Capacity-hours at the minimum: -280 in these days, and -6,368 in a year. Times are in America/New_York.';
    expect(effectText(effect)).toBe(words);
    expect(renderPlanMarkdown(result)).toContain('The daily 02:00 run moves to 07:00');
  });

  it('name the runs, but no bounds, from the plan alone', async () => {
    const { aws, options } = await site([
      targetAction('sale', 'service/shop/web', { start_time: '2090-01-01T00:00:00Z' }),
    ]);
    aws.targetActions.update('sale', { startTime: null });
    const { cwd } = options;
    const { effects } = await previewApply((await plan({ cwd })).plan, { cwd });
    expect(effects).toMatchObject([{ added: [], removed: { length: 14 }, bounds: null }]);
  });
});

describe('of a Terraform plan', () => {
  const [morning, , , night] = OFFICE_HOURS;

  let providerVersion = '6.46.0';

  /** Each change is a resource, its actions and the attributes that it will have. */
  async function scanPlan(...changes) {
    const cwd = scratch();
    writeTerraformPlan(cwd, changes, providerVersion);
    return scan({ cwd, targets: ['tfplan.json'], offline: true, now: '2027-02-24T10:00:00Z' });
  }
  const untouched = (...resources) => resources.map((resource) => [resource, ['no-op']]);
  const wordsOf = ({ effects }) => effects.map(effectText);

  it('say which run disappears, and how the bounds fall', async () => {
    const edit = [morning, ['update'], { recurrence: '0 7 * * MON-SAT' }];
    const result = await scanPlan(edit, ...untouched(night, group('web')));
    expect(result.effects).toMatchObject([
      { added: [], removed: ['2027-02-28T12:00:00Z', '2027-03-07T12:00:00Z'] },
    ]);
    expect(renderMarkdown(result)).toContain(
      "Sunday's 07:00 run disappears (28 Feb and 7 Mar); the minimum on Sunday morning falls from 6 to 2 " +
        '(Sun 28 Feb 07:00 to 21:00, and 1 more time).',
    );
  });

  it('take in an action that is destroyed', async () => {
    expect(wordsOf(await scanPlan([night, ['delete']], ...untouched(morning, group('web'))))).toEqual([
      'The daily 21:00 run disappears (14 times from 24 Feb); the minimum on Wednesday evening rises from 2 to 6 ' +
        '(Wed 24 Feb 21:00 to Thu 25 Feb 07:00, and 13 more times). ' +
        'From Wed 24 Feb 2027 07:00 the capacity stays at a minimum of 6 for good. ' +
        'Capacity-hours at the minimum: +552 in these days, and +14,632 in a year. Times are in America/New_York.',
    ]);
  });

  it('take in the runs that a lower maximum of the group makes fail', async () => {
    const result = await scanPlan([group('web'), ['update'], { max_size: 4 }], ...untouched(morning, night));
    expect(result.effects).toMatchObject([{ address: 'aws_autoscaling_group.web' }]);
    expect(result.effects[0].bounds.slice(0, 2)).toMatchObject([
      { field: 'maxSize', from: result.now, until: null, before: 50, after: 4 },
      { field: 'minSize', from: '2027-02-24T12:00:00Z', before: 6, after: 2 },
    ]);
  });

  it('start from the bounds that the plan has read, whatever the schedules should have left', async () => {
    const stopped = {
      ...group('web'),
      instances: [{ attributes: { ...group('web').instances[0].attributes, min_size: 0 } }],
    };
    const { effects } = await scanPlan([stopped, ['update'], { min_size: 2 }], ...untouched(morning, night));
    expect(effects).toMatchObject([{ bounds: [{ before: 0, after: 2, until: '2027-02-24T12:00:00Z' }] }]);
  });

  it('take in the actions that AWS deletes with a replaced group or service', async () => {
    const cluster = 'arn:aws:ecs:us-east-1:123456789012:cluster/shop';
    const attributes = { id: cluster.replace('cluster/shop', 'service/shop/api'), name: 'api', cluster };
    const service = { type: 'aws_ecs_service', name: 'api', instances: [{ attributes }] };
    const actions = untouched(morning, targetAction('up', 'service/shop/api'));
    const lost = async (what) =>
      (await scanPlan([group('web'), what], [service, what], ...actions)).effects.map(
        ({ removed }) => removed.length,
      );
    expect([await lost(['delete', 'create']), await lost(['update'])]).toEqual([[14, 14], []]);
  });

  it('leave out the runs that an action keeps as it follows a renamed group', async () => {
    const replaced = ['create', 'delete'];
    const result = await scanPlan(
      [group('web'), replaced, { name: 'web-2' }],
      [morning, replaced, { autoscaling_group_name: 'web-2' }],
      [night, replaced, { autoscaling_group_name: 'web-2', recurrence: '0 22 * * *' }],
    );
    expect(wordsOf(result)).toEqual([
      'The daily 21:00 run moves to 22:00 (14 times from 24 Feb). The change is for good. Times are in America/New_York.',
    ]);
  });

  it('know that an old provider erases the window of an action that it updates', async () => {
    const sale = targetAction('sale', 'service/shop/api', { end_time: '2027-03-01T00:00:00Z' });
    const addedUnder = async (version) => {
      providerVersion = version;
      return (await scanPlan([sale, ['update'], { schedule: 'cron(0 9 * * ? *)' }])).effects[0].added.length;
    };
    expect([await addedUnder('5.38.0'), await addedUnder('5.42.0')]).toEqual([14, 4]);
  });

  it('give a new size where the bounds are not known to change', async () => {
    const yearly = setsMinimum('yearly', '0 7 1 7 *', 6);
    const [words] = wordsOf(await scanPlan([yearly, ['update'], { min_size: 8 }]));
    expect(words).toContain(
      'The minimum that it sets goes from 6 to 8. The first difference comes later, on Thu 01 Jul 2027 at 07:00.',
    );
  });

  it('say that a group stays large for good when its only scale-down ends in three weeks, and what that costs', async () => {
    const edit = [night, ['update'], { end_time: '2027-03-17T12:00:00Z' }];
    const result = await scanPlan(edit, ...untouched(morning, group('web')));
    // 4 more instances for 10 hours on each of 344 nights, and for the 8 hours of the last that the year holds.
    // The night on which the clocks go back is an hour longer.
    const capacityHoursInYear = 4 * (344 * 10 + 8 + 1);
    expect(result.effects).toMatchObject([
      {
        ...{ added: [], removed: [], bounds: [], laterAt: '2027-03-18T01:00:00Z', isForGood: true },
        lastingSizes: [{ field: 'minSize', from: '2027-03-17T11:00:00Z', size: 6 }],
        ...{ capacityHours: 0, capacityHoursInYear },
      },
    ]);
    expect(wordsOf(result)).toEqual([
      'Later, from Wed 17 Mar 2027, the daily 21:00 run disappears. ' +
        'From Wed 17 Mar 2027 07:00 the capacity stays at a minimum of 6 for good. ' +
        'Capacity-hours at the minimum: 0 in these days, and +13,796 in a year. Times are in America/New_York.',
    ]);
  });

  it.each([
    ['a zone whose clocks change', { recurrence: '0 12 * * *', time_zone: 'UTC' }, '2027-03-14T11:00:00Z'],
    ['an end that is years off', { end_time: '2031-01-01T00:00:00Z' }, '2031-01-01T12:00:00Z'],
    ['a month that is left out', { recurrence: '0 7 * 2-12 *' }, '2028-01-01T12:00:00Z'],
  ])('find the first later difference of %s', async (_, edits, laterAt) => {
    const { effects } = await scanPlan([morning, ['update'], edits], ...untouched(night, group('web')));
    expect(effects).toMatchObject([{ added: [], removed: [], laterAt, isForGood: true }]);
  });

  it('list as many days as --days says, and are not called none where --address hides them', async () => {
    const cwd = scratch();
    writeTerraformPlan(cwd, [
      [night, ['update'], { end_time: '2027-03-17T12:00:00Z' }],
      ...untouched(morning),
    ]);
    const printed = async (...flags) =>
      (await cli(['scan', 'tfplan.json', '--offline', '--now', '2027-02-24T10:00:00Z', ...flags], { cwd }))
        .stdout;
    expect(await printed('--days', '30')).toMatch(
      /Effects in the next 30 days[^]*21:00 run disappears \(9 times from 17 Mar\)/,
    );
    const narrowed = await printed('--address', '*.morning');
    expect(narrowed).toContain('effects on 1 resource that --address leaves out');
    expect(narrowed).not.toContain('No run appears');
  });

  it('take in a service that the apply starts again at night', async () => {
    const attributes = {
      id: 'arn:aws:ecs:us-east-1:123456789012:service/shop/web',
      name: 'web',
      cluster: 'shop',
      desired_count: 0,
    };
    const service = { type: 'aws_ecs_service', name: 'web', instances: [{ attributes }] };
    const result = await scanPlan(
      [service, ['update'], { desired_count: 1 }],
      ...untouched(targetAction('off', 'service/shop/web')),
    );
    expect(result.effects).toMatchObject([
      { address: 'aws_ecs_service.web', sizes: [{ field: 'desiredCapacity', from: 0, to: 1 }] },
    ]);
  });

  it('are none for the same runs in other words', async () => {
    const edits = { recurrence: '0 7 * * SUN-SAT', time_zone: 'US/Eastern' };
    expect((await scanPlan([morning, ['update'], edits], ...untouched(night))).effects).toEqual([]);
  });

  it('do not call a pause for good, nor a size that a yearly run takes back', async () => {
    const paused = [night, ['update'], { start_time: '2027-04-02T01:00:00Z' }];
    const yearly = setsMinimum('yearly', '0 22 1 3 *', 2);
    for (const changes of [[paused], [[night, ['delete']], ...untouched(yearly)]]) {
      const { effects } = await scanPlan(...changes, ...untouched(morning, group('web')));
      expect(effects).toMatchObject([{ lastingSizes: [], isForGood: changes[0] !== paused }]);
    }
  });

  it('say when a later difference ends', async () => {
    const ending = {
      ...night,
      instances: [{ attributes: { ...night.instances[0].attributes, end_time: '2027-06-01T12:00:00Z' } }],
    };
    const endingOn = async (end_time) => wordsOf(await scanPlan([ending, ['update'], { end_time }]))[0];
    expect(await endingOn('2027-09-01T12:00:00Z')).toContain(
      'Later, from Tue 01 Jun 2027 to Tue 31 Aug 2027, the daily 21:00 run appears.',
    );
    expect(await endingOn('2027-05-31T12:00:00Z')).toContain(
      "Later, on Mon 31 May 2027, Monday's 21:00 run disappears.",
    );
    expect(await endingOn('2090-01-01T00:00:00Z')).toContain('Later, from Tue 01 Jun 2027, the daily');
  });

  it('put a difference under the action that causes it', async () => {
    const { effects } = await scanPlan(
      [morning, ['update'], { recurrence: '0 6 * * *' }],
      [night, ['update'], { recurrence: '0 23 * * *' }],
      ...untouched(group('web')),
    );
    expect(effects.map(({ address, capacityHours }) => [address, capacityHours])).toEqual([
      ['aws_autoscaling_schedule.morning', 14 * 4],
      ['aws_autoscaling_schedule.night', 14 * 2 * 4],
    ]);
  });

  it('are not called none where the runs cannot be known', async () => {
    const [words] = wordsOf(await scanPlan([morning, ['update'], { recurrence: '@daily' }]));
    expect(words).toContain('How its runs change is not known.');
  });

  it('are none for a plan that changes nothing', async () => {
    expect((await scanPlan(...untouched(morning, night))).effects).toEqual([]);
  });
});
