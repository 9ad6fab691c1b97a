import type { Instant } from './clock.js';

// In every record, `null` means unset.

export interface Group {
  name: string;
  arn: string;
  minSize: number;
  maxSize: number;
  desiredCapacity: number;
  /** `null` for a group without a mixed instances policy. */
  onDemandBase: number | null;
  suspendedProcesses: string[];
  /** The other members of the API's shape, which are given back as they came. */
  extra: Record<string, unknown>;
}

interface Action {
  name: string;
  arn: string;
  /** A group schedule's recurrence, or a target action's expression. */
  schedule: string | null;
  timeZone: string | null;
  startTime: Instant | null;
  endTime: Instant | null;
  minSize: number | null;
  maxSize: number | null;
}

export interface GroupSchedule extends Action {
  group: string;
  desiredCapacity: number | null;
  /** Its start does not advance, until it is put again. */
  stuck: boolean;
}

export interface TargetKey {
  namespace: string;
  resourceId: string;
  dimension: string;
}

export interface Target extends TargetKey {
  arn: string;
  minSize: number;
  maxSize: number;
  /** Whether scheduled scaling is suspended. */
  suspended: boolean;
}

export interface TargetAction extends Action, TargetKey {
  createdAt: Instant;
}

export interface DeploymentConfiguration {
  minimumHealthyPercent?: number;
  maximumPercent?: number;
  [member: string]: unknown;
}

export interface Service {
  cluster: string;
  name: string;
  arn: string;
  status: string;
  strategy: string;
  controller: string;
  deploymentConfiguration: DeploymentConfiguration;
  /** The other members of the API's shape, which are given back as they came. */
  extra: Record<string, unknown>;
}

export interface Activity {
  id: string;
  /** The scheduled action that caused it. */
  action: string | null;
  at: Instant;
  status: string;
  statusMessage: string | null;
  description: string;
  cause: string;
}

export interface GroupActivity extends Activity {
  group: string;
}

export interface TargetActivity extends Activity, TargetKey {}

/** As in the API. Members that the fake does not know are given back as they came. */
export interface ScheduleTarget {
  Arn: string;
  RoleArn: string;
  Input?: string;
  RetryPolicy?: { MaximumEventAgeInSeconds?: number; MaximumRetryAttempts?: number };
  [member: string]: unknown;
}

/** A schedule of EventBridge Scheduler. */
export interface Schedule {
  group: string;
  name: string;
  arn: string;
  schedule: string;
  timeZone: string;
  startTime: Instant | null;
  endTime: Instant | null;
  state: string;
  description: string | null;
  kmsKeyArn: string | null;
  actionAfterCompletion: string;
  /** `null` where the flexible window is off. */
  windowMinutes: number | null;
  target: ScheduleTarget;
  createdAt: Instant;
  modifiedAt: Instant;
  /** Further members of GetSchedule's answer. */
  extra: Record<string, unknown>;
}

export interface ScheduleGroup {
  name: string;
  arn: string;
  createdAt: Instant;
}

/** An EventBridge rule. */
export interface Rule {
  bus: string;
  name: string;
  arn: string;
  schedule: string | null;
  pattern: string | null;
  state: string;
  description: string | null;
  roleArn: string | null;
  managedBy: string | null;
  tags: Record<string, string>;
}

export function targetKey({ namespace, resourceId, dimension }: TargetKey): TargetKey {
  return { namespace, resourceId, dimension };
}
