// The API's shapes as the model's values. The SDK and recordings of the AWS CLI share them.
import type { AutoScalingGroup, ScheduledUpdateGroupAction } from '@aws-sdk/client-auto-scaling';
import { toInstant } from '../../model/instant.js';
import { haltedIn } from '../../model/values.js';
import type { ApiShape } from '../kind.js';
import type { LiveMember, LiveParent } from '../live-data.js';
import { fromTimes } from '../scaling-service.js';

export function fromSchedule(shape: ScheduledUpdateGroupAction): LiveMember<'group-schedule'> {
  return {
    kind: 'group-schedule',
    identity: { group: shape.AutoScalingGroupName ?? '', name: shape.ScheduledActionName ?? '' },
    arn: shape.ScheduledActionARN,
    incarnation: shape.ScheduledActionARN,
    values: {
      schedule: shape.Recurrence || null,
      timeZone: shape.TimeZone || null,
      ...fromTimes(shape),
      minSize: shape.MinSize ?? null,
      maxSize: shape.MaxSize ?? null,
      desiredCapacity: shape.DesiredCapacity ?? null,
    },
  };
}

export function fromGroup(shape: ApiShape<AutoScalingGroup>): LiveParent {
  const processes = shape.SuspendedProcesses?.map(({ ProcessName }) => ProcessName) ?? [];
  return {
    kind: 'group',
    identity: { name: shape.AutoScalingGroupName ?? '' },
    values: {
      minSize: shape.MinSize ?? null,
      maxSize: shape.MaxSize ?? null,
      desiredCapacity: shape.DesiredCapacity ?? null,
      onDemandBase: shape.MixedInstancesPolicy?.InstancesDistribution?.OnDemandBaseCapacity ?? null,
      suspended: processes.includes('ScheduledActions'),
      halted: haltedIn(processes),
      ...(shape.CreatedTime && { createdAt: toInstant(shape.CreatedTime) }),
    },
  };
}
