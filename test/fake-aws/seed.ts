import { readFileSync } from 'node:fs';
import { DEFAULT_ACCOUNT, DEFAULT_REGION } from './identity.js';
import type { Region } from './region.js';
import { EVENTBRIDGE_SEEDERS } from './seed-eventbridge.js';
import { readTargetAction, type WireTargetAction } from './services/application-auto-scaling.js';
import { nameOf } from './services/ecs.js';
import { readGroupSchedule, type WireGroupSchedule } from './services/group-schedules.js';
import { block, size, storedResources, text, type Attributes, type Seeder } from './stored.js';
import type { World } from './world.js';

export interface Place {
  account?: string;
  region?: string;
}

/** A JSON file's path, or its parsed content. */
export type Source = string | object;

interface Recording {
  ScheduledUpdateGroupActions?: (WireGroupSchedule & { ScheduledActionARN?: string })[];
  ScheduledActions?: (WireTargetAction & { ScheduledActionARN?: string })[];
}

function load(source: Source): object {
  return typeof source === 'string' ? (JSON.parse(readFileSync(source, 'utf8')) as object) : source;
}

/** `place` wins over the ARN. An ARN is kept only where it is true. */
function locate(world: World, place: Place, arn: string | null = null): { region: Region; arn?: string } {
  const [, , , name, account] = arn?.split(':') ?? [];
  const region = world.at(
    place.account ?? (account || DEFAULT_ACCOUNT),
    place.region ?? (name || DEFAULT_REGION),
  );
  return { region, arn: arn && region.account === account && region.name === name ? arn : undefined };
}

export function seedRecording(world: World, source: Source, place: Place = {}): void {
  const recording: Recording = load(source);
  for (const action of recording.ScheduledUpdateGroupActions ?? []) {
    const { region, arn } = locate(world, place, action.ScheduledActionARN);
    region.groupSchedules.put({ ...readGroupSchedule(action), arn });
  }
  for (const action of recording.ScheduledActions ?? []) {
    locate(world, place, action.ScheduledActionARN).region.targetActions.put(readTargetAction(action));
  }
}

const targetOf = (stored: Attributes) => ({
  namespace: String(stored.service_namespace),
  resourceId: String(stored.resource_id),
  dimension: String(stored.scalable_dimension),
});

const windowOf = (stored: Attributes) => ({
  startTime: text(stored.start_time),
  endTime: text(stored.end_time),
});

const SEEDERS: Record<string, Seeder> = {
  ...EVENTBRIDGE_SEEDERS,

  aws_autoscaling_group(stored, region, arn) {
    const policy = block(stored.mixed_instances_policy);
    const base = size(block(policy.instances_distribution).on_demand_base_capacity) ?? 0;
    const template = block(stored.launch_template);
    region.groups.put({
      name: String(stored.name),
      arn,
      minSize: size(stored.min_size) ?? undefined,
      maxSize: size(stored.max_size) ?? undefined,
      desiredCapacity: size(stored.desired_capacity) ?? undefined,
      onDemandBase: Object.keys(policy).length > 0 ? base : null,
      suspendedProcesses: Array.isArray(stored.suspended_processes) ? stored.suspended_processes : [],
      extra: {
        AvailabilityZones: stored.availability_zones,
        HealthCheckGracePeriod: stored.health_check_grace_period,
        LaunchTemplate: template.id && { LaunchTemplateId: template.id, Version: template.version },
      },
    });
  },

  aws_autoscaling_schedule(stored, region, arn) {
    region.groupSchedules.put({
      group: String(stored.autoscaling_group_name),
      name: String(stored.scheduled_action_name),
      arn,
      schedule: text(stored.recurrence),
      timeZone: text(stored.time_zone),
      ...windowOf(stored),
      minSize: size(stored.min_size),
      maxSize: size(stored.max_size),
      desiredCapacity: size(stored.desired_capacity),
    });
  },

  aws_appautoscaling_target(stored, region, arn) {
    region.targets.put({
      ...targetOf(stored),
      arn,
      minSize: size(stored.min_capacity) ?? undefined,
      maxSize: size(stored.max_capacity) ?? undefined,
      suspended: block(stored.suspended_state).scheduled_scaling_suspended === true,
    });
  },

  aws_appautoscaling_scheduled_action(stored, region) {
    const sizes = block(stored.scalable_target_action);
    // Provider 2 stores numbers, and 0 for unset.
    const capacity = (value: unknown) => (value === 0 ? null : size(value));
    region.targetActions.put({
      ...targetOf(stored),
      name: String(stored.name),
      schedule: text(stored.schedule),
      timeZone: text(stored.timezone),
      ...windowOf(stored),
      minSize: capacity(sizes.min_capacity),
      maxSize: capacity(sizes.max_capacity),
    });
  },

  aws_ecs_service(stored, region) {
    const minimumHealthyPercent = size(stored.deployment_minimum_healthy_percent);
    const maximumPercent = size(stored.deployment_maximum_percent);
    const breaker = block(stored.deployment_circuit_breaker);
    region.services.put({
      cluster: nameOf(text(stored.cluster) ?? undefined),
      name: String(stored.name),
      strategy: text(stored.scheduling_strategy) ?? undefined,
      controller: text(block(stored.deployment_controller).type) ?? undefined,
      deploymentConfiguration: {
        ...(minimumHealthyPercent !== null && { minimumHealthyPercent }),
        ...(maximumPercent !== null && { maximumPercent }),
        ...('enable' in breaker && { deploymentCircuitBreaker: breaker }),
      },
      extra: { desiredCount: stored.desired_count, taskDefinition: stored.task_definition },
    });
  },
};

export function seedState(world: World, source: Source, place: Place = {}): void {
  for (const { type, attributes } of storedResources(load(source))) {
    const seeder = SEEDERS[type];
    if (!seeder) continue;
    const ownArn = [attributes.arn, attributes.id].map(text).find((value) => value?.startsWith('arn:'));
    const within = { ...place, region: place.region ?? text(attributes.region) ?? undefined };
    const { region, arn } = locate(world, within, ownArn);
    seeder(attributes, region, arn);
  }
}
