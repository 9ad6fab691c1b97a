import { AutoScaling, paginateDescribeScheduledActions } from '@aws-sdk/client-auto-scaling';
import { expect, test } from 'vitest';
import { fakeAws } from './for-test.js';

const KEY = { AutoScalingGroupName: 'app', ScheduledActionName: 'up' };
const DAILY = { ...KEY, Recurrence: '0 10 * * *', MinSize: 1 };
const day = (date) => new Date(`2030-01-${date}T00:00:00Z`);

async function setUp(options = {}) {
  const aws = await fakeAws({ now: day('10'), putMillis: 0, ...options });
  aws.groups.put({ name: 'app', onDemandBase: 2 });
  const client = new AutoScaling({ ...aws.clientConfig(), maxAttempts: 1 });
  return { aws, client, put: (input = {}) => client.putScheduledUpdateGroupAction({ ...DAILY, ...input }) };
}

test.each([
  ['0 10 * * *', 'Europe/Berlin', '2030-01-10T09:00:00Z'],
  ['0/10 * * * *', undefined, '2030-01-10T00:10:00Z'],
  ['0 1 * * MON-SUN', undefined, '2030-01-10T01:00:00Z'],
  ['0 1 * * wed', undefined, '2030-01-16T01:00:00Z'],
  ['0 1 * * 7', undefined, '2030-01-13T01:00:00Z'],
])('the omitted start of %s in %s is %s', async (Recurrence, TimeZone, start) => {
  const { client, put } = await setUp();
  await put({ Recurrence, TimeZone, ScheduledActionName: 'a<b&"c' });
  expect((await client.describeScheduledActions({})).ScheduledUpdateGroupActions).toMatchObject([
    { ScheduledActionName: 'a<b&"c', StartTime: new Date(start), MinSize: 1 },
  ]);
});

test.each([
  [{ StartTime: day('09') }, 'Given start time is in the past'],
  [{ EndTime: day('09') }, 'Given end time is in the past'],
  [{ StartTime: day('12'), EndTime: day('11') }, 'Given end time must be after start time'],
  [{ DesiredCapacity: 0 }, 'Desired capacity must be greater than or equal to min size'],
  [{ MaxSize: 2, DesiredCapacity: 3 }, 'Desired capacity must be less than or equal to max size'],
  [{ Recurrence: '0 10 ? * *' }, 'is invalid'],
  [{ TimeZone: 'Mars/Base' }, 'not valid'],
  [{ AutoScalingGroupName: 'gone' }, 'not found'],
])('refuses %j', async (input, message) => {
  const { aws, put } = await setUp();
  await expect(put(input)).rejects.toMatchObject({
    name: 'ValidationError',
    message: expect.stringContaining(message),
  });
  expect(aws.groupSchedules.all()).toEqual([]);
});

test.each([true, false])('putKeepsOmitted: %s', async (putKeepsOmitted) => {
  const { aws, put } = await setUp({ putKeepsOmitted });
  await put({ StartTime: day('15'), EndTime: day('20'), MaxSize: 9 });
  await put();
  expect(aws.groupSchedules.get('up')).toMatchObject({
    startTime: '2030-01-10T10:00:00Z',
    endTime: putKeepsOmitted ? '2030-01-20T00:00:00Z' : null,
    maxSize: putKeepsOmitted ? 9 : null,
  });
});

test('refuses a shared start, a parallel Put and a 126th action', async () => {
  const { aws, put } = await setUp();
  const taken = /scheduled start time already exists/;
  await put();
  const twin = { ScheduledActionName: 'twin' };
  await expect(put({ ...twin, StartTime: new Date('2030-01-10T10:00:00Z') })).rejects.toThrow(taken);
  await put(twin);
  aws.behaviour.computedStartsCollide = true;
  await expect(put(twin)).rejects.toThrow(taken);

  Object.assign(aws.behaviour, { computedStartsCollide: false, putMillis: 500 });
  await expect(Promise.all([put(), put(twin)])).rejects.toThrow(taken);

  aws.behaviour.putMillis = 0;
  for (let n = 0; n < 125; n++)
    aws.groupSchedules.put({ group: 'full', name: `n${n}`, startTime: day('20') });
  await expect(put({ AutoScalingGroupName: 'full' })).rejects.toThrow(/125/);
});

