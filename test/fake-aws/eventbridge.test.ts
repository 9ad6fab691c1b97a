import { EventBridge } from '@aws-sdk/client-eventbridge';
import { Scheduler } from '@aws-sdk/client-scheduler';
import { expect, test } from 'vitest';
import { fixture } from '../support/files.js';
import { fakeAws } from './for-test.js';

const ROLE = 'arn:aws:iam::123456789012:role/scheduler';
const KMS_KEY = 'arn:aws:kms:us-east-1:123456789012:key/1';
const Target = { Arn: 'arn:aws:scheduler:::aws-sdk:ecs:updateService', RoleArn: ROLE };
const PLAIN = {
  Name: 'stop',
  ScheduleExpression: 'cron(0 19 ? * MON-FRI *)',
  FlexibleTimeWindow: { Mode: 'OFF' },
  Target,
};
const FULL = {
  ...PLAIN,
  ScheduleExpressionTimezone: 'Asia/Jakarta',
  StartDate: new Date('2030-02-01T00:00:00Z'),
  EndDate: new Date('2030-03-01T00:00:00Z'),
  State: 'DISABLED',
  Description: 'Nights',
  KmsKeyArn: KMS_KEY,
  ActionAfterCompletion: 'DELETE',
  FlexibleTimeWindow: { Mode: 'FLEXIBLE', MaximumWindowInMinutes: 15 },
  Target: {
    ...Target,
    Input: '{"DesiredCount": 0}',
    RetryPolicy: { MaximumEventAgeInSeconds: 60, MaximumRetryAttempts: 0 },
    DeadLetterConfig: { Arn: 'arn:aws:sqs:us-east-1:123456789012:dead' },
  },
};

async function connect(options = {}) {
  const aws = await fakeAws({ now: '2030-01-10T00:00:00Z', ...options });
  const config = { ...aws.clientConfig(), maxAttempts: 1 };
  return { aws, scheduler: new Scheduler(config), events: new EventBridge(config) };
}

const outcome = (request) =>
  request.then(
    () => 'ok',
    ({ name }) => name,
  );

test('an update returns every omitted member to its default', async () => {
  const { aws, scheduler } = await connect();
  const { ScheduleArn } = await scheduler.createSchedule(FULL);
  expect(ScheduleArn).toBe('arn:aws:scheduler:us-east-1:123456789012:schedule/default/stop');
  const created = await scheduler.getSchedule({ Name: 'stop' });
  expect(created).toMatchObject(FULL);

  aws.clock.set('2030-01-11T00:00:00Z');
  await scheduler.updateSchedule(PLAIN);
  expect(await scheduler.getSchedule({ Name: 'stop' })).toEqual({
    ...PLAIN,
    $metadata: expect.anything(),
    Arn: ScheduleArn,
    GroupName: 'default',
    State: 'ENABLED',
    ScheduleExpressionTimezone: 'UTC',
    ActionAfterCompletion: 'NONE',
    Target: { ...Target, RetryPolicy: { MaximumEventAgeInSeconds: 86_400, MaximumRetryAttempts: 185 } },
    CreationDate: created.CreationDate,
    LastModificationDate: expect.toSatisfy((date) => date >= new Date('2030-01-11T00:00:00Z')),
  });
});

test('a taken name conflicts unless the token repeats, and what is missing is not found', async () => {
  const { aws, scheduler } = await connect();
  await scheduler.createSchedule({ ...PLAIN, ClientToken: 'once' });
  expect(await outcome(scheduler.createSchedule({ ...PLAIN, ClientToken: 'once' }))).toBe('ok');
  expect(await outcome(scheduler.createSchedule(PLAIN))).toBe('ConflictException');
  const grouped = { ...PLAIN, GroupName: 'lab' };
  for (const operation of ['createSchedule', 'listSchedules'])
    expect(await outcome(scheduler[operation](grouped))).toBe('ResourceNotFoundException');
  await scheduler.createScheduleGroup({ Name: 'lab' });
  for (const operation of ['getSchedule', 'updateSchedule', 'deleteSchedule'])
    expect(await outcome(scheduler[operation](grouped))).toBe('ResourceNotFoundException');

  await scheduler.createSchedule(grouped);
  await scheduler.deleteSchedule({ Name: 'stop' });
  expect(aws.schedules.all()).toMatchObject([{ group: 'lab' }]);
  await scheduler.deleteScheduleGroup({ Name: 'lab' });
  expect(aws.schedules.all()).toEqual([]);
});

