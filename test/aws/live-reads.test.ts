import { describe, expect, test, vi, afterEach } from 'vitest';
import { scan } from '../../src/index.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { fixture, scratch } from '../support/files.js';
import { groupSchedule, targetAction, writeState } from '../support/states.js';

// The SDK scales its wait before a retry by a random number.
vi.spyOn(Math, 'random').mockReturnValue(0);
afterEach(() => vi.unstubAllEnvs());

async function setUp(resources, options = {}) {
  const aws = await fakeAws(options);
  for (const [name, value] of Object.entries(aws.env())) vi.stubEnv(name, value);
  const cwd = scratch();
  if (resources.length > 0) aws.seedState(writeState(cwd, 'a.tfstate', resources));
  const callsTo = (iamAction) => aws.calls.filter((call) => call.iamAction === iamAction);
  return { aws, cwd, callsTo };
}

/** A target with one action is a one-way schedule, which is no concern here. */
const FAULTS = { minSeverity: 'warning' };
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);

describe('paging', () => {
  test.each([
    ['a sweep', 40],
    ['one group or target at a time', 2],
  ])('%s reads past short and empty pages', async (_, parents) => {
    const { aws, cwd } = await setUp(
      [
        ...times(40, (i) => groupSchedule(`g${i}`, `group${i % parents}`)),
        ...times(40, (i) => targetAction(`t${i}`, `service/c/s${i % parents}`)),
      ],
      { pageSize: 10, shortPages: true },
    );
    aws.targetActions.update('t39', { endTime: null });
    const result = await scan({ cwd, ...FAULTS });
    expect(result.states).toMatchObject([{ status: 'ok', resources: 80 }]);
    expect(result.findings).toMatchObject([
      { rule: 'lost-end-time', address: 'aws_appautoscaling_scheduled_action.t39' },
    ]);
  });

  test('every namespace in a state is asked, and equal names in two stay apart', async () => {
    const table = {
      service_namespace: 'dynamodb',
      scalable_dimension: 'dynamodb:table:ReadCapacityUnits',
      name: 'same',
    };
    const { aws, cwd } = await setUp([
      targetAction('service', 'service/c/s', { name: 'same' }),
      targetAction('reads', 'table/t', table),
      targetAction('writes', 'table/t', {
        ...table,
        scalable_dimension: 'dynamodb:table:WriteCapacityUnits',
      }),
    ]);
    aws.targetActions.update({ dimension: table.scalable_dimension }, { endTime: null });
    expect((await scan({ cwd, ...FAULTS })).findings).toMatchObject([
      { rule: 'lost-end-time', address: 'aws_appautoscaling_scheduled_action.reads' },
    ]);
  });
});

describe('cost', () => {
  test('400 states with 800 actions over 5 accounts and 2 regions take at most 80 calls', async () => {
    const { aws, cwd } = await setUp([]);
    for (let i = 0; i < 400; i++) {
      const placed = { account: `11111111111${i % 5}`, region: i % 2 ? 'eu-west-1' : 'us-east-1' };
      aws.seedState(
        writeState(cwd, `s${i}.tfstate`, [
          groupSchedule('up', `g${i}`, {}, placed),
          targetAction('up', `service/c/s${i}`, {}, placed),
        ]),
      );
    }
    const result = await scan({ cwd, roleName: 'audit', ...FAULTS });
    expect(result.states.filter(({ status }) => status === 'ok')).toHaveLength(400);
    expect(result.findings).toEqual([]);
    expect(aws.calls.length).toBeLessThanOrEqual(80);
  });

  test('50 schedules take at most 6 calls', async () => {
    const { aws, cwd } = await setUp([]);
    const state = fixture('terraform/fifty-schedules-aws6.46/terraform.tfstate');
    aws.seedState(state);
    expect((await scan({ cwd, targets: [state] })).states).toMatchObject([{ status: 'ok', resources: 50 }]);
    expect(aws.calls.length).toBeLessThanOrEqual(6);
  });

  test.each([
    [1, 1],
    [6, 9],
  ])('a state with %i groups does not sweep a huge account', async (groups, calls) => {
    const { aws, cwd, callsTo } = await setUp(times(groups, (i) => groupSchedule(`g${i}`, `ours${i}`)));
    for (let i = 0; i < 2000; i++)
      aws.groupSchedules.put({ group: `theirs${i}`, name: 'n', schedule: '0 3 * * *', maxSize: 1 });
    expect(await scan({ cwd })).toMatchObject({ findings: [], states: [{ status: 'ok' }] });
    expect(callsTo('autoscaling:DescribeScheduledActions')).toHaveLength(calls);
  });
});

