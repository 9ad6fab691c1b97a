// Schedules and rules for `estate`, each in state and in configuration.

const ROLE = 'arn:aws:iam::123456789012:role/scheduler';

/** A list of objects is a nested block, as in a state. */
function hcl(values, indent = '  ') {
  return Object.entries(values)
    .filter(([, value]) => value !== null)
    .map(([name, value]) =>
      Array.isArray(value) && typeof value[0] === 'object'
        ? `${indent}${name} {\n${hcl(value[0], `${indent}  `)}${indent}}\n`
        : `${indent}${name} = ${JSON.stringify(value)}\n`,
    )
    .join('');
}

function resource(type, arn, own, defaults, { written = {}, extra = '' }) {
  const attributes = { arn, id: own.name, region: 'us-east-1', ...defaults, ...own };
  const provider = 'provider["registry.terraform.io/hashicorp/aws"]';
  return {
    stored: {
      mode: 'managed',
      type,
      name: own.name,
      provider,
      instances: [{ schema_version: 0, attributes }],
    },
    block: `resource "${type}" "${own.name}" {\n${hcl({ ...own, ...written })}${extra}}\n`,
  };
}

/** The argument that makes a schedule call AWS's API. */
export function calling(call, input) {
  const arn = `arn:aws:scheduler:::aws-sdk:${call}`;
  return { target: [{ arn, role_arn: ROLE, input: JSON.stringify(input) }] };
}

/** A job, unless it is given a `target`. `written` holds arguments that are written otherwise than stored. */
export function scheduler(name, expression, { written = {}, extra = '', ...values } = {}) {
  const own = {
    name,
    schedule_expression: expression,
    flexible_time_window: [{ mode: 'OFF' }],
    target: [{ arn: 'arn:aws:lambda:us-east-1:123456789012:function:job', role_arn: ROLE }],
    ...values,
  };
  const defaults = {
    group_name: 'default',
    schedule_expression_timezone: 'UTC',
    start_date: '',
    end_date: '',
    state: 'ENABLED',
  };
  const arn = `arn:aws:scheduler:us-east-1:123456789012:schedule/${values.group_name ?? 'default'}/${name}`;
  return resource('aws_scheduler_schedule', arn, own, defaults, { written, extra });
}

export function rule(name, expression, values = {}) {
  const own = { name, schedule_expression: expression, ...values };
  const defaults = { event_bus_name: 'default', event_pattern: null, state: 'ENABLED', is_enabled: true };
  const arn = `arn:aws:events:us-east-1:123456789012:rule/${name}`;
  return resource('aws_cloudwatch_event_rule', arn, own, defaults, {});
}

/** The nightly stop and the morning's start of the database `reports`. */
export const DATABASE = [
  scheduler('stop', 'cron(0 20 * * ? *)', calling('rds:stopDBInstance', { DbInstanceIdentifier: 'reports' })),
  scheduler(
    'start',
    'cron(0 6 * * ? *)',
    calling('rds:startDBInstance', { DbInstanceIdentifier: 'reports' }),
  ),
];

/** Every setting that an update could reset. */
export const EVERY_SETTING = {
  group_name: 'lab',
  description: 'Nächte',
  end_date: '2040-01-01T00:00:00Z',
  action_after_completion: 'DELETE',
  kms_key_arn: 'arn:aws:kms:us-east-1:123456789012:key/1',
  flexible_time_window: [{ mode: 'FLEXIBLE', maximum_window_in_minutes: 15 }],
  target: [
    {
      arn: 'arn:aws:ecs:us-east-1:123456789012:cluster/shop',
      role_arn: ROLE,
      input: '{ "containerOverrides":  [] }',
      retry_policy: [{ maximum_event_age_in_seconds: 60, maximum_retry_attempts: 0 }],
      dead_letter_config: [{ arn: 'arn:aws:sqs:us-east-1:123456789012:dead' }],
      ecs_parameters: [
        {
          task_definition_arn: 'arn:aws:ecs:us-east-1:123456789012:task-definition/web:1',
          tags: { team: 'shop' },
          capacity_provider_strategy: [{ capacity_provider: 'FARGATE', weight: 1 }],
          network_configuration: [{ subnets: ['subnet-1'] }],
        },
      ],
    },
  ],
};
