import type { Service } from '@aws-sdk/client-ecs';
import type { ApiShape } from '../kind.js';
import type { LiveMember } from '../live-data.js';

/** The SDK and recordings of the AWS CLI share this shape. */
export function fromService(cluster: string, shape: ApiShape<Service>): LiveMember<'ecs-service'> {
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
