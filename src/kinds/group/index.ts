import { attribute, type KindSpec } from '../kind.js';

/** An EC2 Auto Scaling group. */
export const group: KindSpec<'group'> = {
  terraform: 'aws_autoscaling_group',
  pulumi: 'aws:autoscaling/group:Group',
  identity: { name: attribute('text', 'name') },
  fields: {
    minSize: attribute('number', 'min_size'),
    maxSize: attribute('number', 'max_size'),
    desiredCapacity: attribute('number', 'desired_capacity'),
    onDemandBase: attribute(
      'number',
      'mixed_instances_policy.instances_distribution.on_demand_base_capacity',
    ),
    hasInitialHook: attribute('has-blocks', 'initial_lifecycle_hook', 'initialLifecycleHooks'),
    suspended: attribute('processes', 'suspended_processes'),
    halted: attribute('halted', 'suspended_processes'),
  },
  volatile: ['minSize', 'maxSize', 'desiredCapacity'],
  arnIn: ['arn'],
  noun: 'group',
  isJudgedAlone: true,
  label: ({ name }) => ({ name, dimension: null }),
};
