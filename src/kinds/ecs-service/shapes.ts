import type { LiveMember } from '../live-data.js';

interface ServiceShape {
  serviceName?: string;
  schedulingStrategy?: string;
  deploymentController?: { type?: string };
  deploymentConfiguration?: { minimumHealthyPercent?: number; maximumPercent?: number };
}

/** The SDK and recordings of the AWS CLI share this shape. */
export function fromService(cluster: string, shape: ServiceShape): LiveMember<'ecs-service'> {
  return {
    kind: 'ecs-service',
    identity: { cluster, name: shape.serviceName ?? '' },
    values: {
      minimumPercent: shape.deploymentConfiguration?.minimumHealthyPercent ?? null,
      maximumPercent: shape.deploymentConfiguration?.maximumPercent ?? null,
      strategy: shape.schedulingStrategy ?? null,
      controller: shape.deploymentController?.type ?? null,
    },
  };
}
