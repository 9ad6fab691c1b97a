import { TIMING_FIELDS } from '../../model/values.js';
import { hasComputedPart } from '../computed-parts.js';
import { attribute, derived, isSetTo, type Attribute, type KindSpec } from '../kind.js';
import { wrappedDialect } from '../wrapped-dialect.js';
import { effectOf, type CallEffect } from './calls.js';
import { windowRules } from './window.js';

const [startTime, endTime] = [attribute('instant', 'start_date'), attribute('instant', 'end_date')];

/** Only these few values ever leave the target's input, which may hold secrets. */
function fromCall(type: 'text' | 'size', part: keyof CallEffect): Attribute {
  const sources = [attribute('text', 'target.input'), attribute('text', 'target.arn')] as const;
  return derived(type, sources, (input, arn) => effectOf(arn, input)[part]);
}

/** An EventBridge Scheduler schedule. Most run a job, and some start, stop or resize something. */
export const schedulerSchedule: KindSpec<'scheduler-schedule'> = {
  terraform: 'aws_scheduler_schedule',
  pulumi: 'aws:scheduler/schedule:Schedule',
  identity: { group: attribute('or-default', 'group_name'), name: attribute('text', 'name') },
  fields: {
    schedule: attribute('text', 'schedule_expression'),
    timeZone: attribute('text', 'schedule_expression_timezone'),
    startTime,
    endTime,
    minSize: fromCall('size', 'minSize'),
    maxSize: fromCall('size', 'maxSize'),
    desiredCapacity: fromCall('size', 'desiredCapacity'),
    resizes: fromCall('text', 'resizes'),
    invokes: derived('text', [attribute('text', 'target.arn')], (arn) =>
      arn === null || hasComputedPart(arn) ? null : arn,
    ),
    disabled: isSetTo([attribute('text', 'state')], 'DISABLED'),
    deletesItself: isSetTo([attribute('text', 'action_after_completion')], 'DELETE'),
    offsetDates: derived(
      'text',
      [startTime, endTime],
      (...dates) => dates.filter((date) => /^\d[^$]*T[^$]*[+-]\d\d:\d\d$/.test(date ?? '')).join(' ') || null,
    ),
    unknownMember: null,
  },
  volatile: [],
  arnIn: ['arn'],

  dialect: wrappedDialect({
    service: 'EventBridge Scheduler',
    noun: 'Scheduler schedule',
    maxLength: 256,
    otherLengths: 'unknown',
    settlesClockChanges: true,
  }),
  parent: null,
  hasSecretSource: true,
  whyFixed: () =>
    "Its sizes are part of its target's input, which schedfix never changes. Edit the source by hand.",
  window: windowRules,
  utc: 'UTC',
  keepsOmitted: false,
  omittedSize: null,
  unsetSize: null,
  hasImport: true,

  step: 'put-action',
  editable: TIMING_FIELDS,
  apiNames: {
    schedule: 'ScheduleExpression',
    timeZone: 'ScheduleExpressionTimezone',
    startTime: 'StartDate',
    endTime: 'EndDate',
  },
  permissions: {
    read: ['scheduler:GetSchedule', 'scheduler:ListSchedules'],
    history: [],
    write: ['scheduler:UpdateSchedule'],
    delete: ['scheduler:CreateSchedule', 'scheduler:DeleteSchedule'],
  },
  statement: 'EventBridgeScheduler',
  passesRoleTo: 'scheduler.amazonaws.com',
  owner: ({ group }) => `schedule group ${group}`,
  connect: async (aws) => (await import('./api.js')).connect(aws),
  listings: async () => (await import('./listings.js')).LISTINGS,
};
