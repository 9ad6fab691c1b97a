// The API's shapes as the model's values. The SDK and recordings of the AWS CLI share them.
import type { ScalableTarget, ScheduledAction } from '@aws-sdk/client-application-auto-scaling';
import { toInstant } from '../../model/instant.js';
import type { Identity } from '../../model/resource.js';
import type { ApiShape } from '../kind.js';
import type { LiveMember, LiveParent } from '../live-data.js';
import { fromTimes } from '../scaling-service.js';

function fromKeys({
  ServiceNamespace = '',
  ResourceId = '',
  ScalableDimension = '',
}: ApiShape<ScalableTarget>): Identity<'scalable-target'> {
  return { namespace: ServiceNamespace, resourceId: ResourceId, dimension: ScalableDimension };
}

export function fromAction(shape: ApiShape<ScheduledAction>): LiveMember<'target-action'> {
  return {
    kind: 'target-action',
    identity: { ...fromKeys(shape), name: shape.ScheduledActionName ?? '' },
    arn: shape.ScheduledActionARN,
    incarnation: [shape.ScheduledActionARN, shape.CreationTime?.getTime()].join(),
    createdAt: shape.CreationTime && toInstant(shape.CreationTime),
    values: {
      schedule: shape.Schedule || null,
      timeZone: shape.Timezone || null,
      ...fromTimes(shape),
      minSize: shape.ScalableTargetAction?.MinCapacity ?? null,
      maxSize: shape.ScalableTargetAction?.MaxCapacity ?? null,
      desiredCapacity: null,
    },
  };
}

export function fromTarget(shape: ApiShape<ScalableTarget>): LiveParent {
  return {
    kind: 'scalable-target',
    identity: fromKeys(shape),
    values: {
      minSize: shape.MinCapacity ?? null,
      maxSize: shape.MaxCapacity ?? null,
      onDemandBase: null,
      suspended: shape.SuspendedState?.ScheduledScalingSuspended ?? false,
      ...(shape.CreationTime && { createdAt: toInstant(shape.CreationTime) }),
    },
  };
}
