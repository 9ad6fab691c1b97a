import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { groupSchedule } from '../support/states.js';
import {
  calling,
  database,
  folderOf,
  LAMBDA,
  MORNING,
  NIGHT,
  ROLE,
  rule,
  ruleValues,
  schedule,
  scheduleValues,
  sdkArn,
  service,
  state,
} from './inputs.js';

const [SCHEDULE, RULE] = ['aws_scheduler_schedule', 'aws_cloudwatch_event_rule'];
const STOP = scheduleValues('stop', NIGHT, database('stop'));
const STOPS_REPORTS = {
  kind: 'scheduler-schedule',
  name: 'stop',
  schedule: NIGHT,
  targetKind: 'database',
  target: 'reports',
  desiredCapacity: 0,
};
const A_JOB = { targetKind: 'job', target: null, desiredCapacity: null };
const PASSWORD = 'hunter2';
const WITH_PASSWORD = calling('rds:stopDBInstance', { DbInstanceIdentifier: 'reports', Note: PASSWORD });

/** Each case has its files, the rows of `list`, and the rules that `scan` reports. */
function testReading(cases, target = '') {
  test.for(Object.keys(cases))('%s', async (name) => {
    const [files, rows, rules = []] = cases[name];
    const run = folderOf(files);
    const [listed, scanned] = [
      await run.json(`list${target} --offline`),
      await run.json(`scan${target} --offline`),
    ];
    expect(listed.actions).toMatchObject(rows);
    expect(scanned.findings.map(({ rule }) => rule)).toEqual(rules);
    expect(JSON.stringify([listed, scanned])).not.toContain(PASSWORD);
  });
}

const ruleBlock = (body) => `resource "${RULE}" "sweep" {\n  name = "sweep"\n  ${body}\n}\n`;
const scheduleBlock = ({
  arn = sdkArn('rds:stopDBInstance'),
  input = 'jsonencode({ DbInstanceIdentifier = "reports" })',
  when = NIGHT,
  more = '',
}) => `
resource "${SCHEDULE}" "stop" {
  name                = "stop"
  schedule_expression = "${when}"
  ${more}
  flexible_time_window { mode = "OFF" }
  target {
    arn      = "${arn}"
    role_arn = "${ROLE}"
    input    = ${input}
  }
}
`;

describe('a Terraform state', () => {
  const flat = (type, attributes) => ({ type, primary: { id: attributes.name, attributes } });
  const { arn, name, schedule_expression, target } = STOP;
  testReading({
    "a database's stop and start": [
      state(schedule('stop', NIGHT, database('stop')), schedule('start', MORNING, database('start'))),
      [{ name: 'start', desiredCapacity: 1, nextRun: '2027-01-06T07:00:00Z' }, STOPS_REPORTS],
    ],
    'one name in two schedule groups': [
      state(schedule('a', NIGHT), { ...schedule('a', MORNING, { group_name: 'lab' }), name: 'b' }),
      [{ schedule: NIGHT }, { schedule: MORNING }],
    ],
    'a rule with only a pattern': [state(rule('watch', '', { event_pattern: '{}' })), []],
    "an old provider's is_enabled": [
      state(rule('off', NIGHT, { is_enabled: false }), rule('on', NIGHT, { is_enabled: true })),
      [
        { ...A_JOB, disabled: true, nextRun: null },
        { disabled: false, nextRun: '2027-01-06T19:00:00Z' },
      ],
    ],
    'a rule that was disabled by hand': [
      {
        ...state(rule('sweep', NIGHT, { state: 'DISABLED' })),
        'main.tf': ruleBlock(`schedule_expression = "${NIGHT}"`),
      },
      [{ disabled: true }],
      ['disabled-schedule'],
    ],
    'the flat format': [
      {
        'terraform.tfstate': {
          ...{ version: 3, terraform_version: '0.11.14', serial: 1, lineage: 'a' },
          modules: [
            {
              path: ['root'],
              resources: {
                [`${RULE}.sweep`]: flat(RULE, ruleValues('sweep', MORNING, { is_enabled: 'false' })),
                [`${SCHEDULE}.stop`]: flat(SCHEDULE, {
                  ...{ arn, name, schedule_expression, 'target.#': '1' },
                  ...{ 'target.0.arn': target[0].arn, 'target.0.input': target[0].input },
                }),
              },
            },
          ],
        },
      },
      [STOPS_REPORTS, { kind: 'event-rule', schedule: MORNING, disabled: true }],
    ],
  });
});

