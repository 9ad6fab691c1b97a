// What the rules need to see, beyond the resource that they judge.
import { isAction, standsAlone } from '../kinds/index.js';
import { hasIdentity } from '../kinds/keys.js';
import { unique } from '../model/collections.js';
import type { LiveKind, Named, Resource } from '../model/resource.js';
import type { Subject } from '../model/subject.js';
import type { Fleet } from './fleet.js';
import { intendsZeroPercent, isRollingReplica } from './shared/service.js';

export type Comparable = Resource & Named<LiveKind>;

/** Only what a rule needs is asked for, since every call counts against the account's rate limits. */
export function needsLive(resource: Resource): resource is Comparable {
  if (!hasIdentity(resource) || resource.planned === 'none') return false;
  // A plan has just refreshed its EventBridge schedules and rules, and reading one from AWS would reveal no other actions.
  if (standsAlone(resource.kind)) return resource.stored !== null && !resource.planned && !resource.isDeleted;
  if (resource.kind !== 'ecs-service') return isAction(resource);
  return !resource.planned && intendsZeroPercent(resource) && isRollingReplica(resource);
}

/** The other states that a repair must see: those that also manage the action, or hold the group that it must fit. */
export function witnesses(
  subject: Subject,
  fleet: Fleet,
  toAws: boolean,
  toConfiguration: boolean,
): string[] {
  if (!isAction(subject)) return [];
  const needsParent = toConfiguration && subject.parent.status !== 'found';
  const others = [
    ...(toAws ? fleet.twinsOf(subject) : []),
    ...(needsParent ? [fleet.parentOf(subject)] : []),
  ];
  return unique(others.flatMap((other) => (other && other.source !== subject.source ? other.source : [])));
}
