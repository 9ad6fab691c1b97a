import { setTimeout } from 'node:timers/promises';
import { AwsError, type Operations } from '../call.js';
import { toDate } from '../clock.js';
import { isZone, nextRecurrence } from '../cron.js';
import type { GroupSchedule } from '../records.js';
import type { Region } from '../region.js';
import { sizeRefusal } from '../sizes.js';
import { invalid, pageOf, requireGroup, type Paged } from './groups.js';
import { among } from './paging.js';

/** A group schedule as the API and the AWS CLI spell it. */
export interface WireGroupSchedule {
  AutoScalingGroupName: string;
  ScheduledActionName: string;
  Recurrence?: string;
  TimeZone?: string;
  StartTime?: string;
  EndTime?: string;
  MinSize?: number;
  MaxSize?: number;
  DesiredCapacity?: number;
}

interface DescribeInput extends Paged {
  AutoScalingGroupName?: string;
  ScheduledActionNames?: string[];
}

export function readGroupSchedule(wire: WireGroupSchedule, kept?: GroupSchedule) {
  return {
    group: wire.AutoScalingGroupName,
    name: wire.ScheduledActionName,
    schedule: wire.Recurrence || (kept?.schedule ?? null),
    timeZone: wire.TimeZone || (kept?.timeZone ?? null),
    startTime: wire.StartTime ?? null,
    endTime: wire.EndTime ?? kept?.endTime ?? null,
    minSize: wire.MinSize ?? kept?.minSize ?? null,
    maxSize: wire.MaxSize ?? kept?.maxSize ?? null,
    desiredCapacity: wire.DesiredCapacity ?? kept?.desiredCapacity ?? null,
  };
}

function startTaken(): AwsError {
  return new AwsError('AlreadyExists', 'Scheduled action with this scheduled start time already exists');
}

function put(input: WireGroupSchedule, region: Region): void {
  const { behaviour, groupSchedules } = region;
  const now = region.clock.now();
  const siblings = groupSchedules.all({ group: requireGroup(region, input.AutoScalingGroupName).name });
  const existing = siblings.find(({ name }) => name === input.ScheduledActionName);
  const action = readGroupSchedule(input, behaviour.putKeepsOmitted ? existing : undefined);
  const { schedule, timeZone, endTime } = action;

  if (timeZone && !isZone(timeZone)) throw invalid(`Time zone ${timeZone} is not valid`);
  const next = schedule && nextRecurrence(schedule, timeZone, now);
  if (schedule && !next) throw invalid(`Given recurrence string: ${schedule} is invalid`);
  const startTime = action.startTime ?? next;
  if (!startTime) throw invalid('Scheduled start time must be specified for non-recurrent future action');
  if (startTime <= now) throw invalid('Given start time is in the past');
  if (endTime && endTime <= now) throw invalid('Given end time is in the past');
  if (endTime && endTime <= startTime) throw invalid('Given end time must be after start time');

  const sizes = [action.minSize, action.maxSize, action.desiredCapacity].filter((size) => size !== null);
  if (sizes.length === 0)
    throw invalid('At least one of max size, min size and desired capacity must be specified');
  if (sizes.some((size) => size < 0)) throw invalid('Sizes must be greater than or equal to 0');
  const refusal = sizeRefusal(action);
  if (refusal) throw invalid(refusal);

  const shared = siblings.some((other) => other !== existing && other.startTime === startTime);
  if (shared && (action.startTime || behaviour.computedStartsCollide)) throw startTaken();
  if (!existing && siblings.length >= 125)
    throw new AwsError('LimitExceeded', 'You can create a maximum of 125 scheduled actions per group');
  groupSchedules.put({ ...action, startTime, arn: existing?.arn });
}

function describe(action: GroupSchedule): object {
  return {
    AutoScalingGroupName: action.group,
    ScheduledActionName: action.name,
    ScheduledActionARN: action.arn,
    Time: toDate(action.startTime),
    StartTime: toDate(action.startTime),
    EndTime: toDate(action.endTime),
    Recurrence: action.schedule,
    TimeZone: action.timeZone,
    MinSize: action.minSize,
    MaxSize: action.maxSize,
    DesiredCapacity: action.desiredCapacity,
  };
}

/** EC2 Auto Scaling's scheduled actions. */
export const groupSchedules: Operations = {
  async PutScheduledUpdateGroupAction(input: WireGroupSchedule, { region }) {
    const group = input.AutoScalingGroupName;
    if (region.busyGroups.has(group)) throw startTaken();
    region.busyGroups.add(group);
    try {
      if (region.behaviour.putMillis > 0) await setTimeout(region.behaviour.putMillis);
      put(input, region);
    } finally {
      region.busyGroups.delete(group);
    }
  },

  DeleteScheduledAction({ AutoScalingGroupName, ScheduledActionName: name }: WireGroupSchedule, { region }) {
    const group = requireGroup(region, AutoScalingGroupName).name;
    if (!region.groupSchedules.delete({ group, name })) throw invalid(`Scheduled action ${name} not found`);
  },

  DescribeScheduledActions(input: DescribeInput, { region }) {
    const { AutoScalingGroupName: group, ScheduledActionNames: names = [] } = input;
    if (names.length > 50) throw invalid('The number of scheduled action names must not exceed 50');
    if (group) requireGroup(region, group);
    const named = region.groupSchedules.all({ group }).filter(({ name }) => among(names, name));
    const { items, NextToken } = pageOf(named, input, region);
    return { ScheduledUpdateGroupActions: items.map(describe), NextToken };
  },
};
