import { indexFleet } from '../../src/rules/fleet.js';
import { ruleForFailure } from '../../src/rules/run-failure.js';
import { buildTimeline } from '../../src/timeline/build.js';
import type { Timeline } from '../../src/timeline/types.js';
import type { Finding } from '../../src/model/finding.js';
import type { ActionKind } from '../../src/model/resource.js';
import type { Subject } from '../../src/model/subject.js';
import type { ActionValues } from '../../src/model/values.js';

/** A Monday. */
export const NOW = '2027-01-04T00:00:00Z';

const UNSET = {
  timeZone: null,
  startTime: null,
  endTime: null,
  minSize: 2,
  maxSize: 8,
  desiredCapacity: null,
};

interface Sketch {
  readonly name?: string;
  readonly parentName?: string;
  readonly stored?: Partial<ActionValues>;
  /** How AWS differs from state. */
  readonly live?: Partial<ActionValues> | 'missing' | 'unknown';
  readonly declared?: Subject<ActionKind>['declared'];
  readonly suspended?: boolean;
}

function common(
  { name = 'morning', stored, live = {}, declared = {}, suspended = false }: Sketch,
  schedule: string,
) {
  const values = { ...UNSET, schedule, ...stored };
  return {
    tool: 'terraform',
    source: 'prod.tfstate',
    address: `action.${name}`,
    place: { partition: 'aws', account: '123456789012', region: 'us-east-1' },
    stored: values,
    declared,
    live: typeof live === 'string' ? { status: live } : { status: 'found', values: { ...values, ...live } },
    parent: { status: 'found', values: { minSize: 1, maxSize: 4, onDemandBase: null, suspended } },
    readAt: NOW,
  } as const;
}

/** A healthy schedule at 08:00 every day, but for what the sketch says. */
export function groupSchedule(sketch: Sketch = {}): Subject {
  const { name = 'morning', parentName = 'web' } = sketch;
  return { ...common(sketch, '0 8 * * *'), kind: 'group-schedule', identity: { group: parentName, name } };
}

export function targetAction(sketch: Sketch = {}): Subject {
  const { name = 'morning', parentName = 'service/shop/web' } = sketch;
  const identity = { namespace: 'ecs', resourceId: parentName, dimension: 'ecs:service:DesiredCount', name };
  return { ...common(sketch, 'cron(0 8 * * ? *)'), kind: 'target-action', identity };
}

export function timelineOf(
  subjects: readonly Subject[],
  { now = NOW, days = 7, zone = 'UTC' } = {},
): Timeline {
  const request = { now, days, zone, lists: () => true, ruleFor: ruleForFailure };
  return buildTimeline(indexFleet(subjects, now).forecasts(), request);
}

export function finding(overrides: Partial<Finding> = {}): Finding {
  const end = '2027-01-06T00:00:00Z';
  return {
    rule: 'lost-end-time',
    severity: 'error',
    source: 'prod.tfstate',
    address: 'action.morning',
    kind: 'target-action',
    account: '123456789012',
    region: 'us-east-1',
    field: 'endTime',
    stored: end,
    live: null,
    compared: true,
    message: 'AWS has lost the end time.',
    consequence: 'It will never stop.',
    repairs: [
      { target: 'aws', summary: 'Put the end back.', changes: [{ field: 'endTime', from: null, to: end }] },
    ],
    command: 'schedfix repair prod.tfstate',
    fingerprint: 'f00d',
    ...overrides,
  };
}
