// What the provider stand-in does in AWS, for each type of resource.
import * as targets from '@aws-sdk/client-application-auto-scaling';
import * as groups from '@aws-sdk/client-auto-scaling';

export type Properties = Record<string, unknown>;

export interface ResourceType<P = Properties> {
  /** A change to one of these replaces the resource. */
  readonly keys: readonly string[];
  /** These keep their old output when the program omits them. */
  readonly computed: readonly string[];
  /** The keys that an import's id stands for. Absent where the real provider has no import. */
  imported?(id: string): Properties;
  put(properties: P): Promise<unknown>;
  /** `null` once it is gone. A time that AWS lacks is left out, so a read never clears one. */
  read(properties: P): Promise<Properties | null>;
  remove(properties: P): Promise<unknown>;
}

const toDate = (time?: string): Date | undefined => (time ? new Date(time) : undefined);

function window({ StartTime, EndTime }: { StartTime?: Date; EndTime?: Date }): Properties {
  const text = (time: Date): string => time.toISOString().replace('.000', '');
  return { ...(StartTime && { startTime: text(StartTime) }), ...(EndTime && { endTime: text(EndTime) }) };
}

interface Schedule {
  autoscalingGroupName: string;
  scheduledActionName: string;
  recurrence?: string;
  timeZone?: string;
  startTime?: string;
  endTime?: string;
  minSize?: number;
  maxSize?: number;
  desiredCapacity?: number;
}

const groupApi = new groups.AutoScalingClient();
const scheduleKey = (schedule: Schedule) => ({
  AutoScalingGroupName: schedule.autoscalingGroupName,
  ScheduledActionName: schedule.scheduledActionName,
});
const size = (amount = 0): number | undefined => (amount === -1 ? undefined : amount);

const schedule: ResourceType<Schedule> = {
  keys: ['autoscalingGroupName', 'scheduledActionName'],
  computed: ['recurrence', 'timeZone', 'startTime', 'endTime', 'minSize', 'maxSize', 'desiredCapacity'],
  imported(id) {
    const [autoscalingGroupName, scheduledActionName] = id.split('/');
    return { autoscalingGroupName, scheduledActionName };
  },
  put: (values) =>
    groupApi.send(
      new groups.PutScheduledUpdateGroupActionCommand({
        ...scheduleKey(values),
        Recurrence: values.recurrence || undefined,
        TimeZone: values.timeZone || undefined,
        StartTime: toDate(values.startTime),
        EndTime: toDate(values.endTime),
        MinSize: size(values.minSize),
        MaxSize: size(values.maxSize),
        DesiredCapacity: size(values.desiredCapacity),
      }),
    ),
  async read(values) {
    const { AutoScalingGroupName, ScheduledActionName } = scheduleKey(values);
    const { ScheduledUpdateGroupActions: [live] = [] } = await groupApi.send(
      new groups.DescribeScheduledActionsCommand({
        AutoScalingGroupName,
        ScheduledActionNames: [ScheduledActionName],
      }),
    );
    if (!live) return null;
    return {
      arn: live.ScheduledActionARN,
      recurrence: live.Recurrence ?? '',
      timeZone: live.TimeZone ?? '',
      minSize: live.MinSize ?? -1,
      maxSize: live.MaxSize ?? -1,
      desiredCapacity: live.DesiredCapacity ?? -1,
      ...window(live),
    };
  },
  remove: (values) => groupApi.send(new groups.DeleteScheduledActionCommand(scheduleKey(values))),
};

interface Action {
  name: string;
  serviceNamespace: targets.ServiceNamespace;
  resourceId: string;
  scalableDimension: targets.ScalableDimension;
  schedule: string;
  timezone?: string;
  startTime?: string;
  endTime?: string;
  scalableTargetAction: { minCapacity?: number; maxCapacity?: number };
}

const targetApi = new targets.ApplicationAutoScalingClient();
const targetKey = (action: Action) => ({
  ServiceNamespace: action.serviceNamespace,
  ResourceId: action.resourceId,
  ScalableDimension: action.scalableDimension,
});

const action: ResourceType<Action> = {
  keys: ['name', 'serviceNamespace', 'resourceId', 'scalableDimension'],
  computed: ['timezone'],
  put: (values) =>
    targetApi.send(
      new targets.PutScheduledActionCommand({
        ...targetKey(values),
        ScheduledActionName: values.name,
        Schedule: values.schedule,
        Timezone: values.timezone ?? 'UTC',
        StartTime: toDate(values.startTime),
        EndTime: toDate(values.endTime),
        ScalableTargetAction: {
          MinCapacity: values.scalableTargetAction.minCapacity,
          MaxCapacity: values.scalableTargetAction.maxCapacity,
        },
      }),
    ),
  async read(values) {
    const { ScheduledActions: [live] = [] } = await targetApi.send(
      new targets.DescribeScheduledActionsCommand({
        ...targetKey(values),
        ScheduledActionNames: [values.name],
      }),
    );
    if (!live) return null;
    const { MinCapacity, MaxCapacity } = live.ScalableTargetAction ?? {};
    return {
      arn: live.ScheduledActionARN,
      schedule: live.Schedule,
      timezone: live.Timezone,
      scalableTargetAction: { minCapacity: MinCapacity, maxCapacity: MaxCapacity },
      ...window(live),
    };
  },
  remove: (values) =>
    targetApi.send(
      new targets.DeleteScheduledActionCommand({ ...targetKey(values), ScheduledActionName: values.name }),
    ),
};

/** Lives in the stack alone, as a bystander and a holder of secrets. */
const parameter: ResourceType = {
  keys: ['name'],
  computed: [],
  put: async () => undefined,
  read: async () => ({}),
  remove: async () => undefined,
};

const TYPES: Record<string, ResourceType<object>> = {
  'aws:autoscaling/schedule:Schedule': schedule,
  'aws:appautoscaling/scheduledAction:ScheduledAction': action,
  'aws:ssm/parameter:Parameter': parameter,
};

export function typeOf(urn: string): ResourceType<object> {
  // A child's URN has its parents' types too, as in `shop:index:Hours$aws:autoscaling/schedule:Schedule`.
  const type = TYPES[urn.split('::')[2]?.split('$').at(-1) ?? ''];
  if (!type) throw new Error(`The stand-in has no type for ${urn}`);
  return type;
}
