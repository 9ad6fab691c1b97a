import type { ScheduleTarget } from './records.js';
import { busName } from './services/rules.js';
import { block, size, text, type Attributes, type Seeder } from './stored.js';

/** The API's names, where they are not the attribute's in Pascal case. */
const MEMBERS: Record<string, string> = {
  eventbridge_parameters: 'EventBridgeParameters',
  sagemaker_pipeline_parameters: 'SageMakerPipelineParameters',
  pipeline_parameter: 'PipelineParameterList',
  pipeline_parameters: 'PipelineParameterList',
  capacity_provider_strategies: 'CapacityProviderStrategy',
  placement_strategies: 'PlacementStrategy',
  enable_ecs_managed_tags: 'EnableECSManagedTags',
  capacity_provider: 'capacityProvider',
  ...Object.fromEntries(['base', 'weight', 'type', 'expression', 'field'].map((name) => [name, name])),
};
const LISTS = [
  'PipelineParameterList',
  'CapacityProviderStrategy',
  'PlacementConstraints',
  'PlacementStrategy',
];

function wireValue(member: string, value: unknown): unknown {
  if (typeof value !== 'object') return value;
  if (member === 'Subnets' || member === 'SecurityGroups') return value;
  if (LISTS.includes(member)) return (value as Attributes[]).map(wireBlock);
  if (member === 'Tags') return Object.entries(block(value)).map(([key, tag]) => ({ key, value: tag }));
  const members = wireBlock(block(value));
  if (member !== 'NetworkConfiguration') return members;
  return {
    awsvpcConfiguration: { ...members, AssignPublicIp: members.AssignPublicIp ? 'ENABLED' : 'DISABLED' },
  };
}

function wireBlock(stored: Attributes): Attributes {
  const isSet = (value: unknown) =>
    value != null && value !== '' && (typeof value !== 'object' || Object.keys(value).length > 0);
  return Object.fromEntries(
    Object.entries(stored)
      .filter(([, value]) => isSet(value))
      .map(([name, value]) => {
        const member =
          MEMBERS[name] ?? name.replace(/(?:^|_)(.)/g, (_, first: string) => first.toUpperCase());
        return [member, wireValue(member, value)];
      }),
  );
}

export const EVENTBRIDGE_SEEDERS: Record<string, Seeder> = {
  aws_scheduler_schedule_group(stored, region) {
    region.scheduleGroups.put({ name: String(stored.name) });
  },

  aws_scheduler_schedule(stored, region) {
    const window = block(stored.flexible_time_window);
    region.schedules.put({
      group: text(stored.group_name) ?? undefined,
      name: String(stored.name),
      schedule: String(stored.schedule_expression),
      timeZone: text(stored.schedule_expression_timezone) ?? undefined,
      startTime: text(stored.start_date),
      endTime: text(stored.end_date),
      state: text(stored.state) ?? undefined,
      description: text(stored.description),
      kmsKeyArn: text(stored.kms_key_arn),
      actionAfterCompletion: text(stored.action_after_completion) ?? undefined,
      windowMinutes: window.mode === 'FLEXIBLE' ? size(window.maximum_window_in_minutes) : null,
      target: wireBlock(block(stored.target)) as ScheduleTarget,
    });
  },

  aws_cloudwatch_event_rule(stored, region) {
    region.rules.put({
      bus: busName(text(stored.event_bus_name) ?? undefined),
      name: String(stored.name),
      schedule: text(stored.schedule_expression),
      pattern: text(stored.event_pattern),
      state: text(stored.state) ?? (stored.is_enabled === false ? 'DISABLED' : 'ENABLED'),
      description: text(stored.description),
      roleArn: text(stored.role_arn),
      tags: block(stored.tags_all ?? stored.tags) as Record<string, string>,
    });
  },
};