test('a listing has 100 a page, no expression, and three filters', async () => {
  const { aws, scheduler } = await connect();
  for (let index = 0; index < 100; index++) aws.schedules.put({ name: `s${index}`, schedule: 'rate(1 day)' });
  aws.schedules.put({
    group: 'lab',
    name: 'off',
    schedule: 'rate(1 day)',
    state: 'DISABLED',
    target: FULL.Target,
  });
  const { Schedules, NextToken } = await scheduler.listSchedules({});
  expect(Schedules).toHaveLength(100);
  for (const input of [{ NextToken }, { GroupName: 'lab' }, { NamePrefix: 'o' }, { State: 'DISABLED' }])
    expect((await scheduler.listSchedules(input)).Schedules).toEqual([
      {
        Arn: 'arn:aws:scheduler:us-east-1:123456789012:schedule/lab/off',
        Name: 'off',
        GroupName: 'lab',
        State: 'DISABLED',
        CreationDate: expect.any(Date),
        LastModificationDate: expect.any(Date),
        Target: { Arn: Target.Arn },
      },
    ]);
});

test.each([
  ['cron(0/15 22-2 ? jan,MAR 2#1 2030-2032)', true, true],
  ['cron(0 7 LW * ? *)', true, true],
  ['rate(1 day)', true, true],
  ['rate(5 minutes)', true, true],
  ['rate(1 days)', true, false],
  ['rate(5 minute)', true, false],
  ['at(2030-02-28T07:00:00)', true, false],
  ['at(2030-02-30T07:00:00)', false, false],
  ['cron(0 7 * * ?)', false, false],
  ['cron(0 0 7 * * ? *)', false, false],
  ['cron(0 7 * * * *)', false, false],
  ['cron(0 7 ? * ? *)', false, false],
  ['cron(0 24 * * ? *)', false, false],
  ['cron(0 7 ? * 0 *)', false, false],
])('%s suits a schedule: %s, and a rule: %s', async (ScheduleExpression, ...suits) => {
  const { scheduler, events } = await connect();
  expect([
    await outcome(scheduler.createSchedule({ ...PLAIN, ScheduleExpression })),
    await outcome(events.putRule({ Name: 'stop', ScheduleExpression })),
  ]).toEqual(suits.map((isValid) => (isValid ? 'ok' : 'ValidationException')));
});

test.each([
  { ScheduleExpressionTimezone: 'Mars/Olympus' },
  { StartDate: new Date('2030-01-09T23:54:00Z') },
  { EndDate: new Date('2030-01-09T00:00:00Z') },
  { StartDate: FULL.EndDate, EndDate: FULL.StartDate },
  { FlexibleTimeWindow: { Mode: 'FLEXIBLE' } },
  { FlexibleTimeWindow: undefined },
  { Target: { Arn: Target.Arn } },
  { Name: 'a b' },
])('a schedule with %o is refused', async (change) => {
  const { aws, scheduler } = await connect();
  expect(await outcome(scheduler.createSchedule({ ...PLAIN, ...change }))).toBe('ValidationException');
  expect(aws.schedules.all()).toEqual([]);
});

test('options let an update resend its own old start, or a past end', async () => {
  const { aws, scheduler } = await connect();
  const started = { ...PLAIN, StartDate: new Date('2030-01-09T23:56:00Z') };
  await scheduler.createSchedule(started);
  aws.clock.advance(3_600_000);
  await expect(scheduler.updateSchedule(started)).rejects.toThrow('earlier than 5 minutes ago');
  Object.assign(aws.behaviour, { updateTakesOldStart: true, schedulerTakesPastEnd: true });
  await scheduler.updateSchedule({ ...started, EndDate: new Date('2030-01-10T00:00:00Z') });
  expect(aws.schedules.get('stop').endTime).toBe('2030-01-10T00:00:00Z');
  const moved = { ...PLAIN, StartDate: new Date('2030-01-01T00:00:00Z') };
  await expect(scheduler.updateSchedule(moved)).rejects.toThrow('earlier than 5 minutes ago');
});