describe('a source', () => {
  const source = (...blocks) => ({ 'main.tf': blocks.join('\n') });
  const computed = 'resource "aws_db_instance" "reports" {}';
  testReading({
    jsonencode: [source(scheduleBlock({})), [STOPS_REPORTS]],
    'jsonencode with a computed name': [
      source(
        computed,
        scheduleBlock({ input: 'jsonencode({ DbInstanceIdentifier = aws_db_instance.reports.identifier })' }),
      ),
      [{ ...STOPS_REPORTS, target: null }],
    ],
    'jsonencode with a computed size': [
      source(
        computed,
        scheduleBlock({
          arn: sdkArn('ecs:updateService'),
          input: 'jsonencode({ Service = "api", DesiredCount = aws_db_instance.reports.port })',
        }),
      ),
      [{ target: 'service/default/api', desiredCapacity: null, unknown: ['desiredCapacity'] }],
    ],
    'a heredoc': [
      source(scheduleBlock({ input: '<<-JSON\n{ "DbInstanceIdentifier": "reports" }\nJSON' })),
      [STOPS_REPORTS],
    ],
    'a heredoc with a computed name': [
      source(
        computed,
        scheduleBlock({
          input: '<<-JSON\n{ "DbInstanceIdentifier": "${aws_db_instance.reports.identifier}" }\nJSON',
        }),
      ),
      [{ ...STOPS_REPORTS, target: null }],
    ],
    'a computed partition': [
      source(
        'data "aws_partition" "this" {}',
        scheduleBlock({
          arn: 'arn:${data.aws_partition.this.partition}:scheduler:::aws-sdk:rds:stopDBInstance',
        }),
      ),
      [STOPS_REPORTS],
    ],
    'a bad expression and a bad zone': [
      source(
        scheduleBlock({
          when: 'cron(0 19 * * 1-5)',
          more: 'schedule_expression_timezone = "Europe/Amsterdamm"',
        }),
      ),
      [{ nextRun: null }],
      ['invalid-schedule', 'invalid-schedule'],
    ],
    "a rule's bad expression from a variable": [
      {
        ...source('variable "when" {}', ruleBlock('schedule_expression = var.when')),
        'terraform.tfvars': 'when = "cron(0 19 * * 1-5)"',
      },
      [{ kind: 'event-rule', nextRun: null }],
      ['invalid-schedule'],
    ],
    'a rule with only a pattern': [
      source(ruleBlock('event_pattern = jsonencode({ source = ["aws.ec2"] })')),
      [],
    ],
    'a rule with a null schedule': [
      source('variable "when" { default = null }', ruleBlock('schedule_expression = var.when')),
      [],
    ],
  });

  test.for([
    [
      'a job whose target is computed',
      scheduleBlock({ arn: '${aws_lambda_function.a.arn}', input: 'data.a_b.c.json' }),
      [],
    ],
    ['a pattern rule whose count is unknown', ruleBlock('count = data.a_b.c.n\n  event_pattern = "{}"'), []],
    ['a rule whose schedule is unknown', ruleBlock('schedule_expression = data.a_b.c.when'), ['schedule']],
  ])('the coverage of %s', async ([, block, fields]) => {
    const { coverage } = await folderOf(source('data "a_b" "c" {}', block)).json('scan --offline');
    expect(coverage.unknown.map(({ field }) => field)).toEqual(fields);
  });
});

