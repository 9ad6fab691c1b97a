import { z } from 'zod';
import type { Listings } from '../kind.js';
import { arn, listing, time } from '../recording.js';
import { fromSchedule } from './shapes.js';

const text = z
  .string()
  .nullish()
  .transform((given) => given ?? undefined);

const schedules = listing(
  z.object({
    Arn: arn,
    Name: z.string(),
    GroupName: text,
    ScheduleExpression: z.string('Expected an expression, which only get-schedule prints'),
    ScheduleExpressionTimezone: text,
    StartDate: time.optional(),
    EndDate: time.optional(),
    State: text,
    ActionAfterCompletion: text,
    Target: z.object({ Arn: text, Input: text }).optional(),
  }),
  (shape) => ({ arn: shape.Arn, item: fromSchedule(shape) }),
);

export const LISTINGS: Listings = { scheduler: schedules, Schedules: schedules };
