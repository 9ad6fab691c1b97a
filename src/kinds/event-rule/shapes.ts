import type { Rule } from '@aws-sdk/client-eventbridge';
import { NO_VALUES } from '../../model/values.js';
import type { ApiShape } from '../kind.js';
import type { LiveMember } from '../live-data.js';

/** The SDK and recordings of the AWS CLI share this shape. A rule with no schedule gives nothing. */
export function fromRule({
  Name = '',
  Arn,
  ScheduleExpression,
  State,
  EventPattern,
}: ApiShape<Rule>): LiveMember<'event-rule'>[] {
  if (!ScheduleExpression) return [];
  const values = {
    ...NO_VALUES,
    schedule: ScheduleExpression,
    disabled: State === 'DISABLED',
    hasPattern: Boolean(EventPattern),
  };
  return [{ kind: 'event-rule', identity: { name: Name }, arn: Arn, values }];
}
