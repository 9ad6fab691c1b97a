import { attribute, type KindSpec } from '../kind.js';

/** An EventBridge Scheduler schedule. It resizes nothing, but its start date goes stale in the same way. */
export const schedulerSchedule: KindSpec<'scheduler-schedule'> = {
  terraform: 'aws_scheduler_schedule',
  pulumi: 'aws:scheduler/schedule:Schedule',
  identity: { name: attribute('text', 'name') },
  fields: {
    schedule: attribute('text', 'schedule_expression'),
    startTime: attribute('instant', 'start_date'),
  },
  volatile: [],
  arnIn: ['arn'],
};
