import { attribute, type KindSpec } from '../kind.js';
import { scalableTarget } from '../scalable-target/index.js';
import { wrappedDialect } from '../wrapped-dialect.js';
import { windowRules } from './window.js';

/** A scheduled action of Application Auto Scaling. */
export const targetAction: KindSpec<'target-action'> = {
  terraform: 'aws_appautoscaling_scheduled_action',
  pulumi: 'aws:appautoscaling/scheduledAction:ScheduledAction',
  identity: { ...scalableTarget.identity, name: attribute('text', 'name') },
  fields: {
    schedule: attribute('text', 'schedule'),
    timeZone: attribute('text', 'timezone'),
    startTime: attribute('instant', 'start_time'),
    endTime: attribute('instant', 'end_time'),
    minSize: attribute('size', 'scalable_target_action.min_capacity'),
    maxSize: attribute('size', 'scalable_target_action.max_capacity'),
    desiredCapacity: null,
  },
  volatile: [],
  arnIn: ['arn'],

  dialect: wrappedDialect({
    service: 'Application Auto Scaling',
    noun: 'target action',
    maxLength: 1600,
    otherLengths: 'taken',
  }),
  parent: {
    kind: 'scalable-target',
    of: ({ namespace, resourceId, dimension }) => ({
      kind: 'scalable-target',
      identity: { namespace, resourceId, dimension },
    }),
    on: ({ kind, identity }, name) =>
      kind === 'scalable-target' ? { kind: 'target-action', identity: { name, ...identity } } : null,
  },
  whyFixed: () => 'It has no desired capacity. Select only the kind of action that has one.',
  window: windowRules,
  utc: 'UTC',
  keepsOmitted: false,
  omittedSize: null,
  unsetSize: '',
  hasImport: false,
  keepsWindowFrom: { terraform: '5.42.0', pulumi: '6.28.0' },

  step: 'put-action',
  editable: ['schedule', 'timeZone', 'startTime', 'endTime', 'minSize', 'maxSize'],
  apiNames: {
    schedule: 'Schedule',
    timeZone: 'Timezone',
    startTime: 'StartTime',
    endTime: 'EndTime',
    minSize: 'MinCapacity',
    maxSize: 'MaxCapacity',
  },
  permissions: {
    read: [
      'application-autoscaling:DescribeScalableTargets',
      'application-autoscaling:DescribeScheduledActions',
    ],
    history: ['application-autoscaling:DescribeScalingActivities'],
    write: ['application-autoscaling:PutScheduledAction'],
    delete: ['application-autoscaling:DeleteScheduledAction'],
  },
  owner: ({ resourceId }) => resourceId,
  connect: async (aws) => (await import('./api.js')).connect(aws),
  listings: async () => (await import('./listings.js')).LISTINGS,
};
