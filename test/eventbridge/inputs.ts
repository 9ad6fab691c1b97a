// Small inputs with EventBridge's schedules and rules, in each notation.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli } from '../support/cli.js';
import { scratch } from '../support/files.js';

/** A Wednesday. */
export const NOW = '2027-01-06T03:16:00Z';
export const NIGHT = 'cron(0 19 * * ? *)';
export const MORNING = 'cron(0 7 * * ? *)';
export const ROLE = 'arn:aws:iam::123456789012:role/clock';
export const LAMBDA = 'arn:aws:lambda:us-east-1:123456789012:function:report';
export const sdkArn = (call) => `arn:aws:scheduler:::aws-sdk:${call}`;

export const calling = (call, input) => ({
  target: [{ arn: sdkArn(call), role_arn: ROLE, input: JSON.stringify(input) }],
});
export const database = (verb) => calling(`rds:${verb}DBInstance`, { DbInstanceIdentifier: 'reports' });
export const service = (DesiredCount) =>
  calling('ecs:updateService', { Cluster: 'shop', Service: 'api', DesiredCount });

export const resource = (type, name, attributes) => ({
  mode: 'managed',
  type,
  name,
  provider: 'provider["registry.terraform.io/hashicorp/aws"]',
  instances: [{ attributes }],
});

export const scheduleValues = (name, expression, rest = {}) => ({
  arn: `arn:aws:scheduler:us-east-1:123456789012:schedule/${rest.group_name ?? 'default'}/${name}`,
  name,
  group_name: 'default',
  schedule_expression: expression,
  schedule_expression_timezone: 'UTC',
  state: 'ENABLED',
  flexible_time_window: [{ mode: 'OFF' }],
  target: [{ arn: LAMBDA, role_arn: ROLE, input: '' }],
  ...rest,
});
export const ruleValues = (name, expression, rest = { state: 'ENABLED' }) => ({
  arn: `arn:aws:events:us-east-1:123456789012:rule/${name}`,
  name,
  schedule_expression: expression,
  ...rest,
});
export const schedule = (name, ...rest) =>
  resource('aws_scheduler_schedule', name, scheduleValues(name, ...rest));
export const rule = (name, ...rest) => resource('aws_cloudwatch_event_rule', name, ruleValues(name, ...rest));

export const state = (...resources) => ({
  'terraform.tfstate': { version: 4, terraform_version: '1.15.5', serial: 1, lineage: 'a', resources },
});

/** Gives a function that runs a command, as of `NOW`, in a folder with these files. */
export function folderOf(files, env = {}) {
  const cwd = scratch();
  for (const [name, content] of Object.entries(files))
    writeFileSync(join(cwd, name), typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  const run = (line) => cli([...line.split(' '), '--now', NOW], { cwd, env });
  return Object.assign(run, { cwd, json: async (line) => (await run(`${line} --format json`)).json });
}