describe('failures', () => {
  const DESCRIBE = 'application-autoscaling:DescribeScheduledActions';

  test('seven throttled attempts are survived, and eight are reported', async () => {
    const { aws, cwd, callsTo } = await setUp([targetAction('t', 'service/c/s')]);
    aws.inject({ iamAction: DESCRIBE, times: 7 }, 'throttle');
    expect((await scan({ cwd })).states).toMatchObject([{ status: 'ok' }]);

    aws.calls.length = 0;
    aws.inject(DESCRIBE, 'throttle');
    expect((await scan({ cwd })).states).toMatchObject([
      { status: 'incomplete', problems: [{ code: 'aws-throttled' }] },
    ]);
    expect(callsTo(DESCRIBE)).toHaveLength(8);
  });

  test.each([
    ['ResourceContention', 500, 'autoscaling:DescribeScheduledActions'],
    ['ConcurrentUpdateException', 400, DESCRIBE],
  ])('%s is retried like throttling', async (code, status, iamAction) => {
    const { aws, cwd } = await setUp([groupSchedule('g', 'g'), targetAction('t', 'service/c/s')]);
    aws.inject({ iamAction, times: 7 }, { code, status });
    expect((await scan({ cwd })).states).toMatchObject([{ status: 'ok' }]);
  });

  test('more retries on one client than the quota of the SDK allows change nothing', async () => {
    const groups = times(30, (i) => groupSchedule(`g${i}`, `g${i}`));
    const { aws, cwd } = await setUp(groups);
    let calls = 0;
    aws.inject({ service: 'autoscaling', when: () => ++calls % 6 !== 0 }, 'throttle');
    expect((await scan({ cwd, deep: true })).states).toMatchObject([{ status: 'ok' }]);
    expect(aws.calls.filter(({ error }) => error).length).toBeGreaterThan(150);
  });

  test.each(['hang', 'drop', 'server-error'])(
    'a %s is retried, then reported, and nothing is called missing',
    async (fault) => {
      const { aws, cwd, callsTo } = await setUp([targetAction('t', 'service/c/s')]);
      vi.stubEnv('SCHEDFIX_AWS_TIMEOUT_MS', '1000');
      aws.inject({ iamAction: DESCRIBE, times: 1 }, fault);
      expect((await scan({ cwd })).states).toMatchObject([{ status: 'ok' }]);
      aws.calls.length = 0;
      aws.inject(DESCRIBE, fault);
      expect(await scan({ cwd })).toMatchObject({
        findings: [],
        states: [{ problems: [{ code: 'aws-unreachable' }] }],
      });
      expect(callsTo(DESCRIBE)).toHaveLength(3);
    },
  );

  test.each(['', '{}', '<html><body>Sign in</body></html>'])(
    'the answer %j to any one read is an error, and no finding',
    async (body) => {
      const { aws, cwd } = await setUp([]);
      const targets = [
        fixture('terraform/sizes-tf1.15.5-aws6.46.0/terraform.tfstate'),
        writeState(cwd, 'a.tfstate', [targetAction('t', 'service/c/s')]),
      ];
      for (const state of targets) aws.seedState(state);
      const healthy = rulesOf(await scan({ cwd, targets, deep: true }));
      const actions = new Set(aws.calls.map(({ iamAction }) => iamAction));
      expect(actions.size).toBeGreaterThanOrEqual(8);
      for (const action of actions) {
        aws.inject(action, { body });
        const result = await scan({ cwd, targets, deep: true });
        expect(result.states.flatMap(({ problems = [] }) => problems)[0], action).toMatchObject({
          code: 'aws-unreachable',
          message: expect.stringContaining(action),
        });
        expect(healthy, action).toEqual(expect.arrayContaining(rulesOf(result)));
        aws.heal();
      }
    },
  );

  test.each([1, 100])('tokens that come round again, with pages of %i, are an error', async (pageSize) => {
    const resources = times(3, (i) => [groupSchedule(`g${i}`, 'g'), targetAction(`t${i}`, 'service/c/s')]);
    const { aws, cwd } = await setUp(resources.flat(), { pageSize, endlessPages: true });
    aws.inject({ nth: 50, times: Infinity }, 'deny');
    const repeated = { code: 'aws-unreachable', message: expect.stringContaining('page') };
    expect(await scan({ cwd })).toMatchObject({
      findings: [],
      states: [{ problems: times(6, () => repeated) }],
    });
  });

  test('a signature that is out of time blames the clock, not the credentials', async () => {
    const { aws, cwd } = await setUp([targetAction('t', 'service/c/s')]);
    const message = 'Signature expired: 20260101T000000Z is now earlier than 20260101T004500Z';
    aws.inject({}, { code: 'SignatureDoesNotMatch', status: 403, message });
    expect((await scan({ cwd })).states[0].problems[0].message).toContain('clock');
  });

  test('a denied look at targets keeps the findings on their actions', async () => {
    const { aws, cwd } = await setUp([targetAction('t', 'service/c/s')]);
    aws.targetActions.update('t', { endTime: null });
    aws.inject('application-autoscaling:DescribeScalableTargets', 'deny');
    const result = await scan({ cwd });
    expect(rulesOf(result)).toEqual(['lost-end-time']);
    expect(result.states[0].problems[0].message).toContain('application-autoscaling:DescribeScalableTargets');
  });

  test('an action that is gone says whether its group is gone too', async () => {
    const { aws, cwd } = await setUp([groupSchedule('a', 'kept'), groupSchedule('b', 'deleted')]);
    aws.groupSchedules.delete('a');
    aws.groupSchedules.delete('b');
    aws.groups.delete('deleted');
    expect((await scan({ cwd })).findings.map(({ message }) => message)).toEqual([
      expect.stringContaining('still there'),
      expect.stringContaining('so is its group'),
    ]);
  });
});

