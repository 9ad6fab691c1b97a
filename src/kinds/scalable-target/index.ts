import { attribute, type KindSpec } from '../kind.js';

/** What Application Auto Scaling resizes, such as an ECS service's task count. */
export const scalableTarget: KindSpec<'scalable-target'> = {
  terraform: 'aws_appautoscaling_target',
  pulumi: 'aws:appautoscaling/target:Target',
  identity: {
    namespace: attribute('text', 'service_namespace'),
    resourceId: attribute('text', 'resource_id'),
    dimension: attribute('text', 'scalable_dimension'),
  },
  fields: {
    minSize: attribute('number', 'min_capacity'),
    maxSize: attribute('number', 'max_capacity'),
    onDemandBase: null,
    suspended: attribute('boolean', 'suspended_state.scheduled_scaling_suspended'),
  },
  volatile: ['minSize', 'maxSize'],
  arnIn: ['arn'],
  noun: 'scalable target',
  label: ({ resourceId, dimension }) => ({ name: resourceId, dimension }),
};
