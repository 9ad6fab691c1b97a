import { DescribeServicesCommand, ECSClient, UpdateServiceCommand, type Service } from '@aws-sdk/client-ecs';
import type { Connection } from '../../aws/connection.js';
import { awsErrorName } from '../../aws/failures.js';
import { chunks, groupBy, unique } from '../../model/collections.js';
import type { LiveApi } from '../kind.js';
import { fromService } from './shapes.js';

const SERVICES_PER_CALL = 10;

export function connect(aws: Connection): LiveApi<'ecs-service'> {
  const client = aws.client(ECSClient);
  const describeActive = async (cluster: string, services: string[]): Promise<Service[]> => {
    const command = new DescribeServicesCommand({ cluster, services });
    const answer = await aws
      .call('ecs:DescribeServices', (options) => client.send(command, options))
      .catch((error: unknown) => {
        if (awsErrorName(error) !== 'ClusterNotFoundException') throw error;
      });
    return answer?.services?.filter(({ status }) => status !== 'INACTIVE' && status !== 'DRAINING') ?? [];
  };

  return {
    async readAll(identities, data) {
      for (const [cluster, wanted] of groupBy(identities, (identity) => identity.cluster)) {
        for (const names of chunks(unique(wanted.map(({ name }) => name)), SERVICES_PER_CALL))
          for (const service of await describeActive(cluster, names)) data.add(fromService(cluster, service));
        for (const identity of wanted) data.family({ kind: 'ecs-service', identity }).isComplete = true;
      }
    },

    async readOne({ cluster, name }) {
      const [service] = await describeActive(cluster, [name]);
      if (!service) return null;
      return {
        values: fromService(cluster, service).values,
        async write({ minimumPercent, maximumPercent }) {
          // Sent back whole, since AWS does not say whether it keeps the parts that are left out.
          const deploymentConfiguration = {
            ...service.deploymentConfiguration,
            minimumHealthyPercent: minimumPercent ?? undefined,
            maximumPercent: maximumPercent ?? undefined,
          };
          const command = new UpdateServiceCommand({ cluster, service: name, deploymentConfiguration });
          await aws.call('ecs:UpdateService', (options) => client.send(command, options));
        },
      };
    },
  };
}
