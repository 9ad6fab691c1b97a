// A scalable target from before March 2023 has no ARN, in state or in AWS.
import { expect, test, vi } from 'vitest';
import { scan } from '../../src/index.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { tree } from '../stores/tree.js';

const KEYS = {
  ServiceNamespace: 'ecs',
  ResourceId: 'service/shop/api',
  ScalableDimension: 'ecs:service:DesiredCount',
};
const SCHEDULE = 'cron(0 6 * * ? *)';
const arnIn = (region: string): string =>
  `arn:aws:autoscaling:${region}:123456789012:scheduledAction:c654:resource/ecs/service/shop/api:scheduledActionName/open`;

function resource(type: string, own: object): object {
  const keys = {
    resource_id: KEYS.ResourceId,
    service_namespace: 'ecs',
    scalable_dimension: KEYS.ScalableDimension,
  };
  return { mode: 'managed', type, name: 'a', instances: [{ attributes: { ...keys, ...own } }] };
}

const STATE = JSON.stringify({
  version: 4,
  terraform_version: '1.9.0',
  serial: 1,
  lineage: 'a',
  resources: [
    resource('aws_appautoscaling_target', { arn: '', min_capacity: 2, max_capacity: 6 }),
    resource('aws_appautoscaling_scheduled_action', {
      arn: arnIn('eu-west-1'),
      name: 'open',
      schedule: SCHEDULE,
      timezone: 'UTC',
      scalable_target_action: [{ min_capacity: '2', max_capacity: '6' }],
    }),
  ],
});

const actionsIn = (region: string): string =>
  JSON.stringify({
    ScheduledActions: [
      {
        ...KEYS,
        ScheduledActionName: 'open',
        ScheduledActionARN: arnIn(region),
        Schedule: SCHEDULE,
        ScalableTargetAction: { MinCapacity: 2, MaxCapacity: 6 },
      },
    ],
  });

test.each([
  ['is where its actions are', '123456789012', ['eu'], ['suspended-schedule']],
  ["is not placed in another account than its role's", '999999999999', ['eu'], []],
  ['stays unknown where two regions fit', '123456789012', ['eu', 'us'], []],
])('a recorded target %s', async (_, account, actions, rules) => {
  const target = {
    ...KEYS,
    MinCapacity: 2,
    MaxCapacity: 6,
    RoleARN: `arn:aws:iam::${account}:role/scaling`,
    SuspendedState: { ScheduledScalingSuspended: true },
  };
  const cwd = tree({
    'a.tfstate': STATE,
    targets: JSON.stringify({ ScalableTargets: [target] }),
    eu: actionsIn('eu-west-1'),
    us: actionsIn('us-east-1'),
  });
  const { states, findings } = await scan({ cwd, liveFrom: ['targets', ...actions] });
  expect(states).toEqual([{ source: 'a.tfstate', status: 'ok', format: 'terraform-v4', resources: 2 }]);
  expect(findings.map(({ rule }) => rule)).toEqual(rules);
});

test('a stored target is looked for beside its actions, and not in the default region', async () => {
  const aws = await fakeAws();
  for (const [name, value] of Object.entries(aws.env())) vi.stubEnv(name, value);
  const { targets, targetActions } = aws.at({ region: 'eu-west-1' });
  const key = { resourceId: KEYS.ResourceId };
  targets.put({ ...key, arn: undefined, minSize: 2, maxSize: 6, suspended: true });
  targetActions.put({ ...key, name: 'open', schedule: SCHEDULE, minSize: 2, maxSize: 6 });
  const { states, findings } = await scan({ cwd: tree({ 'a.tfstate': STATE }), region: 'us-east-1' });
  expect(states).toEqual([{ source: 'a.tfstate', status: 'ok', format: 'terraform-v4', resources: 2 }]);
  expect(findings.map(({ rule }) => rule)).toEqual(['suspended-schedule']);
});
