import type { GetScheduleOutput } from '@aws-sdk/client-scheduler';
import { toInstant } from '../../model/instant.js';
import type { ApiShape } from '../kind.js';
import type { LiveMember } from '../live-data.js';
import { fromTimes } from '../scaling-service.js';
import { effectOf } from './calls.js';

/** The SDK and recordings of the AWS CLI share this shape. */
export function fromSchedule(
  shape: ApiShape<GetScheduleOutput>,
  unknownMember: string | null = null,
): LiveMember<'scheduler-schedule'> {
  const {
    resizes,
    minSize = null,
    maxSize = null,
    desiredCapacity = null,
  } = effectOf(shape.Target?.Arn, shape.Target?.Input);
  return {
    kind: 'scheduler-schedule',
    identity: { group: shape.GroupName ?? 'default', name: shape.Name ?? '' },
    arn: shape.Arn,
    createdAt: shape.CreationDate && toInstant(shape.CreationDate),
    values: {
      schedule: shape.ScheduleExpression || null,
      timeZone: shape.ScheduleExpressionTimezone || null,
      ...fromTimes({ StartTime: shape.StartDate, EndTime: shape.EndDate }),
      ...{ minSize, maxSize, desiredCapacity, resizes },
      invokes: shape.Target?.Arn ?? null,
      disabled: shape.State === 'DISABLED',
      deletesItself: shape.ActionAfterCompletion === 'DELETE',
      offsetDates: null,
      unknownMember,
    },
  };
}