test('starts advance unless stuck, and one-off and ended actions vanish', async () => {
  const { aws, put } = await setUp();
  await put();
  await put({ ScheduledActionName: 'once', Recurrence: undefined, StartTime: day('11') });
  await put({ ScheduledActionName: 'ending', EndTime: day('12') });
  aws.groupSchedules.put({ group: 'app', name: 'stuck', schedule: '0 10 * * *', stuck: true });
  aws.clock.set(day('13'));
  expect(aws.groupSchedules.all()).toMatchObject([
    { name: 'up', startTime: '2030-01-13T10:00:00Z' },
    { name: 'stuck', startTime: '2030-01-10T10:00:00Z' },
  ]);

  await put({ ScheduledActionName: 'stuck' });
  aws.clock.advance(86_400_000);
  expect(aws.groupSchedules.get('stuck').startTime).toBe('2030-01-14T10:00:00Z');
  aws.behaviour.stuck = true;
  aws.clock.set(day('20'));
  expect(aws.groupSchedules.get('up').startTime).toBe('2030-01-14T10:00:00Z');
  aws.behaviour.stuck = false;
  expect(aws.groupSchedules.get('up').startTime).toBe('2030-01-20T10:00:00Z');
});

test('a maximum below the on-demand base is stored, and fails when it runs', async () => {
  const { aws, client, put } = await setUp({ runActions: true });
  await put({ MinSize: 0, MaxSize: 0 });
  await put({ ScheduledActionName: 'grow', Recurrence: '0 8 * * *', MinSize: 5 });
  aws.clock.set(day('11'));
  expect((await client.describeScalingActivities({ AutoScalingGroupName: 'app' })).Activities).toMatchObject([
    { StatusMessage: 'Max bound, 0, must be greater than or equal to OnDemandBaseCapacity, 2.' },
    { StatusCode: 'Successful' },
  ]);

  await client.suspendProcesses({ AutoScalingGroupName: 'app', ScalingProcesses: ['ScheduledActions'] });
  expect((await client.describeAutoScalingGroups({})).AutoScalingGroups).toMatchObject([
    {
      MinSize: 5,
      MixedInstancesPolicy: { InstancesDistribution: { OnDemandBaseCapacity: 2 } },
      SuspendedProcesses: [{ ProcessName: 'ScheduledActions' }],
    },
  ]);
  aws.clock.advance(43 * 86_400_000);
  expect((await client.describeScalingActivities({})).Activities).toEqual([]);
});

test.each([
  [{}, [5]],
  [{ pageSize: 2 }, [2, 2, 1]],
  [{ pageSize: 6, shortPages: true }, [0, 3, 2]],
])('pages with %j', async (options, expected) => {
  const { aws, client } = await setUp(options);
  for (const name of 'abcde') aws.groupSchedules.put({ group: 'app', name, schedule: '0 1 * * *' });
  const lengths = [];
  for await (const page of paginateDescribeScheduledActions({ client }, {}))
    lengths.push(page.ScheduledUpdateGroupActions.length);
  expect(lengths).toEqual(expected);
});

test('limits filters and pages', async () => {
  const { client } = await setUp();
  const names = Array.from({ length: 51 }, (_, n) => `n${n}`);
  await expect(client.describeScheduledActions({ ScheduledActionNames: names })).rejects.toThrow(/50/);
  await expect(client.describeScheduledActions({ MaxRecords: 101 })).rejects.toThrow(/100/);
  await expect(client.describeAutoScalingGroups({ AutoScalingGroupNames: names })).rejects.toThrow(/exceeds/);
});
