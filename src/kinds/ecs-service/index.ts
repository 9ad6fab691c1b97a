import { attribute, type KindSpec } from '../kind.js';

export const ecsService: KindSpec<'ecs-service'> = {
  terraform: 'aws_ecs_service',
  pulumi: 'aws:ecs/service:Service',
  identity: { cluster: attribute('cluster', 'cluster'), name: attribute('text', 'name') },
  fields: {
    minimumPercent: attribute('number', 'deployment_minimum_healthy_percent'),
    maximumPercent: attribute('number', 'deployment_maximum_percent'),
    strategy: attribute('text', 'scheduling_strategy'),
    controller: attribute('text', 'deployment_controller.type'),
    desiredCapacity: attribute('number', 'desired_count'),
  },
  volatile: ['desiredCapacity'],
  noun: 'service',
  // Before provider 6, a service has its ARN for an id, and no `arn`.
  arnIn: ['arn', 'id'],
  scaledThrough: ({ cluster, name }) => ({
    kind: 'scalable-target',
    identity: {
      namespace: 'ecs',
      resourceId: `service/${cluster}/${name}`,
      dimension: 'ecs:service:DesiredCount',
    },
  }),

  step: 'update-service',
  editable: ['minimumPercent', 'maximumPercent'],
  apiNames: {
    minimumPercent: 'minimumHealthyPercent',
    strategy: 'schedulingStrategy',
    controller: 'deploymentController',
  },
  permissions: { read: ['ecs:DescribeServices'], history: [], write: ['ecs:UpdateService'], delete: [] },
  owner: ({ cluster }) => cluster,
  connect: async (aws) => (await import('./api.js')).connect(aws),
  listings: async () => (await import('./listings.js')).LISTINGS,
};
