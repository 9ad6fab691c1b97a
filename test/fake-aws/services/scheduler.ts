import { AwsError, type Call, type Context, type Operations } from '../call.js';
import { instant, toDate, type Instant } from '../clock.js';
import { isEventBridgeRecurrence, isZone, oneTimeRun } from '../cron.js';
import type { Schedule, ScheduleGroup, ScheduleTarget } from '../records.js';
import type { Region } from '../region.js';
import { demand, demandName, demandOneOf, demandRange, invalid } from './constraints.js';
import { page } from './paging.js';

const START_GRACE_MILLIS = 5 * 60_000;
const STATES = ['ENABLED', 'DISABLED'];

interface Key {
  Name: string;
  GroupName?: string;
  ClientToken?: string;
}

interface WireSchedule extends Key {
  ScheduleExpression?: string;
  ScheduleExpressionTimezone?: string;
  StartDate?: Instant;
  EndDate?: Instant;
  State?: string;
  Description?: string;
  KmsKeyArn?: string;
  ActionAfterCompletion?: string;
  FlexibleTimeWindow?: { Mode?: string; MaximumWindowInMinutes?: number };
  Target?: ScheduleTarget;
}

interface ListInput {
  GroupName?: string;
  NamePrefix?: string;
  State?: string;
  MaxResults?: number;
  NextToken?: string;
}

const notFound = (what: string) => new AwsError('ResourceNotFoundException', `${what} does not exist.`, 404);
const taken = (what: string) => new AwsError('ConflictException', `${what} already exists.`, 409);

function requireGroup(region: Region, name = 'default'): ScheduleGroup {
  const group = region.scheduleGroups.find(name);
  if (!group) throw notFound(`Schedule group ${name}`);
  return group;
}

function keyOf(region: Region, { Name, GroupName }: Key): Pick<Schedule, 'group' | 'name'> {
  demandName(Name);
  return { group: requireGroup(region, GroupName).name, name: Name };
}

function requireSchedule(region: Region, input: Key): Schedule {
  const schedule = region.schedules.find(keyOf(region, input));
  if (!schedule) throw notFound(`Schedule ${input.Name}`);
  return schedule;
}

function checkDates(
  { StartDate, EndDate }: WireSchedule,
  { clock, behaviour }: Region,
  old?: Schedule,
): void {
  const now = clock.now();
  const excused = behaviour.updateTakesOldStart && StartDate === old?.startTime;
  if (StartDate && StartDate < instant(Date.parse(now) - START_GRACE_MILLIS) && !excused)
    throw invalid('The StartDate you specify cannot be earlier than 5 minutes ago.');
  if (StartDate && EndDate && EndDate <= StartDate)
    throw invalid('The StartDate you specify must come before the EndDate.');
  if (EndDate && EndDate < now && !behaviour.schedulerTakesPastEnd)
    throw invalid('The EndDate you specify cannot be in the past.');
}

function windowMinutes({ Mode, MaximumWindowInMinutes }: WireSchedule['FlexibleTimeWindow'] = {}):
  number | null {
  demandOneOf('flexibleTimeWindow.mode', Mode ?? '', ['OFF', 'FLEXIBLE']);
  demandRange('flexibleTimeWindow.maximumWindowInMinutes', MaximumWindowInMinutes, 1, 1440);
  if ((Mode === 'FLEXIBLE') !== (MaximumWindowInMinutes !== undefined))
    throw invalid('MaximumWindowInMinutes must be provided if, and only if, the mode is FLEXIBLE.');
  return MaximumWindowInMinutes ?? null;
}

/** Keeps nothing of `old` but its creation time. */
function store(input: WireSchedule, region: Region, old?: Schedule) {
  const {
    ScheduleExpression: schedule = '',
    ScheduleExpressionTimezone: timeZone = 'UTC',
    Target: target,
  } = input;
  if (!isZone(timeZone)) throw invalid(`Invalid timezone ${timeZone}.`);
  if (schedule.length > 256 || !(isEventBridgeRecurrence(schedule) || oneTimeRun(schedule, timeZone)))
    throw invalid(`Invalid Schedule Expression ${schedule}.`);
  demandOneOf('state', input.State, STATES);
  demandOneOf('actionAfterCompletion', input.ActionAfterCompletion, ['NONE', 'DELETE']);
  demand(Boolean(target?.Arn), 'target.arn', target?.Arn);
  demand(/^arn:[\w-]+:iam::\d{12}:role\/./.test(target?.RoleArn ?? ''), 'target.roleArn', target?.RoleArn);
  demand(target?.Input !== '', 'target.input', target?.Input);
  demand(input.KmsKeyArn !== '', 'kmsKeyArn', input.KmsKeyArn);
  const { MaximumEventAgeInSeconds, MaximumRetryAttempts } = target?.RetryPolicy ?? {};
  demandRange('target.retryPolicy.maximumEventAgeInSeconds', MaximumEventAgeInSeconds, 60, 86_400);
  demandRange('target.retryPolicy.maximumRetryAttempts', MaximumRetryAttempts, 0, 185);
  checkDates(input, region, old);
  const { arn } = region.schedules.put({
    ...keyOf(region, input),
    schedule,
    timeZone,
    startTime: input.StartDate,
    endTime: input.EndDate,
    state: input.State,
    description: input.Description,
    kmsKeyArn: input.KmsKeyArn,
    actionAfterCompletion: input.ActionAfterCompletion,
    windowMinutes: windowMinutes(input.FlexibleTimeWindow),
    target,
    createdAt: old?.createdAt,
  });
  return { ScheduleArn: arn };
}