test('a member that the SDK lacks is on the wire, and an update through the SDK loses it', async () => {
  const { aws, scheduler } = await connect();
  aws.schedules.put({
    name: 'stop',
    schedule: 'rate(1 day)',
    target: { ...Target, Novel: { A: 1 } },
    extra: { Later: 2 },
  });
  const authorization = 'Credential=fake/20300110/us-east-1/scheduler/aws4_request';
  const answer = await fetch(`${aws.url}/schedules/stop`, { headers: { authorization } });
  expect(await answer.json()).toMatchObject({ Later: 2, Target: { Novel: { A: 1 } } });
  await scheduler.updateSchedule(await scheduler.getSchedule({ Name: 'stop' }));
  expect(aws.schedules.get('stop').target).not.toHaveProperty('Novel');
});

test('a completed schedule vanishes only if it is enabled and set to DELETE', async () => {
  const { aws } = await connect();
  const once = {
    schedule: 'at(2030-01-11T07:00:00)',
    timeZone: 'Asia/Jakarta',
    actionAfterCompletion: 'DELETE',
  };
  aws.schedules.put({ ...once, name: 'once' });
  aws.schedules.put({ ...once, name: 'ends', schedule: 'rate(1 hour)', endTime: '2030-01-12T00:00:00Z' });
  aws.schedules.put({ ...once, name: 'kept', actionAfterCompletion: 'NONE' });
  aws.schedules.put({ ...once, name: 'off', state: 'DISABLED' });
  const namesAt = (time) => (aws.clock.set(time), aws.schedules.all().map(({ name }) => name));
  expect(namesAt('2030-01-10T23:59:00Z')).toEqual(['once', 'ends', 'kept', 'off']);
  expect(namesAt('2030-01-11T00:01:00Z')).toEqual(['ends', 'kept', 'off']);
  expect(namesAt('2030-01-12T00:01:00Z')).toEqual(['kept', 'off']);
});

test('a write needs iam:PassRole, and a read under a key kms:Decrypt', async () => {
  const { aws, scheduler } = await connect();
  await scheduler.createSchedule(FULL);
  await scheduler.getSchedule({ Name: 'stop' });
  expect(aws.permissions()).toEqual([
    'iam:PassRole',
    'kms:Decrypt',
    'scheduler:CreateSchedule',
    'scheduler:GetSchedule',
  ]);

  aws.inject('iam:PassRole', 'deny');
  await expect(scheduler.updateSchedule(PLAIN)).rejects.toMatchObject({
    name: 'AccessDeniedException',
    message: `User: arn:aws:iam::123456789012:user/fake is not authorized to perform: iam:PassRole on resource: ${ROLE} because no identity-based policy allows the iam:PassRole action`,
  });
  aws.inject('kms:Decrypt', 'deny');
  await expect(scheduler.getSchedule({ Name: 'stop' })).rejects.toThrow(
    `kms:Decrypt on resource: ${KMS_KEY}`,
  );
  aws.behaviour.getNeedsDecrypt = false;
  expect(await scheduler.getSchedule({ Name: 'stop' })).toMatchObject(FULL);
});

test.each([
  ['deny', 'AccessDeniedException', 'AccessDeniedException'],
  ['throttle', 'ThrottlingException', 'ThrottlingException'],
  ['server-error', 'InternalServerException', 'InternalException'],
])('the fault %s has the code of each service', async (fault, ...codes) => {
  const { aws, scheduler, events } = await connect();
  aws.inject('scheduler:ListSchedules', fault);
  aws.inject('events:ListRules', fault);
  expect([await outcome(scheduler.listSchedules({})), await outcome(events.listRules({}))]).toEqual(codes);
});

test('PutRule replaces all but the tags, and the switches change the state alone', async () => {
  const { aws, events } = await connect();
  const rule = { Name: 'stop', ScheduleExpression: 'rate(1 day)', Description: 'Nights' };
  const { RuleArn } = await events.putRule({ ...rule, State: 'DISABLED', Tags: [{ Key: 'a', Value: '1' }] });
  await events.enableRule({ Name: 'stop' });
  expect(await events.describeRule({ Name: 'stop' })).toMatchObject({
    ...rule,
    Arn: RuleArn,
    State: 'ENABLED',
  });
  await events.disableRule({ Name: 'stop' });
  expect(aws.rules.get('stop')).toMatchObject({ state: 'DISABLED', description: 'Nights' });
  await events.putRule({ Name: 'stop', ScheduleExpression: 'rate(2 days)', Tags: [] });
  expect(aws.rules.get('stop')).toMatchObject({ state: 'ENABLED', description: null, tags: { a: '1' } });

  await events.tagResource({ ResourceARN: RuleArn, Tags: [{ Key: 'b', Value: '2' }] });
  await events.untagResource({ ResourceARN: RuleArn, TagKeys: ['a'] });
  expect((await events.listTagsForResource({ ResourceARN: RuleArn })).Tags).toEqual([
    { Key: 'b', Value: '2' },
  ]);
  await events.deleteRule({ Name: 'stop' });
  expect(await outcome(events.deleteRule({ Name: 'stop' }))).toBe('ok');
  expect(await outcome(events.describeRule({ Name: 'stop' }))).toBe('ResourceNotFoundException');
});

