import {
  DescribeServicesCommand,
  ECSClient,
  UpdateServiceCommand,
  type DeploymentConfiguration,
} from '@aws-sdk/client-ecs';
import { chunks, unique } from '../model/collections.js';
import type { Identity } from '../model/resource.js';
import type { ServiceValues } from '../model/values.js';
import { awsErrorName } from './call.js';
import type { Connection } from './connection.js';
import { fromService } from './shapes.js';

const SERVICES_PER_CALL = 10;

export interface LiveService {
  readonly values: ServiceValues;
  /** Whole, since it must be sent back whole. */
  readonly deployment: DeploymentConfiguration;
}

/** The active services among `names`, by name. */
export async function describeServices(
  aws: Connection,
  cluster: string,
  names: readonly string[],
): Promise<Map<string, LiveService>> {
  const found = new Map<string, LiveService>();
  for (const services of chunks(unique(names), SERVICES_PER_CALL)) {
    const command = new DescribeServicesCommand({ cluster, services });
    const answer = await aws
      .call('ecs:DescribeServices', (options) => aws.client(ECSClient).send(command, options))
      .catch((error: unknown) => {
        if (awsErrorName(error) !== 'ClusterNotFoundException') throw error;
      });
    for (const service of answer?.services ?? []) {
      if (service.status === 'INACTIVE' || service.status === 'DRAINING') continue;
      found.set(service.serviceName ?? '', {
        values: fromService(service),
        deployment: service.deploymentConfiguration ?? {},
      });
    }
  }
  return found;
}

export async function updateDeployment(
  aws: Connection,
  { cluster, name }: Identity<'ecs-service'>,
  deploymentConfiguration: DeploymentConfiguration,
): Promise<void> {
  const command = new UpdateServiceCommand({ cluster, service: name, deploymentConfiguration });
  await aws.call('ecs:UpdateService', (options) => aws.client(ECSClient).send(command, options));
}
