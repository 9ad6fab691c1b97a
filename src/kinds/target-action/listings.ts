import { z } from 'zod';
import type { Listings } from '../kind.js';
import { action, arn, listing, size, text } from '../recording.js';
import { fromAction, fromTarget } from './shapes.js';

const keys = {
  ServiceNamespace: z.string().lowercase(),
  ResourceId: z.string(),
  ScalableDimension: z.string(),
};
const capacities = { MinCapacity: size, MaxCapacity: size };

export const LISTINGS: Listings = {
  ScheduledActions: listing(
    z.object({
      ...action,
      ...keys,
      Schedule: z.string(),
      Timezone: text,
      ScalableTargetAction: z.object(capacities).optional(),
    }),
    (shape) => ({ arn: shape.ScheduledActionARN, item: fromAction(shape) }),
  ),
  ScalableTargets: listing(
    z.object({
      ...keys,
      ...capacities,
      ScalableTargetARN: arn.optional(),
      RoleARN: text,
      SuspendedState: z.object({ ScheduledScalingSuspended: z.boolean().optional() }).optional(),
    }),
    (shape) => ({
      arn: shape.ScalableTargetARN,
      account: shape.RoleARN?.split(':')[4],
      item: fromTarget(shape),
    }),
  ),
};