function summary({ arn, name, group, state, createdAt, modifiedAt, target }: Schedule) {
  return {
    Arn: arn,
    Name: name,
    GroupName: group,
    State: state,
    CreationDate: toDate(createdAt),
    LastModificationDate: toDate(modifiedAt),
    Target: { Arn: target.Arn },
  };
}

function wireGroup({ arn, name, createdAt }: ScheduleGroup) {
  const created = toDate(createdAt);
  return { Arn: arn, Name: name, State: 'ACTIVE', CreationDate: created, LastModificationDate: created };
}

function pageOf<T extends { name: string }>(all: T[], input: ListInput, region: Region) {
  const { NamePrefix = '', MaxResults = 100, NextToken } = input;
  demandRange('maxResults', MaxResults, 1, 100);
  const named = all.filter(({ name }) => name.startsWith(NamePrefix));
  return page(named, NextToken, MaxResults, region.behaviour);
}

/** A write that is repeated with its `ClientToken` gets the first answer, and changes nothing. */
function idempotent<I extends Key>(write: (input: I, region: Region) => unknown) {
  return (input: I, { region, call }: Context) => {
    if (!input.ClientToken) return write(input, region);
    const token = [call.operation, input.GroupName, input.Name, input.ClientToken].join('/');
    if (!region.clientTokens.has(token)) region.clientTokens.set(token, write(input, region));
    return region.clientTokens.get(token);
  };
}

export function schedulerAlsoNeeds({ operation, input }: Call, region: Region): Call['alsoNeeds'] {
  const { Name: name = '', GroupName: group = 'default', Target }: Partial<WireSchedule> = input;
  if (Target) return { 'iam:PassRole': Target.RoleArn };
  if (operation !== 'GetSchedule' || !region.behaviour.getNeedsDecrypt) return undefined;
  const key = region.schedules.find({ group, name })?.kmsKeyArn;
  return key ? { 'kms:Decrypt': key } : undefined;
}

export const scheduler: Operations = {
  CreateSchedule: idempotent((input: WireSchedule, region) => {
    if (region.schedules.find(keyOf(region, input))) throw taken(`Schedule ${input.Name}`);
    return store(input, region);
  }),

  UpdateSchedule: idempotent((input: WireSchedule, region) =>
    store(input, region, requireSchedule(region, input)),
  ),

  DeleteSchedule: idempotent((input, region) => {
    const { group, name } = requireSchedule(region, input);
    region.schedules.delete({ group, name });
  }),

  GetSchedule(input: Key, { region }) {
    const found = requireSchedule(region, input);
    const { windowMinutes: minutes } = found;
    return {
      ...found.extra,
      ...summary(found),
      ScheduleExpression: found.schedule,
      ScheduleExpressionTimezone: found.timeZone,
      StartDate: toDate(found.startTime),
      EndDate: toDate(found.endTime),
      Description: found.description,
      KmsKeyArn: found.kmsKeyArn,
      ActionAfterCompletion: found.actionAfterCompletion,
      FlexibleTimeWindow: { Mode: minutes === null ? 'OFF' : 'FLEXIBLE', MaximumWindowInMinutes: minutes },
      Target: found.target,
    };
  },

  ListSchedules(input: ListInput, { region }) {
    const { GroupName: group, State: state } = input;
    demandOneOf('state', state, STATES);
    requireGroup(region, group);
    const { items, NextToken } = pageOf(region.schedules.all({ group, state }), input, region);
    return { Schedules: items.map(summary), NextToken };
  },

  CreateScheduleGroup: idempotent(({ Name }, region) => {
    demandName(Name);
    if (region.scheduleGroups.find(Name)) throw taken(`Schedule group ${Name}`);
    return { ScheduleGroupArn: region.scheduleGroups.put({ name: Name }).arn };
  }),

  DeleteScheduleGroup: idempotent(({ Name }, region) => {
    if (requireGroup(region, Name).name === 'default')
      throw invalid('The default schedule group cannot be deleted.');
    region.schedules.delete({ group: Name });
    region.scheduleGroups.delete(Name);
  }),

  GetScheduleGroup: ({ Name }: Key, { region }) => wireGroup(requireGroup(region, Name)),

  ListScheduleGroups(input: ListInput, { region }) {
    const { items, NextToken } = pageOf(region.scheduleGroups.all(), input, region);
    return { ScheduleGroups: items.map(wireGroup), NextToken };
  },

  ListTagsForResource: () => ({ Tags: [] }),
};