describe('a Terraform plan', () => {
  const change = (type, name, actions, before, after, rest = {}) => ({
    ...{ address: `${type}.${name}`, mode: 'managed', type, name },
    change: { actions, before, after, after_unknown: {}, ...rest },
  });
  const create = (type, name, values, unknown = {}, rest = {}) =>
    change(
      type,
      name,
      ['create'],
      null,
      { ...values, arn: undefined },
      { after_unknown: { arn: true, ...unknown }, ...rest },
    );
  const configured = ({ address, change: { after, after_unknown } }) => {
    const stated = Object.keys({ ...after, ...after_unknown }).filter(
      (key) => key !== 'arn' && after?.[key] !== null,
    );
    return {
      address,
      expressions: Object.fromEntries(stated.map((key) => [key, { references: ['local.a'] }])),
    };
  };
  const plan = (...resource_changes) => ({
    'plan.json': {
      ...{ format_version: '1.2', terraform_version: '1.15.5', planned_values: {}, resource_changes },
      configuration: {
        root_module: { resources: resource_changes.filter(({ change }) => change.after).map(configured) },
      },
    },
  });
  const SWEEP = ruleValues('sweep', NIGHT);
  const START = scheduleValues('start', MORNING, database('start'));
  testReading(
    {
      'a create with an unknown group': [
        plan(create(SCHEDULE, 'a', { ...STOP, group_name: undefined }, { group_name: true })),
        [{ ...STOPS_REPORTS, status: 'planned' }],
      ],
      'a create with an unknown input': [
        plan(
          create(
            SCHEDULE,
            'a',
            { ...STOP, target: [{ arn: STOP.target[0].arn }] },
            { target: [{ input: true }] },
          ),
        ),
        [{ ...STOPS_REPORTS, target: null }],
      ],
      'a sensitive input': [
        plan(
          create(
            SCHEDULE,
            'a',
            { ...STOP, ...WITH_PASSWORD },
            {},
            { after_sensitive: { target: [{ input: true }] } },
          ),
        ),
        [{ name: 'stop', schedule: NIGHT }],
      ],
      'an update': [
        plan(change(SCHEDULE, 'a', ['update'], { ...STOP, schedule_expression: MORNING }, STOP)),
        [STOPS_REPORTS],
      ],
      'an update to a bad expression': [
        plan(change(RULE, 'a', ['update'], SWEEP, { ...SWEEP, schedule_expression: 'rate(1 hours)' })),
        [{ schedule: 'rate(1 hours)' }],
        ['invalid-schedule'],
      ],
      'a renamed schedule': [
        plan(change(SCHEDULE, 'a', ['delete'], STOP, null), create(SCHEDULE, 'b', STOP)),
        [STOPS_REPORTS],
        ['move-deletes-action'],
      ],
      'a renamed rule': [
        plan(change(RULE, 'a', ['delete'], SWEEP, null), create(RULE, 'b', SWEEP)),
        [A_JOB],
        ['move-deletes-action'],
      ],
      'a deleted job': [
        plan(
          change(RULE, 'a', ['delete'], SWEEP, null),
          change(SCHEDULE, 'a', ['delete'], scheduleValues('a', NIGHT), null),
        ),
        [],
      ],
      'a deleted start, whose stop stays': [
        plan(change(SCHEDULE, 'a', ['delete'], START, null), change(SCHEDULE, 'b', ['no-op'], STOP, STOP)),
        [STOPS_REPORTS],
        ['one-way-schedule'],
      ],
      'a new rule with only a pattern': [
        plan(create(RULE, 'a', ruleValues('watch', null, { event_pattern: '{}' }))),
        [],
      ],
    },
    ' plan.json',
  );
});

describe('Pulumi', () => {
  const secret = {
    '4dabf18193072939515e22adb298388d': '1b47061264138c4ac30d75fd1eb44270',
    ciphertext: 'v1:AAAA',
  };
  const entry = (type, inputs, arn) => ({
    ...{ urn: `urn:pulumi:dev::shop::${type}::${inputs.name}`, custom: true, id: inputs.name, type },
    ...{ inputs, outputs: { ...inputs, arn } },
  });
  const target = { arn: STOP.target[0].arn, roleArn: ROLE, input: STOP.target[0].input };
  const stop = (own = target) =>
    entry(
      'aws:scheduler/schedule:Schedule',
      { name: 'stop', scheduleExpression: NIGHT, target: own },
      STOP.arn,
    );
  const sweep = (inputs) =>
    entry('aws:cloudwatch/eventRule:EventRule', { name: 'sweep', ...inputs }, ruleValues('sweep').arn);
  const stack = (...resources) => ({ 'in.json': { version: 3, deployment: { manifest: {}, resources } } });
  const preview = (...resources) => ({
    'in.json': {
      steps: resources.map(({ urn, type, inputs }) => ({
        op: 'create',
        urn,
        newState: { urn, type, inputs },
      })),
    },
  });
  const TIMED = { name: 'stop', schedule: NIGHT, target: null, nextRun: '2027-01-06T19:00:00Z' };
  for (const [name, holding, hidden] of [
    ['stack', stack, secret],
    ['preview', preview, '[secret]'],
  ])
    describe(name, () => {
      testReading(
        {
          'both kinds': [
            holding(stop(), sweep({ scheduleExpression: MORNING, state: 'DISABLED' })),
            [STOPS_REPORTS, { kind: 'event-rule', disabled: true }],
          ],
          'a rule with only a pattern': [holding(sweep({ eventPattern: '{}' })), []],
          'a secret input': [holding(stop({ ...target, input: hidden })), [TIMED]],
          'a secret target': [holding(stop(hidden)), [TIMED]],
        },
        ' in.json',
      );
    });
});

