import { AwsError, type Operations } from '../call.js';
import { toDate } from '../clock.js';
import { isTargetExpression, isZone } from '../cron.js';
import { targetKey, type Target, type TargetAction, type TargetKey } from '../records.js';
import type { Region } from '../region.js';
import { history, wireActivity } from './activities.js';
import { invalid } from './constraints.js';
import { among, page } from './paging.js';

const NAMESPACES = (
  'appstream cassandra comprehend custom-resource dynamodb ec2 ecs elasticache elasticmapreduce kafka ' +
  'lambda neptune rds sagemaker workspaces'
).split(' ');

interface WireKey {
  ServiceNamespace: string;
  ResourceId: string;
  ScalableDimension: string;
}

interface Capacities {
  MinCapacity?: number;
  MaxCapacity?: number;
}

/** A target action as the API and the AWS CLI spell it. */
export interface WireTargetAction extends WireKey {
  ScheduledActionName: string;
  Schedule?: string;
  Timezone?: string;
  StartTime?: string;
  EndTime?: string;
  ScalableTargetAction?: Capacities;
}

type RegisterInput = WireKey & Capacities & { SuspendedState?: { ScheduledScalingSuspended?: boolean } };

/** Its `ResourceId` and `ScalableDimension` may be absent, and then match everything. */
interface DescribeInput extends WireKey {
  ResourceIds?: string[];
  ScheduledActionNames?: string[];
  MaxResults?: number;
  NextToken?: string;
}

function keyOf(wire: WireKey): TargetKey {
  const { ServiceNamespace: namespace, ResourceId: resourceId, ScalableDimension: dimension } = wire;
  if (!NAMESPACES.includes(namespace))
    throw invalid(`Value '${namespace}' at 'serviceNamespace' failed to satisfy constraint`);
  return { namespace, resourceId, dimension };
}

function wireKey({ namespace, resourceId, dimension }: TargetKey): WireKey {
  return { ServiceNamespace: namespace, ResourceId: resourceId, ScalableDimension: dimension };
}

function requireTarget(region: Region, wire: WireKey): Target {
  const target = wire.ResourceId && wire.ScalableDimension ? region.targets.find(keyOf(wire)) : undefined;
  if (target) return target;
  const message = `No scalable target registered for service namespace: ${wire.ServiceNamespace}, resource ID: ${wire.ResourceId}, scalable dimension: ${wire.ScalableDimension}`;
  throw new AwsError('ObjectNotFoundException', message);
}

function pageOf<T>(all: T[], input: DescribeInput, region: Region) {
  const { MaxResults = 50, ResourceIds = [], ScheduledActionNames = [] } = input;
  if (MaxResults < 1 || MaxResults > 50) throw invalid('MaxResults must be between 1 and 50');
  if (ResourceIds.length > 50 || ScheduledActionNames.length > 50)
    throw invalid('Member must have length less than or equal to 50');
  if (input.ScalableDimension && !input.ResourceId && ResourceIds.length === 0)
    throw invalid('Scalable dimension cannot be provided without a resource ID');
  return page(all, input.NextToken, MaxResults, region.behaviour);
}

export function readTargetAction(wire: WireTargetAction, kept?: TargetAction) {
  const sizes = wire.ScalableTargetAction;
  return {
    ...keyOf(wire),
    name: wire.ScheduledActionName,
    schedule: wire.Schedule ?? kept?.schedule ?? null,
    timeZone: wire.Timezone ?? kept?.timeZone ?? null,
    startTime: wire.StartTime ?? null,
    endTime: wire.EndTime ?? null,
    minSize: (sizes ? sizes.MinCapacity : kept?.minSize) ?? null,
    maxSize: (sizes ? sizes.MaxCapacity : kept?.maxSize) ?? null,
  };
}

export const applicationAutoScaling: Operations = {
  PutScheduledAction(input: WireTargetAction, { region }) {
    const key = targetKey(requireTarget(region, input));
    const existing = region.targetActions.find({ ...key, name: input.ScheduledActionName });
    const action = readTargetAction(input, existing);
    const { schedule, timeZone, startTime, endTime, minSize, maxSize } = action;
    if (!schedule || !isTargetExpression(schedule)) throw invalid('Invalid schedule expression.');
    if (timeZone !== null && !isZone(timeZone)) throw invalid(`Invalid time zone: ${timeZone}`);
    if (startTime && endTime && endTime < startTime) throw invalid('End time must be after start time');
    if (minSize === null && maxSize === null)
      throw invalid('At least one of minimum capacity and maximum capacity should be provided.');
    if (minSize !== null && maxSize !== null && maxSize < minSize)
      throw invalid('Maximum capacity cannot be less than minimum capacity');
    region.targetActions.put({ ...existing, ...action });
  },

  DeleteScheduledAction(input: WireTargetAction, { region }) {
    const name = input.ScheduledActionName;
    if (!region.targetActions.delete({ ...targetKey(requireTarget(region, input)), name }))
      throw new AwsError('ObjectNotFoundException', `No scheduled action found with name: ${name}`);
  },

  DescribeScheduledActions(input: DescribeInput, { region }) {
    const all = region.targetActions.all(keyOf(input));
    const named = all.filter(({ name }) => among(input.ScheduledActionNames, name));
    const { items, NextToken } = pageOf(named, input, region);
    const ScheduledActions = items.map((action) => ({
      ...wireKey(action),
      ScheduledActionName: action.name,
      ScheduledActionARN: action.arn,
      Schedule: action.schedule,
      Timezone: action.timeZone,
      StartTime: toDate(action.startTime),
      EndTime: toDate(action.endTime),
      ScalableTargetAction: { MinCapacity: action.minSize, MaxCapacity: action.maxSize },
      CreationTime: toDate(action.createdAt),
    }));
    return { ScheduledActions, NextToken };
  },

  RegisterScalableTarget(input: RegisterInput, { region }) {
    const key = keyOf(input);
    const { arn } = region.targets.find(key) ?? region.targets.put(key);
    const suspended = input.SuspendedState?.ScheduledScalingSuspended;
    region.targets.update(key, { minSize: input.MinCapacity, maxSize: input.MaxCapacity, suspended });
    return { ScalableTargetARN: arn };
  },

  DeregisterScalableTarget(input: WireKey, { region }) {
    const key = targetKey(requireTarget(region, input));
    region.targetActions.delete(key);
    region.targets.delete(key);
  },

  DescribeScalableTargets(input: DescribeInput, { region }) {
    const all = region.targets.all(keyOf(input));
    const named = all.filter(({ resourceId }) => among(input.ResourceIds, resourceId));
    const { items, NextToken } = pageOf(named, input, region);
    const ScalableTargets = items.map((target) => ({
      ...wireKey(target),
      ScalableTargetARN: target.arn,
      MinCapacity: target.minSize,
      MaxCapacity: target.maxSize,
      RoleARN: `arn:aws:iam::${region.account}:role/aws-service-role/fake`,
      SuspendedState: {
        DynamicScalingInSuspended: false,
        DynamicScalingOutSuspended: false,
        ScheduledScalingSuspended: target.suspended,
      },
      CreationTime: new Date(0),
    }));
    return { ScalableTargets, NextToken };
  },

  DescribeScalingActivities(input: DescribeInput, { region }) {
    const kept = history(region.targetActivities.all(keyOf(input)), region.clock.now());
    const { items, NextToken } = pageOf(kept, input, region);
    const ScalingActivities = items.map((activity) => ({
      ...wireKey(activity),
      ...wireActivity(activity),
    }));
    return { ScalingActivities, NextToken };
  },

  ListTagsForResource: () => ({ Tags: {} }),
};
