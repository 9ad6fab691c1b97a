import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { effectOf } from '../../src/kinds/scheduler-schedule/calls.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { groupSchedule, targetAction } from '../support/states.js';
import {
  calling,
  database,
  folderOf,
  LAMBDA,
  MORNING,
  NIGHT,
  resource,
  rule,
  schedule,
  sdkArn,
  service,
  state,
} from './inputs.js';

const DATABASE = [schedule('stop', NIGHT, database('stop')), schedule('start', MORNING, database('start'))];
const SERVICE = [schedule('off', NIGHT, service(0)), schedule('on', MORNING, service(3))];
const JOBS = [schedule('report', NIGHT), schedule('poll', 'rate(5 minutes)'), rule('sweep', MORNING)];
const DISABLED = { state: 'DISABLED' };
const [NOON, LATE] = ['2027-01-06T12:00:00Z', '2027-01-06T22:00:00Z'];

describe('a known call', () => {
  const recased = (value, recase) =>
    typeof value !== 'object' || Array.isArray(value)
      ? value
      : Object.fromEntries(Object.entries(value).map(([key, part]) => [recase(key), recased(part, recase)]));
  const web = { AutoScalingGroupName: 'web' };
  const ecs = 'arn:aws:ecs:us-east-1:123456789012';

  test.for([
    ['ec2:startInstances', { InstanceIds: ['i-2', 'i-1'] }, 'instance:i-1, i-2', [null, null, 1]],
    ['ec2:stopInstances', { InstanceIds: ['i-1'] }, 'instance:i-1', [null, null, 0]],
    ['rds:startDBInstance', { DbInstanceIdentifier: 'Reports' }, 'database:reports', [null, null, 1]],
    [
      'rds:stopDBInstance',
      { DbInstanceIdentifier: 'arn:aws:rds:us-east-1:1:db:reports' },
      'database:reports',
      [null, null, 0],
    ],
    ['rds:startDBCluster', { DbClusterIdentifier: 'main' }, 'database-cluster:main', [null, null, 1]],
    ['rds:stopDBCluster', { DbClusterIdentifier: 'main' }, 'database-cluster:main', [null, null, 0]],
    ['autoscaling:updateAutoScalingGroup', { ...web, MinSize: 0, MaxSize: '4' }, 'group:web', [0, 4, null]],
    [
      'autoscaling:setDesiredCapacity',
      { ...web, DesiredCapacity: 2, MinSize: 1 },
      'group:web',
      [null, null, 2],
    ],
    [
      'ecs:updateService',
      { Service: 'api', DesiredCount: 0 },
      'ecs-service:service/default/api',
      [null, null, 0],
    ],
    [
      'ecs:updateService',
      { Cluster: `${ecs}:cluster/shop`, Service: `${ecs}:service/shop/api`, DesiredCount: 3 },
      'ecs-service:service/shop/api',
      [null, null, 3],
    ],
    [
      'eks:updateNodegroupConfig',
      { ClusterName: 'lab', NodegroupName: 'gpu', ScalingConfig: { MinSize: 0, MaxSize: 2, DesiredSize: 1 } },
      'node-group:lab/gpu',
      [0, 2, 1],
    ],
  ])('%s %j, with keys in any case', ([call, input, resizes, [minSize, maxSize, desiredCapacity]]) => {
    for (const recase of [(key) => key, (key) => key.toLowerCase(), (key) => key.toUpperCase()])
      expect(effectOf(sdkArn(call), JSON.stringify(recased(input, recase)))).toEqual({
        resizes,
        minSize,
        maxSize,
        desiredCapacity,
      });
  });

  test.for([
    ['a forced deployment', sdkArn('ecs:updateService'), '{"Service":"api","ForceNewDeployment":true}'],
    ['another call', sdkArn('ec2:rebootInstances'), '{"InstanceIds":["i-1"]}'],
    ['no instance', sdkArn('ec2:stopInstances'), '{"InstanceIds":[]}'],
    ['an input that is no JSON', sdkArn('ec2:stopInstances'), 'i-1'],
    ['a function', LAMBDA, '{"InstanceIds":["i-1"]}'],
  ])('%s is a job', ([, arn, input]) => {
    expect(effectOf(arn, input).resizes).toBeNull();
  });
});

