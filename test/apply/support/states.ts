// Small states whose times follow the clock, since a run that writes refuses --now.
import { toInstant } from '../../../src/model/instant.js';

const HOUR = 3_600_000;
const ARN = 'arn:aws:autoscaling:us-east-1:123456789012';

/** The next run of `CRON`: half a day off, so that no test meets it. */
export const NEXT_RUN = toInstant((Math.floor(Date.now() / HOUR) + 12) * HOUR);
export const CRON = `0 ${new Date(NEXT_RUN).getUTCHours()} * * *`;
export const daysOn = (days: number) => toInstant(Date.parse(NEXT_RUN) + days * 24 * HOUR);
export const STALE = daysOn(-10);
export const START = daysOn(30);
export const END = daysOn(60);
export const SECRET = 'hunter2-do-not-print';

function resource(type: string, name: string, attributes: object) {
  const provider = 'provider["registry.terraform.io/hashicorp/aws"]';
  return { mode: 'managed', type, name, provider, instances: [{ schema_version: 0, attributes }] };
}

export function targetAction(name = 'promo', attributes = {}) {
  return resource('aws_appautoscaling_scheduled_action', name, {
    arn: `${ARN}:scheduledAction:1:resource/ecs/service/shop/web:scheduledActionName/${name}`,
    end_time: END,
    name,
    resource_id: 'service/shop/web',
    scalable_dimension: 'ecs:service:DesiredCount',
    scalable_target_action: [{ max_capacity: '9', min_capacity: '1' }],
    schedule: 'cron(45 07 * * ? *)',
    service_namespace: 'ecs',
    start_time: START,
    timezone: 'Asia/Jakarta',
    ...attributes,
  });
}

export function groupSchedule(name = 'nightly', attributes = {}) {
  return resource('aws_autoscaling_schedule', name, {
    arn: `${ARN}:scheduledUpdateGroupAction:1:autoScalingGroupName/web:scheduledActionName/${name}`,
    autoscaling_group_name: 'web',
    desired_capacity: 3,
    end_time: null,
    max_size: 27,
    min_size: 1,
    recurrence: CRON,
    scheduled_action_name: name,
    start_time: STALE,
    time_zone: '',
    ...attributes,
  });
}

export function ecsService(name = 'api') {
  return resource('aws_ecs_service', name, {
    id: `arn:aws:ecs:us-east-1:123456789012:service/shop/${name}`,
    cluster: 'arn:aws:ecs:us-east-1:123456789012:cluster/shop',
    deployment_controller: [{ type: 'ECS' }],
    deployment_maximum_percent: 150,
    deployment_minimum_healthy_percent: 0,
    name,
    scheduling_strategy: 'REPLICA',
  });
}

/** Each schedule has a secret for a neighbour, and the state has bytes that no JSON round trip keeps. */
export function terraformState(resources: object[] = [targetAction(), groupSchedule()], lineage = 'shop') {
  const state = {
    version: 4,
    terraform_version: '1.15.5',
    serial: 7,
    lineage,
    outputs: { note: { value: 'untouched', type: 'string' } },
    resources: [...resources, resource('aws_db_instance', 'db', { password: SECRET, quota: 'ODD' })],
  };
  return `${JSON.stringify(state, null, 2).replace('"ODD"', '[12345678901234567890, 1.50, "\\u003c"]')}\n`;
}

/** What `terraformState()` holds, as a Pulumi deployment. */
function deployment() {
  const custom = (type: string, name: string, inputs: object, outputs: object) => ({
    urn: `urn:pulumi:dev::shop::${type}::${name}`,
    custom: true,
    id: name,
    type,
    inputs,
    outputs: { ...inputs, ...outputs },
  });
  const promo = {
    endTime: END,
    name: 'promo',
    resourceId: 'service/shop/web',
    scalableDimension: 'ecs:service:DesiredCount',
    scalableTargetAction: { maxCapacity: 9, minCapacity: 1 },
    schedule: 'cron(45 07 * * ? *)',
    serviceNamespace: 'ecs',
    startTime: START,
    timezone: 'Asia/Jakarta',
  };
  const nightly = {
    autoscalingGroupName: 'web',
    desiredCapacity: 3,
    maxSize: 27,
    minSize: 1,
    recurrence: CRON,
    scheduledActionName: 'nightly',
  };
  const arnOf = ({ instances }) => instances[0].attributes.arn;
  return {
    manifest: { time: STALE, magic: '', version: '3.125.0' },
    resources: [
      custom('aws:appautoscaling/scheduledAction:ScheduledAction', 'promo', promo, {
        arn: arnOf(targetAction()),
      }),
      custom('aws:autoscaling/schedule:Schedule', 'nightly', nightly, {
        arn: arnOf(groupSchedule()),
        startTime: STALE,
      }),
      custom('aws:rds/instance:Instance', 'db', {}, { note: 'untouched', password: SECRET }),
    ],
  };
}

export function pulumiCheckpoint() {
  const checkpoint = { stack: 'organization/shop/dev', latest: deployment() };
  return `${JSON.stringify({ version: 3, checkpoint }, null, 4)}\n`;
}

export function pulumiExport() {
  return `${JSON.stringify({ version: 3, deployment: deployment() }, null, 4)}\n`;
}

/** A Terraform state's text `times` writes later. */
export function withSerial(text: string, times: number) {
  return text.replace('"serial": 7', `"serial": ${7 + times}`);
}

/** A state's text once its stale start is cleared. */
export function repaired(text: string) {
  return withSerial(text, 1)
    .replace(`"start_time": "${STALE}"`, '"start_time": null')
    .replace(new RegExp(`,\\s*"startTime": "${STALE}"`), '');
}

/** Two blocks that each omit two sizes, with what an editor must keep around them. */
export const CONFIGURATION = `# Größen\r
resource "aws_autoscaling_schedule" "up" {\r
  scheduled_action_name  = "up"\r
  autoscaling_group_name = "web"\r
  recurrence             = "0 6 * * *"\r
  min_size               = 15 # for the rush\r
}\r
\r
resource "aws_autoscaling_schedule" "down" {\r
  scheduled_action_name  = "down"\r
  autoscaling_group_name = "web"\r
  recurrence             = "0 20 * * *"\r
  min_size               = 2\r
}\r
`;
