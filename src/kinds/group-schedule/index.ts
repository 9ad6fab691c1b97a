import { ACTION_FIELDS } from '../../model/values.js';
import { attribute, type KindSpec } from '../kind.js';
import { dialect } from './dialect.js';
import { windowRules } from './window.js';

const name = attribute('text', 'scheduled_action_name');

/** A scheduled action of EC2 Auto Scaling. */
export const groupSchedule: KindSpec<'group-schedule'> = {
  terraform: 'aws_autoscaling_schedule',
  pulumi: 'aws:autoscaling/schedule:Schedule',
  identity: { group: attribute('text', 'autoscaling_group_name'), name },
  cloudControl: {
    terraform: 'awscc_autoscaling_scheduled_action',
    pulumi: 'aws-native:autoscaling:ScheduledAction',
    identity: { group: attribute('text', 'auto_scaling_group_name'), name },
  },
  fields: {
    schedule: attribute('text', 'recurrence'),
    timeZone: attribute('text', 'time_zone'),
    startTime: attribute('instant', 'start_time'),
    endTime: attribute('instant', 'end_time'),
    minSize: attribute('size', 'min_size'),
    maxSize: attribute('size', 'max_size'),
    desiredCapacity: attribute('size', 'desired_capacity'),
  },
  volatile: ['startTime'],
  arnIn: ['arn'],

  dialect,
  parent: {
    kind: 'group',
    of: ({ group }) => ({ kind: 'group', identity: { name: group } }),
    on: ({ kind, identity }, name) =>
      kind === 'group' ? { kind: 'group-schedule', identity: { group: identity.name, name } } : null,
  },
  whyFixed: (field) => `Its ${field} cannot be changed.`,
  window: windowRules,
  utc: 'Etc/UTC',
  keepsOmitted: true,
  omittedSize: 0,
  unsetSize: -1,
  hasImport: true,

  step: 'put-action',
  editable: ACTION_FIELDS,
  apiNames: {
    schedule: 'Recurrence',
    timeZone: 'TimeZone',
    startTime: 'StartTime',
    endTime: 'EndTime',
    minSize: 'MinSize',
    maxSize: 'MaxSize',
    desiredCapacity: 'DesiredCapacity',
  },
  permissions: {
    read: ['autoscaling:DescribeAutoScalingGroups', 'autoscaling:DescribeScheduledActions'],
    history: ['autoscaling:DescribeScalingActivities'],
    write: ['autoscaling:PutScheduledUpdateGroupAction'],
    delete: ['autoscaling:DeleteScheduledAction'],
  },
  owner: ({ group }) => group,
  connect: async (aws) => (await import('./api.js')).connect(aws),
  listings: async () => (await import('./listings.js')).LISTINGS,
};