describe('capacity', () => {
  const instances = (verb, ...InstanceIds) => calling(`ec2:${verb}Instances`, { InstanceIds });
  const nodes = (MinSize, MaxSize, DesiredSize) =>
    calling('eks:updateNodegroupConfig', {
      ClusterName: 'lab',
      NodegroupName: 'gpu',
      ScalingConfig: { MinSize, MaxSize, DesiredSize },
    });
  const groupUp = groupSchedule('up', 'web', {
    recurrence: '0 7 * * *',
    min_size: 2,
    max_size: 8,
    desired_capacity: 4,
  });
  const groupDown = schedule(
    'down',
    NIGHT,
    calling('autoscaling:updateAutoScalingGroup', {
      AutoScalingGroupName: 'web',
      MinSize: 0,
      DesiredCapacity: 0,
    }),
  );
  const dimension = {
    resource_id: 'service/shop/api',
    service_namespace: 'ecs',
    scalable_dimension: 'ecs:service:DesiredCount',
  };
  const target = (rest) =>
    resource('aws_appautoscaling_target', 'api', {
      arn: 'arn:aws:application-autoscaling:us-east-1:123456789012:scalable-target/1',
      ...{ ...dimension, min_capacity: 0, max_capacity: 9, ...rest },
    });
  const widen = targetAction('widen', 'service/shop/api', {
    ...{ ...dimension, schedule: 'cron(0 8 * * ? *)', timezone: 'UTC' },
    scalable_target_action: [{ min_capacity: '0', max_capacity: '20' }],
  });

  test.for([
    ['a database', DATABASE, ['database reports 1/1/1'], ['database reports 0/0/0']],
    ['a service', SERVICE, ['ecs-service service/shop/api 3/3/3'], ['ecs-service service/shop/api 0/0/0']],
    ['jobs', JOBS, [], []],
    [
      "a schedule beside a group's own action",
      [groupUp, groupDown],
      ['group web 2/8/4'],
      ['group web 0/8/0'],
    ],
    [
      'schedules beside a scalable target',
      [...SERVICE, target(), widen],
      ['scalable-target service/shop/api 0/20/3'],
      ['scalable-target service/shop/api 0/20/0'],
    ],
    [
      'schedules beside a suspended target, which holds back only its own action',
      [...SERVICE, target({ suspended_state: [{ scheduled_scaling_suspended: true }] }), widen],
      ['scalable-target service/shop/api 0/9/3'],
      ['scalable-target service/shop/api 0/9/0'],
    ],
    [
      'a node group',
      [schedule('on', MORNING, nodes(1, 4, 2)), schedule('off', NIGHT, nodes(0, 1, 0))],
      ['node-group lab/gpu 1/4/2'],
      ['node-group lab/gpu 0/1/0'],
    ],
    [
      'one set of instances in two orders',
      [
        schedule('on', MORNING, instances('start', 'i-1', 'i-2')),
        schedule('off', NIGHT, instances('stop', 'i-2', 'i-1')),
      ],
      ['instance i-1, i-2 1/1/1'],
      ['instance i-1, i-2 0/0/0'],
    ],
    [
      'overlapping sets of instances',
      [
        schedule('on', MORNING, instances('start', 'i-1')),
        schedule('off', NIGHT, instances('stop', 'i-1', 'i-2')),
      ],
      ['instance i-1 //', 'instance i-1, i-2 //'],
      ['instance i-1 //', 'instance i-1, i-2 //'],
    ],
    [
      'a disabled stop',
      [DATABASE[1], schedule('stop', NIGHT, { ...database('stop'), ...DISABLED })],
      ['database reports 1/1/1'],
      ['database reports 1/1/1'],
    ],
  ])('of %s, by day and at night', async ([, resources, ...wanted]) => {
    const run = folderOf(state(...resources));
    const sizesAt = async (at) =>
      (await run.json(`capacity --offline --at ${at}`)).capacity.map(
        ({ kind, name, minSize, maxSize, desiredCapacity }) =>
          `${kind} ${name} ${[minSize, maxSize, desiredCapacity].join('/')}`,
      );
    expect([await sizesAt(NOON), await sizesAt(LATE)]).toEqual(wanted);
  });

  test.for([
    ['skips a time that is left out', '2027-03-27T12:00:00Z', '2027-03-29T00:30:00Z'],
    ['runs a repeated time once', '2027-10-30T12:00:00Z', '2027-10-31T00:30:00Z', '2027-11-01T01:30:00Z'],
  ])('is certain at a clock change, where Scheduler %s', async ([, at, ...stops]) => {
    const zone = { schedule_expression_timezone: 'Europe/Berlin' };
    const run = folderOf(
      state(
        schedule('stop', 'cron(30 2 * * ? *)', { ...service(0), ...zone }),
        schedule('start', 'cron(0 12 * * ? *)', { ...service(3), ...zone }),
      ),
    );
    const [{ changes }] = (await run.json(`capacity --offline --at ${at} --days 2`)).capacity;
    expect(changes.filter(({ desiredCapacity }) => desiredCapacity === 0).map(({ at }) => at)).toEqual(stops);
    expect(changes.flatMap(({ uncertain }) => uncertain)).toEqual([]);
  });
});

