import { isAction, isParent } from '../kinds/index.js';
import { familyKey, hasIdentity } from '../kinds/keys.js';
import { groupBy } from '../model/collections.js';
import type { Place, Resource } from '../model/resource.js';

/** A scalable target from before March 2023 is stored with no ARN. */
function lacksPlace(resource: Resource): boolean {
  return !resource.stored || (isParent(resource) && resource.place.account === null);
}

function sharedPlace(resources: readonly Resource[]): Place {
  const shared = (part: keyof Place): string | null => {
    const [only = null, ...others] = new Set(resources.flatMap(({ place }) => place[part] ?? []));
    return others.length === 0 ? only : null;
  };
  return { partition: shared('partition'), account: shared('account'), region: shared('region') };
}

/**
 * A resource that is not in state yet will land where all the others are, unless it says otherwise.
 * A stored group or target with no ARN is where its actions are.
 */
export function inheritPlace(resources: readonly Resource[]): readonly Resource[] {
  if (!resources.some(lacksPlace)) return resources;
  const stored = resources.filter((resource) => resource.stored);
  const common = sharedPlace(stored);
  const actionsOn = groupBy(stored.filter(isAction).filter(hasIdentity), familyKey);
  return resources.map((resource) => {
    if (!lacksPlace(resource)) return resource;
    const { place } = resource;
    const actions = resource.stored && hasIdentity(resource) ? actionsOn.get(familyKey(resource)) : undefined;
    const { partition, account, region } = actions ? sharedPlace(actions) : common;
    return {
      ...resource,
      place: {
        partition: place.partition ?? partition,
        account: place.account ?? account,
        region: place.region ?? region,
      },
    };
  });
}
