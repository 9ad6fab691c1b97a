// AWS's API shapes as the model's values. The SDK and recordings of the AWS CLI share them.
import { toInstant } from '../model/instant.js';
import type { ActionName } from '../model/keys.js';
import type { ParentValues } from '../model/subject.js';
import type { ActionValues, Instant, ServiceValues } from '../model/values.js';

export type LiveAction = ActionName & { readonly values: ActionValues };
export type LiveParent = ActionName & { readonly values: ParentValues };

interface Window {
  StartTime?: Date;
  EndTime?: Date;
}

export interface GroupScheduleShape extends Window {
  AutoScalingGroupName?: string;
  ScheduledActionName?: string;
  Recurrence?: string;
  TimeZone?: string;
  MinSize?: number;
  MaxSize?: number;
  DesiredCapacity?: number;
}

interface TargetKeys {
  ServiceNamespace?: string;
  ResourceId?: string;
  ScalableDimension?: string;
}

export interface TargetActionShape extends Window, TargetKeys {
  ScheduledActionName?: string;
  Schedule?: string;
  Timezone?: string;
  ScalableTargetAction?: { MinCapacity?: number; MaxCapacity?: number };
}

function text(value: string | undefined): string | null {
  return value === undefined || value === '' ? null : value;
}

function windowOf({ StartTime, EndTime }: Window): Pick<ActionValues, 'startTime' | 'endTime'> {
  return { startTime: StartTime ? toInstant(StartTime) : null, endTime: EndTime ? toInstant(EndTime) : null };
}

export function toDate(instant: Instant | null): Date | undefined {
  return instant === null ? undefined : new Date(instant);
}

function targetName(shape: TargetKeys, name = ''): ActionName {
  const {
    ServiceNamespace: namespace = '',
    ResourceId: resourceId = '',
    ScalableDimension: dimension = '',
  } = shape;
  return { kind: 'target-action', identity: { namespace, resourceId, dimension, name } };
}

export function fromGroupSchedule(shape: GroupScheduleShape): LiveAction {
  return {
    kind: 'group-schedule',
    identity: { group: shape.AutoScalingGroupName ?? '', name: shape.ScheduledActionName ?? '' },
    values: {
      schedule: text(shape.Recurrence),
      timeZone: text(shape.TimeZone),
      ...windowOf(shape),
      minSize: shape.MinSize ?? null,
      maxSize: shape.MaxSize ?? null,
      desiredCapacity: shape.DesiredCapacity ?? null,
    },
  };
}

export function fromTargetAction(shape: TargetActionShape): LiveAction {
  return {
    ...targetName(shape, shape.ScheduledActionName),
    values: {
      schedule: text(shape.Schedule),
      timeZone: text(shape.Timezone),
      ...windowOf(shape),
      minSize: shape.ScalableTargetAction?.MinCapacity ?? null,
      maxSize: shape.ScalableTargetAction?.MaxCapacity ?? null,
      desiredCapacity: null,
    },
  };
}

export function fromGroup(shape: {
  AutoScalingGroupName?: string;
  MinSize?: number;
  MaxSize?: number;
  MixedInstancesPolicy?: { InstancesDistribution?: { OnDemandBaseCapacity?: number } };
  SuspendedProcesses?: { ProcessName?: string }[];
}): LiveParent {
  return {
    kind: 'group-schedule',
    identity: { group: shape.AutoScalingGroupName ?? '', name: '' },
    values: {
      minSize: shape.MinSize ?? null,
      maxSize: shape.MaxSize ?? null,
      onDemandBase: shape.MixedInstancesPolicy?.InstancesDistribution?.OnDemandBaseCapacity ?? null,
      suspended:
        shape.SuspendedProcesses?.some(({ ProcessName }) => ProcessName === 'ScheduledActions') ?? false,
    },
  };
}

export function fromTarget(
  shape: TargetKeys & {
    MinCapacity?: number;
    MaxCapacity?: number;
    SuspendedState?: { ScheduledScalingSuspended?: boolean };
  },
): LiveParent {
  return {
    ...targetName(shape),
    values: {
      minSize: shape.MinCapacity ?? null,
      maxSize: shape.MaxCapacity ?? null,
      onDemandBase: null,
      suspended: shape.SuspendedState?.ScheduledScalingSuspended ?? false,
    },
  };
}

export function fromService(shape: {
  schedulingStrategy?: string;
  deploymentController?: { type?: string };
  deploymentConfiguration?: { minimumHealthyPercent?: number; maximumPercent?: number };
}): ServiceValues {
  return {
    minimumPercent: shape.deploymentConfiguration?.minimumHealthyPercent ?? null,
    maximumPercent: shape.deploymentConfiguration?.maximumPercent ?? null,
    strategy: shape.schedulingStrategy ?? null,
    controller: shape.deploymentController?.type ?? null,
  };
}