describe('scaling history', () => {
  test('an instance that fails to launch after a run is no failure of the run', async () => {
    const { aws, cwd } = await setUp([groupSchedule('up', 'g')]);
    aws.groupActivities.put({
      group: 'g',
      action: 'up',
      description: 'Launching a new EC2 instance.  Status Reason: There is no Spot capacity available.',
      statusMessage: 'There is no Spot capacity available.',
    });
    expect((await scan({ cwd, deep: true, ...FAULTS })).findings).toEqual([]);
  });

  test('--deep reports only the latest run of each action', async () => {
    const { aws, cwd } = await setUp([
      groupSchedule('down', 'g'),
      groupSchedule('down2', 'g'),
      targetAction('t', 'service/c/s'),
    ]);
    const ago = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString().replace(/\.\d+/, '');
    aws.groupActivities.put({ group: 'g', action: 'down', at: ago(3), statusMessage: 'An old failure' });
    aws.groupActivities.put({ group: 'g', action: 'down', at: ago(2) });
    aws.groupActivities.put({
      group: 'g',
      action: 'down2',
      at: ago(1),
      statusMessage: 'Max bound, 0, is too low',
    });
    aws.targetActivities.put({
      resourceId: 'service/c/s',
      action: 't',
      statusMessage: 'Minimum above maximum',
    });

    expect((await scan({ cwd, ...FAULTS })).findings).toEqual([]);
    expect((await scan({ cwd, deep: true, ...FAULTS })).findings).toMatchObject([
      { rule: 'failed-run', message: expect.stringContaining('Minimum above maximum') },
      {
        rule: 'failed-run',
        address: 'aws_autoscaling_schedule.down2',
        message: expect.stringContaining('Max bound, 0'),
      },
    ]);
  });
});

test('of the ECS services, only a replica that intends a minimum of 0 is read', async () => {
  const { aws, cwd, callsTo } = await setUp([]);
  const state = fixture('terraform/sizes-tf1.15.5-aws6.46.0/terraform.tfstate');
  aws.seedState(state);
  await scan({ cwd, targets: [state] });
  expect(callsTo('ecs:DescribeServices').map(({ input }) => input.services)).toEqual([['zero']]);
});
