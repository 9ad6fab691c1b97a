import { z } from 'zod';
import type { Listings } from '../kind.js';
import { arn, text } from '../recording.js';
import { fromRule } from './shapes.js';

const rules = z
  .array(z.object({ Arn: arn, Name: z.string(), ScheduleExpression: text, State: text, EventPattern: text }))
  .transform((all) => all.flatMap(fromRule).map((item) => ({ arn: item.arn, item })));

export const LISTINGS: Listings = { Rules: rules, events: rules };
