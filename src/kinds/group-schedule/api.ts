import {
  AutoScalingClient,
  DeleteScheduledActionCommand,
  DescribeAutoScalingGroupsCommand,
  DescribeScalingActivitiesCommand,
  DescribeScheduledActionsCommand,
  PutScheduledUpdateGroupActionCommand,
} from '@aws-sdk/client-auto-scaling';
import type { Connection } from '../../aws/connection.js';
import { awsErrorName } from '../../aws/failures.js';
import { chunks, unique } from '../../model/collections.js';
import { messageOf } from '../../model/errors.js';
import { toInstant } from '../../model/instant.js';
import type { ActionApi } from '../kind.js';
import type { LiveParent } from '../live-data.js';
import { scalingApi, toTimes, type ScalingService } from '../scaling-service.js';
import { fromGroup, fromSchedule } from './shapes.js';

/** Also raises the number of groups that one call may name, from 50. */
const MaxRecords = 100;
/**
 * Launches and terminations also name the scheduled action. Their failure is not the action's:
 * its run worked, and AWS retries a launch.
 */
const INSTANCE_ACTIVITY = /^(?:Launching|Terminating) /;

function isMissingGroup(error: unknown): boolean {
  return awsErrorName(error) === 'ValidationError' && /not found/i.test(messageOf(error));
}

/** EC2 Auto Scaling. */
export function connect(aws: Connection): ActionApi<'group-schedule'> {
  const client = aws.client(AutoScalingClient);
  const service: ScalingService<'group-schedule'> = {
    kind: 'group-schedule',
    listingOf: () => 'the region',
    everyListing: [{ group: '', name: '' }],

    async *actions({ group, name }, extent) {
      const filter = {
        all: {},
        parent: { AutoScalingGroupName: group },
        one: { AutoScalingGroupName: group, ScheduledActionNames: [name] },
      }[extent];
      const pages = aws.pages('autoscaling:DescribeScheduledActions', (NextToken, options) =>
        client.send(new DescribeScheduledActionsCommand({ ...filter, MaxRecords, NextToken }), options),
      );
      try {
        for await (const { ScheduledUpdateGroupActions = [], NextToken } of pages)
          yield { items: ScheduledUpdateGroupActions.map(fromSchedule), isLast: !NextToken };
      } catch (error) {
        if (extent === 'all' || !isMissingGroup(error)) throw error;
      }
    },

    async parents(identities) {
      const groups: LiveParent[] = [];
      for (const AutoScalingGroupNames of chunks(unique(identities.map(({ group }) => group)), MaxRecords)) {
        const pages = aws.pages('autoscaling:DescribeAutoScalingGroups', (NextToken, options) =>
          client.send(
            new DescribeAutoScalingGroupsCommand({
              AutoScalingGroupNames,
              IncludeInstances: false,
              MaxRecords,
              NextToken,
            }),
            options,
          ),
        );
        for await (const { AutoScalingGroups = [] } of pages)
          groups.push(...AutoScalingGroups.map(fromGroup));
      }
      return groups;
    },

    async *activities({ group }) {
      const pages = aws.pages('autoscaling:DescribeScalingActivities', (NextToken, options) =>
        client.send(
          new DescribeScalingActivitiesCommand({ AutoScalingGroupName: group, MaxRecords, NextToken }),
          options,
        ),
      );
      for await (const { Activities = [] } of pages) {
        yield Activities.map(({ StartTime, Description = '', Cause, StatusCode, StatusMessage = '' }) => ({
          at: toInstant(StartTime ?? 0),
          causes: [Description, Cause],
          failure: StatusCode === 'Failed' && !INSTANCE_ACTIVITY.test(Description) ? StatusMessage : null,
        }));
      }
    },

    async put({ group, name }, values) {
      const command = new PutScheduledUpdateGroupActionCommand({
        AutoScalingGroupName: group,
        ScheduledActionName: name,
        Recurrence: values.schedule ?? undefined,
        TimeZone: values.timeZone ?? undefined,
        ...toTimes(values),
        MinSize: values.minSize ?? undefined,
        MaxSize: values.maxSize ?? undefined,
        DesiredCapacity: values.desiredCapacity ?? undefined,
      });
      await aws.call('autoscaling:PutScheduledUpdateGroupAction', (options) => client.send(command, options));
    },

    async delete({ group, name }) {
      const command = new DeleteScheduledActionCommand({
        AutoScalingGroupName: group,
        ScheduledActionName: name,
      });
      await aws.call('autoscaling:DeleteScheduledAction', (options) => client.send(command, options));
    },
  };
  return scalingApi(service);
}
