import { effective, isIgnored } from '../../kinds/effective.js';
import type { Resource } from '../../model/resource.js';
import { hasUnappliedEdit } from '../../schedule/intended.js';

/** Whether a service is known to be a replica service under the ECS deployment controller. */
export function isRollingReplica(service: Pick<Resource<'ecs-service'>, 'stored' | 'declared'>): boolean {
  const strategy = effective(service, 'strategy', null);
  const controller = effective(service, 'controller', null);
  return (strategy === null || strategy === 'REPLICA') && (controller === null || controller === 'ECS');
}

/** Whether an ECS service was last applied with a minimum healthy percent of 0. */
export function intendsZeroPercent(service: Resource<'ecs-service'>): boolean {
  const { stored, declared } = service;
  const declaration = declared.minimumPercent;
  if (!stored || declaration === 'omitted') return false;
  const wanted = isIgnored(service, 'minimumPercent') ? undefined : declaration?.value;
  if (stored.minimumPercent === 0) return wanted !== 100;
  // A refresh stores the 100 that replaced the 0, so the declared value counts as well.
  return wanted === 0 && !hasUnappliedEdit(service, 'minimumPercent');
}
