import { AwsError, type Operations } from '../call.js';
import type { Group } from '../records.js';
import type { Region } from '../region.js';
import { resized, sizeRefusal } from '../sizes.js';
import { history, wireActivity } from './activities.js';
import { among, page } from './paging.js';

export interface Paged {
  MaxRecords?: number;
  NextToken?: string;
}

interface MixedInstancesPolicy {
  InstancesDistribution?: { OnDemandBaseCapacity?: number };
}

interface GroupInput {
  AutoScalingGroupName: string;
  MinSize?: number;
  MaxSize?: number;
  DesiredCapacity?: number;
  MixedInstancesPolicy?: MixedInstancesPolicy;
  ScalingProcesses?: string[];
}

export function invalid(message: string): AwsError {
  return new AwsError('ValidationError', message);
}

export function requireGroup(region: Region, name: string): Group {
  const group = region.groups.find({ name: name ?? '' });
  if (!group) throw invalid(`AutoScalingGroup name not found - AutoScalingGroup ${name} not found`);
  return group;
}

export function pageOf<T>(all: T[], { MaxRecords, NextToken }: Paged, region: Region, byDefault = 50) {
  const asked = MaxRecords ?? byDefault;
  if (asked < 1 || asked > 100) throw invalid('MaxRecords must be between 1 and 100');
  return page(all, NextToken, asked, region.behaviour);
}

function store(region: Region, group: Group, input: GroupInput): void {
  const { AutoScalingGroupName, MinSize, MaxSize, DesiredCapacity, ...extra } = input;
  const policy = input.MixedInstancesPolicy;
  const next = {
    ...group,
    ...resized(group, { minSize: MinSize, maxSize: MaxSize, desiredCapacity: DesiredCapacity }),
    name: AutoScalingGroupName,
    onDemandBase:
      policy?.InstancesDistribution?.OnDemandBaseCapacity ?? group.onDemandBase ?? (policy ? 0 : null),
    extra: { ...group.extra, ...extra },
  };
  const refusal = sizeRefusal(next);
  if (refusal) throw invalid(refusal);
  region.groups.put(next);
}

function describe(group: Group): object {
  const policy = group.extra.MixedInstancesPolicy as MixedInstancesPolicy | undefined;
  const distribution = { ...policy?.InstancesDistribution, OnDemandBaseCapacity: group.onDemandBase };
  return {
    DefaultCooldown: 300,
    HealthCheckType: 'EC2',
    AvailabilityZones: [],
    CreatedTime: new Date(0),
    Instances: [],
    ...group.extra,
    AutoScalingGroupName: group.name,
    AutoScalingGroupARN: group.arn,
    MinSize: group.minSize,
    MaxSize: group.maxSize,
    DesiredCapacity: group.desiredCapacity,
    MixedInstancesPolicy:
      group.onDemandBase === null ? null : { ...policy, InstancesDistribution: distribution },
    SuspendedProcesses: group.suspendedProcesses.map((ProcessName) => ({
      ProcessName,
      SuspensionReason: 'User suspended',
    })),
  };
}

/** EC2 Auto Scaling's groups. They launch no instances. */
export const groups: Operations = {
  CreateAutoScalingGroup(input: GroupInput, { region }) {
    const name = input.AutoScalingGroupName;
    if (region.groups.find(name))
      throw new AwsError('AlreadyExists', `AutoScalingGroup by this name already exists - ${name}`);
    try {
      store(region, region.groups.put({ name }), input);
    } catch (error) {
      region.groups.delete(name);
      throw error;
    }
  },

  UpdateAutoScalingGroup(input: GroupInput, { region }) {
    store(region, requireGroup(region, input.AutoScalingGroupName), input);
  },

  DeleteAutoScalingGroup(input: GroupInput, { region }) {
    const { name } = requireGroup(region, input.AutoScalingGroupName);
    region.groupSchedules.delete({ group: name });
    region.groups.delete(name);
  },

  PutLifecycleHook(input: GroupInput, { region }) {
    requireGroup(region, input.AutoScalingGroupName);
  },

  SuspendProcesses({ AutoScalingGroupName, ScalingProcesses = [] }: GroupInput, { region }) {
    const group = requireGroup(region, AutoScalingGroupName);
    const suspendedProcesses = [...new Set([...group.suspendedProcesses, ...ScalingProcesses])];
    region.groups.put({ ...group, suspendedProcesses });
  },

  ResumeProcesses({ AutoScalingGroupName, ScalingProcesses }: GroupInput, { region }) {
    const group = requireGroup(region, AutoScalingGroupName);
    const suspendedProcesses = group.suspendedProcesses.filter((name) => !among(ScalingProcesses, name));
    region.groups.put({ ...group, suspendedProcesses });
  },

  DescribeAutoScalingGroups(input: Paged & { AutoScalingGroupNames?: string[] }, { region }) {
    const { AutoScalingGroupNames: names = [], MaxRecords = 50 } = input;
    if (names.length > MaxRecords)
      throw invalid('The number of group names that have been passed in exceeds the value of MaxRecords');
    const named = region.groups.all().filter(({ name }) => among(names, name));
    const { items, NextToken } = pageOf(named, input, region);
    return { AutoScalingGroups: items.map(describe), NextToken };
  },

  DescribeScalingActivities(input: Paged & { AutoScalingGroupName?: string }, { region }) {
    const group = input.AutoScalingGroupName;
    if (group) requireGroup(region, group);
    const kept = history(region.groupActivities.all({ group }), region.clock.now());
    const { items, NextToken } = pageOf(kept, input, region, 100);
    const Activities = items.map((activity) => ({
      ...wireActivity(activity),
      AutoScalingGroupName: activity.group,
      Progress: 100,
    }));
    return { Activities, NextToken };
  },
};
