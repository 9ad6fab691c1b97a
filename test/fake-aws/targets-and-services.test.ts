import { ApplicationAutoScaling } from '@aws-sdk/client-application-auto-scaling';
import { ECS } from '@aws-sdk/client-ecs';
import { expect, test } from 'vitest';
import { fakeAws } from './for-test.js';

const TARGET = {
  ServiceNamespace: 'ecs',
  ResourceId: 'service/shop/web',
  ScalableDimension: 'ecs:service:DesiredCount',
};
const KEY = { ...TARGET, ScheduledActionName: 'promo' };

async function withTarget(options = {}) {
  const aws = await fakeAws({ now: '2030-01-10T00:00:00Z', ...options });
  aws.targets.put({ resourceId: TARGET.ResourceId, maxSize: 10 });
  return { aws, client: new ApplicationAutoScaling(aws.clientConfig()) };
}

test('a Put deletes an omitted window, keeps the schedule and zone, and replaces the capacities', async () => {
  const { aws, client } = await withTarget();
  const action = {
    ...KEY,
    Schedule: 'cron(45 8 * * ? *)',
    Timezone: 'Asia/Jakarta',
    StartTime: new Date('2020-01-01T00:00:00Z'),
    EndTime: new Date('2020-02-01T00:00:00Z'),
    ScalableTargetAction: { MinCapacity: 1 },
  };
  await client.putScheduledAction(action);
  const { ScheduledActions } = await client.describeScheduledActions({ ServiceNamespace: 'ecs' });
  expect(ScheduledActions).toMatchObject([action]);
  expect(ScheduledActions[0].ScheduledActionARN).toMatch(
    /^arn:aws:autoscaling:us-east-1:123456789012:scheduledAction:[\w-]{36}:resource\/ecs\/service\/shop\/web:scheduledActionName\/promo$/,
  );

  await client.putScheduledAction({ ...KEY, ScalableTargetAction: { MaxCapacity: 4 } });
  expect(aws.targetActions.get('promo')).toMatchObject({
    schedule: action.Schedule,
    timeZone: action.Timezone,
    startTime: null,
    endTime: null,
    minSize: null,
    maxSize: 4,
  });
  await client.deleteScheduledAction(KEY);
  expect(aws.targetActions.all()).toEqual([]);
});

test('refuses a missing target, a Unix cron and a long filter', async () => {
  const { client } = await withTarget();
  await expect(client.putScheduledAction({ ...KEY, ResourceId: 'gone' })).rejects.toThrow(/No scalable/);
  await expect(client.putScheduledAction({ ...KEY, Schedule: 'cron(0 1 * * *)' })).rejects.toThrow(/Invalid/);
  const ResourceIds = Array(51).fill('x');
  await expect(client.describeScalableTargets({ ServiceNamespace: 'ecs', ResourceIds })).rejects.toThrow(
    /50/,
  );
});

test.each([
  ['cron(0 9 ? * 1 *)', '2030-01-13T08:00:00Z'],
  ['at(2030-01-11T09:30:00)', '2030-01-11T08:30:00Z'],
  ['rate(2 days)', '2030-01-14T00:00:00Z'],
])("%s runs at %s, and fails with a minimum above the target's maximum", async (Schedule, at) => {
  const { aws, client } = await withTarget({ runActions: true });
  const rest = { Timezone: 'Europe/Berlin', StartTime: new Date('2030-01-10T00:00:00Z') };
  await client.putScheduledAction({ ...KEY, ...rest, Schedule, ScalableTargetAction: { MinCapacity: 11 } });
  aws.clock.set('2030-01-15T00:00:00Z');
  expect((await client.describeScalingActivities(TARGET)).ScalingActivities).toMatchObject([
    { StatusCode: 'Failed', StartTime: new Date(at), Cause: 'scheduled action name promo was triggered' },
  ]);
});

test('describes targets by namespace, with their suspension', async () => {
  const { aws, client } = await withTarget();
  aws.targets.put({ namespace: 'dynamodb', resourceId: 'table/t', dimension: 'd', suspended: true });
  expect(
    (await client.describeScalableTargets({ ServiceNamespace: 'dynamodb' })).ScalableTargets,
  ).toMatchObject([{ ResourceId: 'table/t', SuspendedState: { ScheduledScalingSuspended: true } }]);
});

test('ECS describes ten services at most, and lists misses as failures', async () => {
  const aws = await fakeAws();
  aws.services.put({ cluster: 'shop', name: 'web', strategy: 'DAEMON' });
  const describe = (services) => new ECS(aws.clientConfig()).describeServices({ cluster: 'shop', services });
  expect(await describe(['web', 'gone'])).toMatchObject({
    services: [{ serviceName: 'web', deploymentConfiguration: { minimumHealthyPercent: 0 } }],
    failures: [{ arn: 'arn:aws:ecs:us-east-1:123456789012:service/shop/gone', reason: 'MISSING' }],
  });
  await expect(describe(Array(11).fill('web'))).rejects.toThrow(/at most 10/);
});

test.each([true, false])('UpdateService with putKeepsOmitted: %s', async (putKeepsOmitted) => {
  const aws = await fakeAws({ putKeepsOmitted });
  const old = { maximumPercent: 150, deploymentCircuitBreaker: { enable: true, rollback: true } };
  aws.services.put({ cluster: 'shop', name: 'web', deploymentConfiguration: old });
  const update = (deploymentConfiguration) =>
    new ECS(aws.clientConfig()).updateService({ cluster: 'shop', service: 'web', deploymentConfiguration });

  await expect(update({ maximumPercent: 100 })).rejects.toThrow(/cannot be 100/);
  await update({ minimumHealthyPercent: 0 });
  expect(aws.services.get('web').deploymentConfiguration).toEqual({
    minimumHealthyPercent: 0,
    ...(putKeepsOmitted ? old : { maximumPercent: 200 }),
  });
});