describe('a recording', () => {
  const got = (Name, ScheduleExpression) => ({
    ...{ Arn: scheduleValues(Name).arn, Name, GroupName: 'default', ScheduleExpression, State: 'ENABLED' },
    ...{ ScheduleExpressionTimezone: 'UTC', Target: { Arn: LAMBDA, Input: PASSWORD } },
  });
  const described = { Arn: ruleValues('c').arn, Name: 'c', ScheduleExpression: MORNING, State: 'ENABLED' };
  const pattern = { Arn: ruleValues('d').arn, Name: 'd', EventPattern: '{}', State: 'ENABLED' };
  const beside = (recording) =>
    folderOf({
      ...state(schedule('a', NIGHT), schedule('b', NIGHT), rule('c', NIGHT)),
      'aws.rec': recording,
    });

  test.for([
    ['get-schedule', got('a', MORNING), ['a'], ['a']],
    ['get-schedule, joined by jq -s', [got('a', NIGHT), got('b', MORNING)], ['a', 'b'], ['b']],
    ['list-rules', { Rules: [described, pattern] }, ['c'], ['c']],
    ['describe-rule', described, ['c'], ['c']],
    ['both services, joined by jq -s', [got('a', NIGHT), described], ['a', 'c'], ['c']],
  ])('of %s speaks only for what it names', async ([, recording, compared, drifted]) => {
    const run = beside(recording);
    const { actions } = await run.json('list --live-from aws.rec');
    expect(Object.fromEntries(actions.map(({ name, status }) => [name, status]))).toEqual(
      Object.fromEntries(
        ['a', 'b', 'c'].map((name) => [name, compared.includes(name) ? 'live' : 'not-compared']),
      ),
    );
    const { findings } = await run.json('scan --live-from aws.rec');
    expect(findings.map(({ rule, address }) => `${rule} ${address.at(-1)}`)).toEqual(
      drifted.map((name) => `drifted-action ${name}`),
    );
  });

  test('of list-schedules is refused, as it has no expression', async () => {
    const { code, stderr } = await beside({ Schedules: [got('a')] })('scan --live-from aws.rec');
    expect([code, stderr]).toEqual([1, expect.stringContaining('only get-schedule prints')]);
  });
});

describe('against the fake AWS', () => {
  const managed = [schedule('on', MORNING, service(3)), rule('sweep', NIGHT), groupSchedule('up', 'web')];
  const others = [
    schedule('off', NIGHT, service(0)),
    schedule(
      'shrink',
      NIGHT,
      calling('autoscaling:setDesiredCapacity', { AutoScalingGroupName: 'web', DesiredCapacity: 1 }),
    ),
    schedule('stop', NIGHT, WITH_PASSWORD),
    rule('stray', MORNING),
  ];
  async function estate(inState = managed) {
    const aws = await fakeAws();
    aws.seedState(join(folderOf(state(...managed, ...others)).cwd, 'terraform.tfstate'));
    const asked = () =>
      aws.calls
        .map(({ operation }) => operation)
        .filter((name) => /^(Get|List)(Schedule|Rule)/.test(name))
        .sort();
    return { run: folderOf(state(...inState), aws.env()), asked };
  }

  test('a scan asks only for the schedules in state', async () => {
    const { run, asked } = await estate();
    expect((await run.json('scan')).states).toMatchObject([{ status: 'ok' }]);
    expect(asked()).toEqual(['GetSchedule', 'ListRules']);
  });

  test('what AWS lacks is missing', async () => {
    const { run } = await estate([schedule('gone', NIGHT), rule('gone', NIGHT)]);
    expect((await run.json('scan')).findings.map(({ rule }) => rule)).toEqual([
      'missing-action',
      'missing-action',
    ]);
  });

  test('list --all finds the rest, each on what it resizes', async () => {
    const result = await (await estate()).run.json('list --all');
    expect(
      result.actions
        .map(({ name, targetKind, target, source }) => [name, targetKind, target, source !== null])
        .sort(),
    ).toEqual([
      ['off', 'ecs-service', 'service/shop/api', false],
      ['on', 'ecs-service', 'service/shop/api', true],
      ['shrink', 'group', 'web', false],
      ['stop', 'database', 'reports', false],
      ['stray', 'job', null, false],
      ['sweep', 'job', null, true],
      ['up', 'group', 'web', true],
    ]);
    expect(JSON.stringify(result)).not.toContain(PASSWORD);
  });
});
