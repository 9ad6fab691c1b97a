import type { Resource } from '../../model/resource.js';
import { effective } from './effective.js';

/** Whether a service is known to be a replica service under the ECS deployment controller. */
export function isRollingReplica(service: Pick<Resource<'ecs-service'>, 'stored' | 'declared'>): boolean {
  const strategy = effective(service, 'strategy', null);
  const controller = effective(service, 'controller', null);
  return (strategy === null || strategy === 'REPLICA') && (controller === null || controller === 'ECS');
}