test("ListRules pages one bus, and a service's own rule cannot be changed", async () => {
  const { aws, events } = await connect();
  for (let index = 0; index < 100; index++) aws.rules.put({ name: `r${index}`, pattern: '{}' });
  aws.rules.put({ name: 'own', schedule: 'rate(1 day)', managedBy: 'ecs.amazonaws.com' });
  aws.rules.put({ name: 'other', bus: 'shop', pattern: '{}' });
  const { Rules, NextToken } = await events.listRules({});
  expect(Rules).toHaveLength(100);
  for (const input of [{ NextToken }, { NamePrefix: 'o' }])
    expect((await events.listRules(input)).Rules).toMatchObject([
      { Name: 'own', ScheduleExpression: 'rate(1 day)', State: 'ENABLED', ManagedBy: 'ecs.amazonaws.com' },
    ]);
  for (const operation of ['putRule', 'enableRule', 'disableRule', 'deleteRule'])
    expect(await outcome(events[operation]({ Name: 'own' }))).toBe('ManagedRuleException');
});

test('a Terraform state seeds schedules, and the rules of an old provider', async () => {
  const { aws } = await connect({ now: '2029-01-01T00:00:00Z' });
  aws.seedState(fixture('terraform/mixed-large-aws6.46/terraform.tfstate'));
  expect(aws.schedules.get('app00')).toMatchObject({
    schedule: 'cron(0 7 * * ? *)',
    timeZone: 'Asia/Jakarta',
    startTime: '2029-12-12T00:00:00Z',
    actionAfterCompletion: 'NONE',
    target: { Arn: 'arn:aws:sns:us-east-1:123456789012:app00' },
  });
  const instances = [{ attributes: { name: 'old', schedule_expression: 'rate(1 day)', is_enabled: false } }];
  aws.seedState({
    version: 4,
    resources: [{ mode: 'managed', type: 'aws_cloudwatch_event_rule', instances }],
  });
  expect(aws.rules.get('old')).toMatchObject({ schedule: 'rate(1 day)', state: 'DISABLED' });
});

test.each([
  ['export', (resources) => ({ version: 3, deployment: { resources } })],
  ['checkpoint', (resources) => ({ version: 3, checkpoint: { latest: { resources } } })],
])('a Pulumi %s seeds schedules and rules in their region', async (_, stack) => {
  const { aws } = await connect();
  const input = { '4dabf18193072939515e22adb298388d': '1b47061264138c4ac30d75fd1eb44270', plaintext: '"{}"' };
  const schedule = {
    arn: 'arn:aws:scheduler:eu-west-1:123456789012:schedule/lab/stop',
    name: 'stop',
    groupName: 'lab',
    scheduleExpression: 'rate(1 day)',
    flexibleTimeWindow: { mode: 'FLEXIBLE', maximumWindowInMinutes: 5 },
    target: { arn: Target.Arn, roleArn: ROLE, input, retryPolicy: { maximumRetryAttempts: 0 } },
  };
  const rule = { name: 'stop', region: 'eu-west-1', isEnabled: false, tagsAll: { costCentre: 'a' } };
  aws.seedState(
    stack([
      { type: 'aws:scheduler/schedule:Schedule', outputs: schedule },
      { type: 'aws:cloudwatch/eventRule:EventRule', outputs: rule },
      { type: 'aws:cloudwatch/eventRule:EventRule', outputs: { ...rule, name: 'replaced' }, delete: true },
    ]),
  );
  const { schedules, rules } = aws.at({ region: 'eu-west-1' });
  expect(schedules.get('stop')).toMatchObject({
    arn: schedule.arn,
    windowMinutes: 5,
    target: { ...Target, Input: '{}', RetryPolicy: { MaximumRetryAttempts: 0 } },
  });
  expect(rules.all()).toMatchObject([{ state: 'DISABLED', tags: { costCentre: 'a' } }]);
});
