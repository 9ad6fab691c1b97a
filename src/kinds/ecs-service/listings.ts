import { z } from 'zod';
import type { Listings } from '../kind.js';
import { arn, listing, size, text } from '../recording.js';
import { fromService } from './shapes.js';

export const LISTINGS: Listings = {
  services: listing(
    z.object({
      serviceName: z.string(),
      clusterArn: arn,
      schedulingStrategy: text,
      deploymentController: z.object({ type: text }).optional(),
      deploymentConfiguration: z.object({ minimumHealthyPercent: size, maximumPercent: size }).optional(),
    }),
    (shape) => ({
      arn: shape.clusterArn,
      item: fromService(shape.clusterArn.replace(/^.*?:cluster\//, ''), shape),
    }),
  ),
};