test.for([
  ['during: Sat,Sun, maxAtMost: 0', 'cron(0 7 ? * MON-FRI *)', []],
  ['during: Sat,Sun, maxAtMost: 0', MORNING, ['unmet-expectation']],
  ['during: Mon-Fri 09:00-17:00, minAtLeast: 3', MORNING, []],
  ['during: Mon-Fri 09:00-17:00, minAtLeast: 3', 'cron(0 10 * * ? *)', ['unmet-expectation']],
])('expect %s, with a start at %s', async ([expectation, start, rules]) => {
  const run = folderOf({
    ...state(SERVICE[0], schedule('on', start, service(3)), ...JOBS),
    'schedfix.yaml': `expect:\n  - ${expectation.replace(', ', '\n    ')}\n`,
  });
  expect((await run.json('scan --offline')).findings.map(({ rule }) => rule)).toEqual(rules);
});

test.for([
  ['up', ['on', 'start']],
  ['down', ['off', 'stop']],
])('direction %s selects no job', async ([direction, names]) => {
  const aws = await fakeAws();
  const steps = [{ select: { kind: 'scheduler-schedule', direction }, shift: '5m' }];
  const run = folderOf(
    { ...state(...DATABASE, ...SERVICE, ...JOBS), 'm.yaml': { version: 1, steps } },
    aws.env(),
  );
  aws.seedState(join(run.cwd, 'terraform.tfstate'));
  const { plan } = await run.json('migrate m.yaml --dry-run --allow unedited-source');
  const puts = plan.entries.flatMap(({ steps }) => steps).filter(({ type }) => type === 'put-action');
  expect(puts.map(({ ref }) => ref.identity.name).sort()).toEqual(names);
});

describe('reports', () => {
  const estate = () => folderOf(state(...DATABASE, ...SERVICE, ...JOBS, schedule('idle', NIGHT, DISABLED)));

  test('jobs raise no finding, and leave nothing unknown', async () => {
    const { code, json } = await estate()('scan --offline --strict --format json');
    expect([code, json.findings, json.coverage]).toMatchObject([
      0,
      [],
      { actions: 8, unknown: [], unread: [] },
    ]);
  });

  test('capacity calls a database stopped or running', async () => {
    const { stdout } = await estate()(`capacity --offline --days 1`);
    expect(stdout).toMatch(/^reports +stopped to running +2 +database$/m);
    expect(stdout).toMatch(/^Wed 2027-01-06 19:00 +stopped +default\/stop$/m);
  });

  test('the text timeline gives a job no size, and a disabled one no run', async () => {
    const { stdout } = await estate()('timeline --offline');
    expect(stdout.match(/At 19:00.*/g).map((line) => line.split('; ')[1])).toEqual([
      'leaves it stopped',
      'sets desired 0',
      undefined,
      undefined,
    ]);
    expect(stdout).toContain('It is disabled.');
    expect(stdout).not.toContain('suspended');
  });

  test('the HTML timeline has one row for a database, one for a service and none for jobs', async () => {
    const { stdout } = await estate()('timeline --offline --format html');
    const texts = (pattern) => Array.from(stdout.matchAll(pattern), ([, text]) => text);
    expect(texts(/class="row size"><span class="name">(\w+)/g)).toEqual(['State', 'Desired']);
    expect(texts(/class="scale"[^>]*>(\w+)</g)).toEqual(['running', 'stopped', '3', '0']);
    expect(texts(/<text x="4" y="16">([^<]+)/g).sort()).toEqual([
      'Disabled',
      'rate(5 minutes), at times that are not known',
    ]);
  });
});
