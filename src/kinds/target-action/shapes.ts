// The API's shapes as the model's values. The SDK and recordings of the AWS CLI share them.
import type { Identity } from '../../model/resource.js';
import type { LiveMember, LiveParent } from '../live-data.js';
import { fromTimes } from '../scaling-service.js';

type Keys = Partial<Record<'ServiceNamespace' | 'ResourceId' | 'ScalableDimension', string>>;
type Capacities = Partial<Record<'MinCapacity' | 'MaxCapacity', number>>;

interface ActionShape extends Keys {
  ScheduledActionName?: string;
  Schedule?: string;
  Timezone?: string;
  StartTime?: Date;
  EndTime?: Date;
  ScalableTargetAction?: Capacities;
}

interface TargetShape extends Keys, Capacities {
  SuspendedState?: { ScheduledScalingSuspended?: boolean };
}

function fromKeys({
  ServiceNamespace = '',
  ResourceId = '',
  ScalableDimension = '',
}: Keys): Identity<'scalable-target'> {
  return { namespace: ServiceNamespace, resourceId: ResourceId, dimension: ScalableDimension };
}

export function fromAction(shape: ActionShape): LiveMember<'target-action'> {
  return {
    kind: 'target-action',
    identity: { ...fromKeys(shape), name: shape.ScheduledActionName ?? '' },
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

export function fromTarget(shape: TargetShape): LiveParent {
  return {
    kind: 'scalable-target',
    identity: fromKeys(shape),
    values: {
      minSize: shape.MinCapacity ?? null,
      maxSize: shape.MaxCapacity ?? null,
      onDemandBase: null,
      suspended: shape.SuspendedState?.ScheduledScalingSuspended ?? false,
    },
  };
}
