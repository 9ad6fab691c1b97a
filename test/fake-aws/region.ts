import { randomUUID } from 'node:crypto';
import { instant, optionalInstant, type Clock } from './clock.js';
import { nextRecurrence } from './cron.js';
import { partitionOf } from './identity.js';
import type { Behaviour } from './options.js';
import { passTime } from './pass-time.js';
import {
  targetKey,
  type Group,
  type GroupActivity,
  type GroupSchedule,
  type Rule,
  type Schedule,
  type ScheduleGroup,
  type Service,
  type Target,
  type TargetAction,
  type TargetActivity,
  type TargetKey,
} from './records.js';
import { Table } from './table.js';

const TARGET_KEY = ['namespace', 'resourceId', 'dimension'] as const;
const UNSET = { schedule: null, timeZone: null, minSize: null, maxSize: null };

/** Most tests scale an ECS service, so a seed need only name its resource. */
function ecsByDefault(seed: Pick<TargetKey, 'resourceId'> & Partial<TargetKey>): TargetKey {
  return targetKey({ namespace: 'ecs', dimension: 'ecs:service:DesiredCount', ...seed });
}

/** Everything that one account holds in one region. */
export class Region {
  /** The groups that a Put is working on. */
  readonly busyGroups = new Set<string>();
  /** What Scheduler answered to each write's `ClientToken`. */
  readonly clientTokens = new Map<string, unknown>();
  #settledAt: string;
  #settledStuck = false;
  #state: 'settled' | 'settling' | 'changed' = 'settled';
  readonly #beforeRead = (): void => this.settle();

  constructor(
    readonly account: string,
    readonly name: string,
    readonly clock: Clock,
    readonly behaviour: Behaviour,
  ) {
    this.#settledAt = clock.now();
    this.scheduleGroups.put({ name: 'default' });
  }

  arn(service: string, resource: string): string {
    return `arn:${partitionOf(this.name)}:${service}:${this.name}:${this.account}:${resource}`;
  }

