import { attribute, type KindSpec } from '../kind.js';
import { resizedText } from '../resized.js';

/** An EKS managed node group. EKS makes a group for it, and takes its sizes back from that group. */
export const nodeGroup: KindSpec<'node-group'> = {
  terraform: 'aws_eks_node_group',
  pulumi: 'aws:eks/nodeGroup:NodeGroup',
  identity: { cluster: attribute('text', 'cluster_name'), name: attribute('text', 'node_group_name') },
  fields: {
    minSize: attribute('number', 'scaling_config.min_size'),
    maxSize: attribute('number', 'scaling_config.max_size'),
    desiredCapacity: attribute('number', 'scaling_config.desired_size'),
    group: attribute('text', 'resources.autoscaling_groups.name', 'resources.0.autoscalingGroups.0.name'),
  },
  volatile: ['minSize', 'maxSize', 'desiredCapacity', 'group'],
  arnIn: ['arn'],
  noun: 'node group',
  resizedAs: ({ cluster, name }) => resizedText('node-group', [`${cluster}/${name}`]),
  scaledThrough: (_, stored) => (stored?.group ? { kind: 'group', identity: { name: stored.group } } : null),
};
