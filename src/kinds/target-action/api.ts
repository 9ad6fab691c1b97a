import {
  ApplicationAutoScalingClient,
  DeleteScheduledActionCommand,
  DescribeScalableTargetsCommand,
  DescribeScalingActivitiesCommand,
  DescribeScheduledActionsCommand,
  PutScheduledActionCommand,
  ServiceNamespace,
  type ScalableDimension,
} from '@aws-sdk/client-application-auto-scaling';
import type { Connection } from '../../aws/connection.js';
import { chunks, groupBy, unique } from '../../model/collections.js';
import { toInstant } from '../../model/instant.js';
import type { Identity } from '../../model/resource.js';
import type { ActionApi } from '../kind.js';
import type { LiveParent } from '../live-data.js';
import { scalingApi, toTimes, type ScalingService } from '../scaling-service.js';
import { fromAction, fromTarget } from './shapes.js';

const MaxResults = 50;

interface ApiTargetKeys {
  ServiceNamespace: ServiceNamespace;
  ResourceId: string;
  ScalableDimension: ScalableDimension;
}

/** The names pass unchecked, since AWS may know namespaces that this SDK does not. */
function keysOf({ namespace, resourceId, dimension }: Identity<'target-action'>): ApiTargetKeys {
  return {
    ServiceNamespace: namespace as ServiceNamespace,
    ResourceId: resourceId,
    ScalableDimension: dimension as ScalableDimension,
  };
}

/** Application Auto Scaling, which lists one namespace at a time. */
export function connect(aws: Connection): ActionApi<'target-action'> {
  const client = aws.client(ApplicationAutoScalingClient);
  const service: ScalingService<'target-action'> = {
    kind: 'target-action',
    listingOf: ({ namespace }) => namespace,
    everyListing: Object.values(ServiceNamespace).map((namespace) => ({
      namespace,
      resourceId: '',
      dimension: '',
      name: '',
    })),

    async *actions(like, extent) {
      const keys = keysOf(like);
      const filter = {
        all: { ServiceNamespace: keys.ServiceNamespace },
        parent: keys,
        one: { ...keys, ScheduledActionNames: [like.name] },
      }[extent];
      const pages = aws.pages('application-autoscaling:DescribeScheduledActions', (NextToken, options) =>
        client.send(new DescribeScheduledActionsCommand({ ...filter, MaxResults, NextToken }), options),
      );
      for await (const { ScheduledActions = [], NextToken } of pages)
        yield { items: ScheduledActions.map(fromAction), isLast: !NextToken };
    },

    async parents(identities) {
      const targets: LiveParent[] = [];
      for (const [ServiceNamespace, keys] of groupBy(identities.map(keysOf), (key) => key.ServiceNamespace)) {
        for (const ResourceIds of chunks(unique(keys.map(({ ResourceId }) => ResourceId)), MaxResults)) {
          const pages = aws.pages('application-autoscaling:DescribeScalableTargets', (NextToken, options) =>
            client.send(
              new DescribeScalableTargetsCommand({ ServiceNamespace, ResourceIds, MaxResults, NextToken }),
              options,
            ),
          );
          for await (const { ScalableTargets = [] } of pages)
            targets.push(...ScalableTargets.map(fromTarget));
        }
      }
      return targets;
    },

    async *activities(identity) {
      const pages = aws.pages('application-autoscaling:DescribeScalingActivities', (NextToken, options) =>
        client.send(
          new DescribeScalingActivitiesCommand({ ...keysOf(identity), MaxResults, NextToken }),
          options,
        ),
      );
      for await (const { ScalingActivities = [] } of pages) {
        yield ScalingActivities.map(({ StartTime, Cause, StatusCode, StatusMessage = '' }) => ({
          at: toInstant(StartTime ?? 0),
          causes: [Cause],
          failure: StatusCode === 'Failed' ? StatusMessage : null,
        }));
      }
    },

    async put(identity, values) {
      const command = new PutScheduledActionCommand({
        ...keysOf(identity),
        ScheduledActionName: identity.name,
        Schedule: values.schedule ?? undefined,
        Timezone: values.timeZone ?? undefined,
        ...toTimes(values),
        ScalableTargetAction: {
          MinCapacity: values.minSize ?? undefined,
          MaxCapacity: values.maxSize ?? undefined,
        },
      });
      await aws.call('application-autoscaling:PutScheduledAction', (options) =>
        client.send(command, options),
      );
    },

    async delete(identity) {
      const command = new DeleteScheduledActionCommand({
        ...keysOf(identity),
        ScheduledActionName: identity.name,
      });
      await aws.call('application-autoscaling:DeleteScheduledAction', (options) =>
        client.send(command, options),
      );
    },
  };
  return scalingApi(service);
}
