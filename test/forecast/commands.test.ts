import { afterEach, describe, expect, it, vi } from 'vitest';
import { capacity, list, timeline } from '../../src/index.js';
import { cli } from '../support/cli.js';
import { targetAction } from '../support/states.js';
import { group, NEW_YORK, OFFICE_HOURS, setsMinimum, site } from './site.js';

afterEach(() => vi.unstubAllEnvs());

const SHUTDOWN = { name: 'shutdown', schedule: '0 13 25 2 *', minSize: 0, maxSize: 0, desiredCapacity: 0 };

describe('capacity', () => {
  it.each([
    [{}],
    [{ offline: true }],
    [{ addresses: ['*.peak'] }],
    [{ addresses: ['aws_autoscaling_group.web'] }],
  ])('reads a local hour after a clock change, with %j', async (selection) => {
    const { options } = await site([group('web'), ...OFFICE_HOURS]);
    const result = await capacity({ ...options, ...selection, at: '2027-03-15 16:00', zone: NEW_YORK });
    expect(result.at).toBe('2027-03-15T20:00:00Z');
    expect(result.capacity).toMatchObject([
      {
        kind: 'group',
        name: 'web',
        minSize: 9,
        maxSize: 50,
        setBy: 'afternoon',
        compared: !selection.offline,
      },
    ]);
  });

  it('counts an action that only AWS has, and the runs that it makes fail', async () => {
    const { aws, options } = await site([group('web'), ...OFFICE_HOURS]);
    aws.groupSchedules.put({ group: 'web', ...SHUTDOWN });
    const [web] = (await capacity({ ...options, days: 7, skipRules: ['invalid-sizes'] })).capacity;
    expect(web).toMatchObject({ lowest: { minSize: 0, maxSize: 0 }, highest: { minSize: 14, maxSize: 50 } });
    expect(web.changes.at(-1)).toMatchObject({ at: '2027-02-25T13:00:00Z', maxSize: 0, setBy: 'shutdown' });
  });

  it('stands still while scheduled scaling is suspended', async () => {
    const { aws, options } = await site([group('web'), ...OFFICE_HOURS]);
    aws.groups.update('web', { suspendedProcesses: ['ScheduledActions'] });
    const result = await capacity({ ...options, days: 7 });
    expect(result.capacity).toMatchObject([{ minSize: 2, suspended: true, changes: [] }]);
  });

  it.each([
    [{ at: '2027-03-14 02:30' }, 'is skipped in America/New_York'],
    [{ at: '2027-11-07 01:30' }, /repeated in America\/New_York.*01:30:00-04:00.*01:30:00-05:00/],
    [{ at: '2027-02-30 09:00' }, 'is not a date and time'],
    [{ at: 'Monday' }, "Write it as '2027-03-15 16:00'"],
    [{ at: '2027-01-01 09:00' }, 'only looks ahead'],
    [{ at: '2099-01-01' }, 'at most 10 years'],
    [{ zone: 'America/NewYork' }, 'Did you mean America/New_York?'],
    [{ days: 367 }, 'from 1 to 366'],
  ])('refuses %j', async (given, words) => {
    const options = { offline: true, now: '2027-02-24T10:00:00Z', zone: NEW_YORK };
    await expect(capacity({ ...options, ...given })).rejects.toThrow(words);
  });
});

it("keeps a timeline's sizes whole when --address hides actions, one of them gone from AWS", async () => {
  const { aws, options } = await site([group('web'), ...OFFICE_HOURS]);
  aws.groupSchedules.delete('afternoon');
  const targetOf = async (selection) => (await timeline({ ...options, ...selection })).timeline.targets[0];
  const [whole, narrowed] = [await targetOf({}), await targetOf({ addresses: ['*.peak'] })];
  expect(narrowed.actions.map(({ name }) => name)).toEqual(['peak']);
  expect(narrowed.sizes).toEqual(whole.sizes);
  expect(whole.sizes.live.slice(0, 4).map(({ minSize }) => minSize)).toEqual([2, 6, 14, 2]);
});