  /** Catches up with the clock. */
  settle(): void {
    const [since, now] = [this.#settledAt, this.clock.now()];
    const current = this.#state === 'settled' && since === now && this.#settledStuck === this.behaviour.stuck;
    if (current || this.#state === 'settling') return;
    this.#state = 'settling';
    passTime(this, since, now);
    this.#settledAt = now;
    this.#settledStuck = this.behaviour.stuck;
    this.#state = 'settled';
  }

  readonly groups = new Table<Group, 'name'>({
    key: ['name'],
    beforeRead: this.#beforeRead,
    complete: (seed) => ({
      arn: this.arn('autoscaling', `autoScalingGroup:${randomUUID()}:autoScalingGroupName/${seed.name}`),
      minSize: 0,
      maxSize: 100,
      desiredCapacity: seed.minSize ?? 0,
      onDemandBase: null,
      suspendedProcesses: [],
      extra: {},
      ...seed,
    }),
  });

  readonly groupSchedules = new Table<GroupSchedule, 'group' | 'name'>({
    key: ['group', 'name'],
    beforeRead: this.#beforeRead,
    complete: (seed) => {
      const { group, name, schedule, timeZone = null } = seed;
      if (!this.groups.find(group)) this.groups.put({ name: group });
      const path = `${randomUUID()}:autoScalingGroupName/${group}:scheduledActionName/${name}`;
      const now = this.clock.now();
      const startTime =
        optionalInstant(seed.startTime) ?? (schedule ? nextRecurrence(schedule, timeZone, now) : null);
      const endTime = optionalInstant(seed.endTime);
      const due = [startTime, endTime].some((time) => time !== null && time <= now);
      if (due && this.#state === 'settled') this.#state = 'changed';
      return {
        ...UNSET,
        arn: this.arn('autoscaling', `scheduledUpdateGroupAction:${path}`),
        desiredCapacity: null,
        stuck: false,
        ...seed,
        startTime,
        endTime,
      };
    },
  });

  readonly targets = new Table<Target, 'resourceId'>({
    key: TARGET_KEY,
    beforeRead: this.#beforeRead,
    complete: (seed) => ({
      ...ecsByDefault(seed),
      arn: this.arn('application-autoscaling', `scalable-target/${randomUUID().replaceAll('-', '')}`),
      minSize: 0,
      maxSize: 100,
      suspended: false,
      ...seed,
    }),
  });

  readonly targetActions = new Table<TargetAction, 'resourceId' | 'name'>({
    key: [...TARGET_KEY, 'name'],
    complete: (seed) => {
      const key = ecsByDefault(seed);
      if (!this.targets.find(key)) this.targets.put(key);
      const path = `resource/${key.namespace}/${key.resourceId}:scheduledActionName/${seed.name}`;
      return {
        ...UNSET,
        ...key,
        arn: this.arn('autoscaling', `scheduledAction:${randomUUID()}:${path}`),
        createdAt: this.clock.now(),
        ...seed,
        startTime: optionalInstant(seed.startTime),
        endTime: optionalInstant(seed.endTime),
      };
    },
  });

  readonly services = new Table<Service, 'cluster' | 'name'>({
    key: ['cluster', 'name'],
    complete: (seed) => ({
      arn: this.arn('ecs', `service/${seed.cluster}/${seed.name}`),
      status: 'ACTIVE',
      strategy: 'REPLICA',
      controller: 'ECS',
      extra: {},
      ...seed,
      deploymentConfiguration: { ...defaultPercents(seed.strategy), ...seed.deploymentConfiguration },
    }),
  });

  readonly scheduleGroups = new Table<ScheduleGroup, 'name'>({
    key: ['name'],
    complete: (seed) => ({
      arn: this.arn('scheduler', `schedule-group/${seed.name}`),
      createdAt: this.clock.now(),
      ...seed,
    }),
  });

  readonly schedules = new Table<Schedule, 'name' | 'schedule'>({
    key: ['group', 'name'],
    beforeRead: this.#beforeRead,
    complete: (seed) => {
      const { group = 'default', name, target } = seed;
      if (!this.scheduleGroups.find(group)) this.scheduleGroups.put({ name: group });
      if (seed.actionAfterCompletion === 'DELETE' && this.#state === 'settled') this.#state = 'changed';
      return {
        group,
        arn: this.arn('scheduler', `schedule/${group}/${name}`),
        timeZone: 'UTC',
        state: 'ENABLED',
        description: null,
        kmsKeyArn: null,
        actionAfterCompletion: 'NONE',
        windowMinutes: null,
        createdAt: this.clock.now(),
        modifiedAt: this.clock.now(),
        extra: {},
        ...seed,
        startTime: optionalInstant(seed.startTime),
        endTime: optionalInstant(seed.endTime),
        target: {
          ...target,
          Arn: target?.Arn ?? this.arn('lambda', `function:${name}`),
          RoleArn: target?.RoleArn ?? `arn:${partitionOf(this.name)}:iam::${this.account}:role/scheduler`,
          RetryPolicy: {
            MaximumEventAgeInSeconds: target?.RetryPolicy?.MaximumEventAgeInSeconds ?? 86_400,
            MaximumRetryAttempts: target?.RetryPolicy?.MaximumRetryAttempts ?? 185,
          },
        },
      };
    },
  });

  readonly rules = new Table<Rule, 'name'>({
    key: ['bus', 'name'],
    complete: ({ bus = 'default', ...seed }) => ({
      bus,
      arn: this.arn('events', bus === 'default' ? `rule/${seed.name}` : `rule/${bus}/${seed.name}`),
      schedule: null,
      pattern: null,
      state: 'ENABLED',
      description: null,
      roleArn: null,
      managedBy: null,
      tags: {},
      ...seed,
    }),
  });

  readonly groupActivities = new Table<GroupActivity, 'group'>({
    key: ['id'],
    beforeRead: this.#beforeRead,
    complete: (seed) => {
      const at = instant(seed.at ?? this.clock.now());
      return {
        ...activityDefaults(seed),
        description: `Executing scheduled action ${seed.action ?? ''}`,
        cause: `At ${at} the scheduled action ${seed.action ?? ''} executed.`,
        ...seed,
        at,
      };
    },
  });

  readonly targetActivities = new Table<TargetActivity, 'resourceId'>({
    key: ['id'],
    beforeRead: this.#beforeRead,
    complete: (seed) => ({
      ...ecsByDefault(seed),
      ...activityDefaults(seed),
      description: 'Setting min capacity and max capacity',
      cause: `scheduled action name ${seed.action ?? ''} was triggered`,
      ...seed,
      at: instant(seed.at ?? this.clock.now()),
    }),
  });
}

export function defaultPercents(strategy: string | undefined) {
  return strategy === 'DAEMON'
    ? { minimumHealthyPercent: 0, maximumPercent: 100 }
    : { minimumHealthyPercent: 100, maximumPercent: 200 };
}

function activityDefaults({ statusMessage }: { statusMessage?: string | null }) {
  const status = statusMessage ? 'Failed' : 'Successful';
  return { id: randomUUID(), action: null, status, statusMessage: null };
}
