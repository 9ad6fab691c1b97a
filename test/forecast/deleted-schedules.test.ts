// A plan that takes schedules away from a group that stays.
import { expect, test } from 'vitest';
import { scan } from '../../src/index.js';
import { scratch } from '../support/files.js';
import { targetAction } from '../support/states.js';
import { writeTerraformPlan } from './plans.js';
import { group, setsMinimum } from './site.js';

const [NIGHT, NOON] = ['2027-02-24T04:00:00Z', '2027-02-24T17:00:00Z'];
const wake = setsMinimum('wake', '0 7 * * *', 6, { max_size: 9 });
const sleep = setsMinimum('sleep', '0 21 * * *', 0, { max_size: 0 });
const BOTH_GO = [
  [wake, ['delete']],
  [sleep, ['delete']],
];
const EXPECT = [{ during: 'Mon-Fri 14:00-18:00', minAtLeast: 2 }];

async function findingsAt(now, changes, expectations = []) {
  const cwd = scratch();
  writeTerraformPlan(cwd, changes);
  const settings = { expect: expectations };
  const { findings } = await scan({ cwd, targets: ['tfplan.json'], offline: true, now, settings });
  return findings.map(({ rule, severity, message }) => `${rule} ${severity}: ${message}`);
}

test('is reported once where it leaves the group at zero, and breaks an expectation', async () => {
  const atZero = expect.stringMatching(/^one-way-schedule warning: .* (maximum to 0|zero for good)/);
  expect(await findingsAt(NIGHT, BOTH_GO)).toEqual([atZero]);
  expect((await findingsAt(NIGHT, BOTH_GO, EXPECT)).sort()).toEqual([
    atZero,
    expect.stringMatching(/^unmet-expectation error: .* is 0 at 2027-02-24T14:00:00Z/),
  ]);
});

test('is reported where it leaves the group above its own size, and not at that size', async () => {
  const own = (min_size) => {
    const { instances, ...rest } = group('web');
    const attributes = { ...instances[0].attributes, min_size, desired_capacity: 6 };
    return [{ ...rest, instances: [{ attributes }] }, ['no-op']];
  };
  expect(await findingsAt(NOON, [...BOTH_GO, own(2)])).toEqual([
    expect.stringMatching(/^one-way-schedule warning: .* sets the minimum to 6, and leaves none that lowers/),
  ]);
  expect(await findingsAt(NOON, [...BOTH_GO, own(6)])).toEqual([]);
});

test('is reported where an edit takes the only rise down to zero', async () => {
  const changes = [
    [wake, ['update'], { min_size: 0, max_size: 0 }],
    [sleep, ['no-op']],
  ];
  expect(await findingsAt(NIGHT, changes)).toEqual([
    expect.stringMatching(/^one-way-schedule warning: .* stays at zero for good/),
  ]);
});

test('is silent where the group goes too', async () => {
  expect(await findingsAt(NIGHT, [...BOTH_GO, [group('web'), ['delete']]], EXPECT)).toEqual([]);
});

test('is silent where the node group that holds the group goes too, and not where it stays', async () => {
  const attributes = {
    ...{
      arn: 'arn:aws:eks:us-east-1:123456789012:nodegroup/lab/pool/aa',
      cluster_name: 'lab',
      node_group_name: 'pool',
    },
    resources: [{ autoscaling_groups: [{ name: 'web' }] }],
  };
  const pool = { type: 'aws_eks_node_group', name: 'pool', instances: [{ attributes }] };
  expect(await findingsAt(NIGHT, [...BOTH_GO, [pool, ['delete']]], EXPECT)).toEqual([]);
  expect(await findingsAt(NIGHT, [...BOTH_GO, [pool, ['no-op']]], EXPECT)).toHaveLength(2);
});

test.each([
  [['no-op'], {}, 1],
  [['update'], { desired_count: 2 }, 0],
  [['delete'], {}, 0],
])("goes by a service's own count where its target goes too: %j", async (actions, edits, warnings) => {
  const one = (type, attributes) => ({ type, name: 'web', instances: [{ attributes }] });
  const arn = 'arn:aws:ecs:us-east-1:123456789012:service/shop/web';
  const service = one('aws_ecs_service', { id: arn, name: 'web', cluster: 'shop', desired_count: 0 });
  const sets = (name, hour, size) =>
    targetAction(name, 'service/shop/web', {
      ...{ schedule: `cron(0 ${hour} * * ? *)`, timezone: 'UTC', start_time: null, end_time: null },
      scalable_target_action: [{ min_capacity: size, max_capacity: size }],
    });
  const target = one('aws_appautoscaling_target', {
    ...{
      arn: 'arn:aws:application-autoscaling:us-east-1:123456789012:scalable-target/0',
      min_capacity: 0,
      max_capacity: 0,
    },
    ...{
      service_namespace: 'ecs',
      resource_id: 'service/shop/web',
      scalable_dimension: 'ecs:service:DesiredCount',
    },
  });
  const gone = [sets('wake', 7, '3'), sets('sleep', 21, '0'), target].map((resource) => [
    resource,
    ['delete'],
  ]);
  expect(await findingsAt(NIGHT, [...gone, [service, actions, edits]])).toEqual(
    Array(warnings).fill(expect.stringMatching(/^one-way-schedule warning: .* stays at zero for good/)),
  );
});
