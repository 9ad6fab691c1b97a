import { AwsError, type Operations } from '../call.js';
import type { DeploymentConfiguration, Service } from '../records.js';
import { defaultPercents, type Region } from '../region.js';

interface ServiceInput {
  cluster?: string;
  deploymentConfiguration?: DeploymentConfiguration;
}

interface CreateInput extends ServiceInput {
  serviceName: string;
  schedulingStrategy?: string;
  deploymentController?: { type: string };
}

type UpdateInput = ServiceInput & { service: string };

export function nameOf(nameOrArn = 'default'): string {
  return nameOrArn.slice(nameOrArn.lastIndexOf('/') + 1);
}

function invalid(message: string): AwsError {
  return new AwsError('InvalidParameterException', message);
}

/** A cluster exists once it has a service. */
function servicesOf(region: Region, cluster: string | undefined): Service[] {
  const services = region.services.all({ cluster: nameOf(cluster) });
  if (services.length === 0) throw new AwsError('ClusterNotFoundException', 'Cluster not found.');
  return services;
}

function requireActive(region: Region, input: UpdateInput): Service {
  const service = servicesOf(region, input.cluster).find(({ name }) => name === nameOf(input.service));
  if (!service) throw new AwsError('ServiceNotFoundException', 'Service not found.');
  if (service.status !== 'ACTIVE') throw new AwsError('ServiceNotActiveException', 'Service was not ACTIVE.');
  return service;
}

function checked(strategy: string | undefined, sent?: DeploymentConfiguration): DeploymentConfiguration {
  const configuration = { ...defaultPercents(strategy), ...sent };
  const { minimumHealthyPercent, maximumPercent } = configuration;
  if (minimumHealthyPercent === 100 && maximumPercent === 100)
    throw invalid(
      'Both maximumPercent and minimumHealthyPercent cannot be 100 as this will block deployments.',
    );
  if (strategy === 'DAEMON' && maximumPercent > 100)
    throw invalid('The daemon scheduling strategy does not support a maximumPercent above 100.');
  return configuration;
}

function describe(service: Service, region: Region): object {
  const { taskDefinition = `${service.name}:1` } = service.extra;
  return {
    desiredCount: 0,
    launchType: 'EC2',
    propagateTags: 'NONE',
    ...service.extra,
    serviceName: service.name,
    serviceArn: service.arn,
    clusterArn: region.arn('ecs', `cluster/${service.cluster}`),
    // Terraform's provider crashes on anything but an ARN.
    taskDefinition: region.arn('ecs', `task-definition/${nameOf(String(taskDefinition))}`),
    status: service.status,
    schedulingStrategy: service.strategy,
    deploymentController: { type: service.controller },
    deploymentConfiguration: service.deploymentConfiguration,
  };
}

/** ECS's services. They run no tasks. */
export const ecs: Operations = {
  DescribeServices({ cluster, services = [] }: { cluster?: string; services?: string[] }, { region }) {
    if (services.length === 0) throw invalid('Services cannot be empty.');
    if (services.length > 10) throw invalid('service names can have at most 10 items.');
    const held = servicesOf(region, cluster);
    const names = services.map((service) => nameOf(service));
    return {
      services: held.filter(({ name }) => names.includes(name)).map((service) => describe(service, region)),
      failures: names
        .filter((name) => !held.some((service) => service.name === name))
        .map((name) => ({ arn: region.arn('ecs', `service/${nameOf(cluster)}/${name}`), reason: 'MISSING' })),
    };
  },

  CreateService(input: CreateInput, { region }) {
    const { cluster, serviceName, schedulingStrategy, deploymentConfiguration, ...extra } = input;
    const service = region.services.put({
      cluster: nameOf(cluster),
      name: serviceName,
      strategy: schedulingStrategy,
      controller: input.deploymentController?.type,
      deploymentConfiguration: checked(schedulingStrategy, deploymentConfiguration),
      extra,
    });
    return { service: describe(service, region) };
  },

  UpdateService(input: UpdateInput, { region }) {
    const old = requireActive(region, input);
    const { deploymentConfiguration: sent } = input;
    const kept = !sent || region.behaviour.putKeepsOmitted ? old.deploymentConfiguration : {};
    const others = Object.entries(input).filter(
      ([key]) => !/^(cluster|service|deploymentConfiguration)$/.test(key),
    );
    const service = region.services.put({
      ...old,
      deploymentConfiguration: checked(old.strategy, { ...kept, ...sent }),
      extra: { ...old.extra, ...Object.fromEntries(others) },
    });
    return { service: describe(service, region) };
  },

  DeleteService(input: UpdateInput, { region }) {
    const service = region.services.put({ ...requireActive(region, input), status: 'INACTIVE' });
    return { service: describe(service, region) };
  },

  ListTagsForResource: () => ({ tags: [] }),
};
