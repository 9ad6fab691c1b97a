import { NO_VALUES } from '../../model/values.js';
import { attribute, derived, isSetTo, type KindSpec } from '../kind.js';
import { windowRules } from '../target-action/window.js';
import { wrappedDialect } from '../wrapped-dialect.js';

/** An EventBridge rule with a schedule. What it does is up to its targets, so it always counts as a job. */
export const eventRule: KindSpec<'event-rule'> = {
  terraform: 'aws_cloudwatch_event_rule',
  pulumi: 'aws:cloudwatch/eventRule:EventRule',
  // Only the default bus takes a schedule.
  identity: { name: attribute('text', 'name') },
  fields: {
    ...NO_VALUES,
    schedule: attribute('text', 'schedule_expression'),
    // Older providers have only `is_enabled`.
    disabled: isSetTo([attribute('text', 'state'), attribute('boolean', 'is_enabled')], 'DISABLED', 'false'),
    hasPattern: derived('boolean', [attribute('text', 'event_pattern')], (pattern) =>
      pattern === null ? null : true,
    ),
  },
  onlyWith: 'schedule',
  volatile: [],
  arnIn: ['arn'],

  dialect: wrappedDialect({
    service: 'EventBridge',
    noun: 'rule',
    maxLength: 256,
    otherLengths: 'invalid',
    lacksOneOffs: true,
    heedsPlurals: true,
  }),
  parent: null,
  isSourceOnly: true,
  staysDisabled: true,
  whyFixed: (field) =>
    field === 'timeZone'
      ? 'A rule has no zone, and always runs in UTC. An EventBridge Scheduler schedule has one: replace the rule with that.'
      : 'A rule has only an expression: no start, end or size. An EventBridge Scheduler schedule has a start and an end.',
  window: windowRules,
  utc: 'UTC',
  keepsOmitted: false,
  omittedSize: null,
  unsetSize: null,
  hasImport: true,

  step: 'put-action',
  editable: ['schedule'],
  apiNames: { schedule: 'ScheduleExpression' },
  permissions: { read: ['events:ListRules'], history: [], write: [], delete: [] },
  statement: 'EventBridgeRules',
  owner: () => 'the default bus',
  connect: async (aws) => (await import('./api.js')).connect(aws),
  listings: async () => (await import('./listings.js')).LISTINGS,
};
