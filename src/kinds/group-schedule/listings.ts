import { z } from 'zod';
import type { Listings } from '../kind.js';
import { action, arn, listing, size, text } from '../recording.js';
import { fromGroup, fromSchedule } from './shapes.js';

const group = { AutoScalingGroupName: z.string(), MinSize: size, MaxSize: size, DesiredCapacity: size };

export const LISTINGS: Listings = {
  ScheduledUpdateGroupActions: listing(
    z.object({ ...action, ...group, Recurrence: text, TimeZone: text }),
    (shape) => ({ arn: shape.ScheduledActionARN, item: fromSchedule(shape) }),
  ),
  AutoScalingGroups: listing(
    z.object({
      ...group,
      AutoScalingGroupARN: arn,
      MixedInstancesPolicy: z
        .object({ InstancesDistribution: z.object({ OnDemandBaseCapacity: size }).optional() })
        .optional(),
      SuspendedProcesses: z.array(z.object({ ProcessName: text })).optional(),
    }),
    (shape) => ({ arn: shape.AutoScalingGroupARN, item: fromGroup(shape) }),
  ),
};
