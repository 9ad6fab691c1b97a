// Three Terraform roots. The group's pair spans day/ and night/, and the scalable target's pair is in api/.
import { groupSchedule, targetAction } from '../../support/states.js';

/** A Wednesday. No wait ends near a full hour, when a run would be due. */
export const START = '2031-01-08T12:25:00Z';
const API_END = '2040-01-01T00:00:00Z';

const [ON_GROUP, ON_TARGET] = ['aws_autoscaling_schedule', 'aws_appautoscaling_scheduled_action'];

const action = (name: string, type: string, root: string) => ({
  root,
  isOnGroup: type === ON_GROUP,
  address: `${type}.${name}`,
  stateFile: `${root}/terraform.tfstate`,
});

export const ACTIONS = {
  up: action('up', ON_GROUP, 'day'),
  down: action('down', ON_GROUP, 'night'),
  open: action('open', ON_TARGET, 'api'),
  close: action('close', ON_TARGET, 'api'),
};
export type Name = keyof typeof ACTIONS;
export const NAMES = Object.keys(ACTIONS) as Name[];
export const byName = <T>(make: (name: Name) => T) =>
  Object.fromEntries(NAMES.map((name) => [name, make(name)])) as Record<Name, T>;
export const UNITS: Record<'web' | 'api', Name[]> = { web: ['up', 'down'], api: ['open', 'close'] };

export const SOURCES: Record<string, string> = {
  'day/env.hcl': 'locals {\n  most = 8\n}\n',
  'day/terragrunt.hcl': 'inputs = { most = read_terragrunt_config("env.hcl").locals.most }\n',
  'day/main.tf': `variable "most" {}

locals {
  morning = "0 7 * * *"
}

resource "${ON_GROUP}" "up" {
  scheduled_action_name  = "up"
  autoscaling_group_name = "web"
  recurrence             = local.morning
  min_size               = 4
  max_size               = var.most
  desired_capacity       = 5
}

resource "aws_backup_plan" "daily" {
  name = "daily"

  rule {
    schedule = "cron(0 3 * * ? *)"
  }
}
`,
  'night/main.tf': `locals {
  evening = 19
}

resource "${ON_GROUP}" "down" {
  scheduled_action_name  = "down"
  autoscaling_group_name = "web"
  recurrence             = "0 \${local.evening} * * *"
  min_size               = 0
  max_size               = 0
  desired_capacity       = 0
}
`,
  'api/main.tf': `variable "opening" {}

locals {
  yaml = yamldecode(file("close.yaml"))
  json = jsondecode(file("close.json"))
}

${targetBlock('open', 'var.opening', '"UTC"', 4, 8)}
${targetBlock('close', 'local.yaml.cron', 'local.yaml.zone', 'local.json.min', 'local.json.max')}`,
  'api/close.yaml': 'cron: cron(0 19 * * ? *) # closing time\nzone: UTC\n',
  'api/close.json': '{ "min": 1, "max": 2 }\n',
  'api/terraform.tfvars': 'opening = "cron(0 7 * * ? *)"\n',
};

function targetBlock(
  name: Name,
  schedule: string,
  zone: string,
  min: number | string,
  max: number | string,
): string {
  return `resource "${ON_TARGET}" "${name}" {
  name               = "${name}"
  service_namespace  = "ecs"
  resource_id        = "service/shop/api"
  scalable_dimension = "ecs:service:DesiredCount"
  schedule           = ${schedule}
  timezone           = ${zone}
  end_time           = "${API_END}"

  scalable_target_action {
    min_capacity = ${min}
    max_capacity = ${max}
  }
}
`;
}

const onGroup = (
  name: Name,
  recurrence: string,
  start_time: string,
  [min_size, max_size, desired_capacity]: number[],
) =>
  groupSchedule(name, 'web', {
    recurrence,
    start_time,
    time_zone: null,
    end_time: null,
    min_size,
    max_size,
    desired_capacity,
  });

const onTarget = (name: Name, schedule: string, [min_capacity, max_capacity]: string[]) =>
  targetAction(name, 'service/shop/api', {
    service_namespace: 'ecs',
    scalable_dimension: 'ecs:service:DesiredCount',
    schedule,
    timezone: 'UTC',
    end_time: API_END,
    scalable_target_action: [{ min_capacity, max_capacity }],
  });

/** The group schedules have stored starts, which go stale within a day and so give `repair` work. */
export const STATES = {
  'day/terraform.tfstate': [onGroup('up', '0 7 * * *', '2031-01-09T07:00:00Z', [4, 8, 5])],
  'night/terraform.tfstate': [onGroup('down', '0 19 * * *', '2031-01-08T19:00:00Z', [0, 0, 0])],
  'api/terraform.tfstate': [
    onTarget('open', 'cron(0 7 * * ? *)', ['4', '8']),
    onTarget('close', 'cron(0 19 * * ? *)', ['1', '2']),
  ],
};

export const FILES = [...Object.keys(SOURCES), ...Object.keys(STATES)];

/** The sources and states of the roots that hold these actions. */
export const filesOf = (names: readonly Name[]) =>
  FILES.filter((file) => names.some((name) => file.startsWith(`${ACTIONS[name].root}/`)));

/** A daily expression in the action's own dialect. */
export const daily = (name: Name, hour: number) =>
  ACTIONS[name].isOnGroup ? `0 ${hour} * * *` : `cron(0 ${hour} * * ? *)`;