describe('list', () => {
  async function fleet() {
    const { aws, options } = await site([group('bare'), ...OFFICE_HOURS.slice(0, 2)]);
    aws.groupSchedules.update('morning', { minSize: 7 });
    aws.groupSchedules.delete('peak');
    for (const name of ['web', 'bare', 'elsewhere']) aws.groupSchedules.put({ group: name, ...SHUTDOWN });
    const table = {
      namespace: 'dynamodb',
      resourceId: 'table/t',
      dimension: 'dynamodb:table:ReadCapacityUnits',
    };
    aws.targetActions.put({ ...table, name: 'reads', schedule: 'cron(0 8 * * ? *)', minSize: 5 });
    return { aws, options };
  }
  const rows = ({ actions }) => actions.map(({ target, name, address }) => `${target} ${name} ${address}`);

  it('gives live values, and the unmanaged actions on what the states mention', async () => {
    const result = await list((await fleet()).options);
    expect(rows(result)).toEqual([
      'bare shutdown null',
      'web morning aws_autoscaling_schedule.morning',
      'web peak aws_autoscaling_schedule.peak',
      'web shutdown null',
    ]);
    expect(result.actions).toMatchObject([
      { source: null, account: '123456789012', region: 'us-east-1', nextRun: '2027-02-25T13:00:00Z' },
      { status: 'live', minSize: 7, maxSize: null, timeZone: NEW_YORK, nextRun: '2027-02-24T12:00:00Z' },
      { status: 'missing', minSize: 14, nextRun: null },
      { status: 'live' },
    ]);
  });

  it('widens to the account and region with --all, and lists nothing twice', async () => {
    const { options } = await fleet();
    const [some, all] = [rows(await list(options)), rows(await list({ ...options, all: true }))];
    expect(all).toEqual([some[0], 'elsewhere shutdown null', 'table/t reads null', ...some.slice(1)]);
    await expect(list({ ...options, all: true, offline: true })).rejects.toThrow('cannot go with --offline');
  });

  it('is incomplete when AWS does not say what else is scheduled', async () => {
    const { aws, options } = await site([group('bare')]);
    aws.inject({ operation: 'DescribeScheduledActions' }, 'deny');
    expect((await list(options)).states).toMatchObject([
      { status: 'incomplete', problems: [{ code: 'access-denied' }] },
    ]);
  });
});

describe('the reports', () => {
  const run = async (resources, ...args) => {
    const { cwd, now } = (await site(resources)).options;
    const { code, stdout, stderr } = await cli([...args, '--offline', '--now', now, '--zone', NEW_YORK], {
      cwd,
    });
    expect([code, stderr]).toEqual([0, '']);
    return stdout;
  };
  const hostile = [setsMinimum('a', '0 7 * * *', 6, { scheduled_action_name: '=SUM(1,2)|\u001b' }, '@web')];

  it('show the changes in the chosen zone', async () => {
    const unknownRuns = targetAction('often', 'service/shop/api', { schedule: 'rate(1 hour)' });
    expect(await run([group('web'), ...OFFICE_HOURS, unknownRuns], 'capacity', '--days', '1'))
      .toMatchInlineSnapshot(`
      "Capacity from 2027-02-24 05:00 to 2027-02-25 05:00 America/New_York
      Group or target   Dimension                 Min      Max      Changes
      service/shop/api  ecs:service:DesiredCount  unknown  unknown  0
      web                                         2 to 14  50       4

      web (Auto Scaling group, 123456789012, us-east-1)
      From                  Min  Max  Set by
      Wed 2027-02-24 05:00  2    50   night
      Wed 2027-02-24 07:00  6    50   morning
      Wed 2027-02-24 11:00  14   50   peak
      Wed 2027-02-24 15:00  9    50   afternoon
      Wed 2027-02-24 21:00  2    50   night

      A size is unknown when nothing scanned gives it, or an action sets it to a computed value or at unknown times. "schedfix list" shows each action.
      2 groups and targets were not compared with AWS, so an action that only AWS has is not counted there.
      "
    `);
  });

  it('keep names as text in CSV', async () => {
    const [header, row] = (await run(hostile, 'list', '--format', 'csv')).split('\n');
    expect(header).toMatch(/^source,address,kind,name,target,/);
    expect(row).toContain(`,"'=SUM(1,2)|\\u001b",'@web,`);
    expect(row).toContain(',2027-02-24T07:00:00-05:00,');
  });

  it('keep names as text in Markdown', async () => {
    expect(await run(hostile, 'capacity', '--format', 'markdown')).toContain(
      '| `@web` | 6 | unknown | `=SUM(1,2)\\|\\u001b` |',
    );
  });
});
