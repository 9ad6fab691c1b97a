import { groupBy } from '../model/collections.js';
import { hasIdentity, parentKey, placeKey } from '../model/keys.js';
import { isAction, type ActionKind } from '../model/resource.js';
import type { Subject } from '../model/subject.js';

type Action = Subject<ActionKind>;

/** What a rule may know of the other resources in the scan. */
export interface Fleet {
  /** The group that a schedule resizes, from its own state or another. */
  groupOf(schedule: Subject<'group-schedule'>): Subject<'group'> | undefined;
  /** The other actions on the same group or target. */
  siblingsOf(action: Action): Action[];
  /** The other resources in state that manage the very same live action. */
  twinsOf(action: Action): Action[];
}

/** Equal names mean one thing within one account and region. Where those are not sure, within one state. */
function realmOf({ place, accountAssumed, source }: Subject): string {
  const isSure = place.account !== null && place.region !== null && !accountAssumed;
  return isSure ? placeKey(place) : JSON.stringify([source, place.region]);
}

function familyOf(action: Action): string {
  const parent = hasIdentity(action)
    ? parentKey(action)
    : `${action.source} ${action.groupAddress ?? action.address}`;
  return realmOf(action) + parent;
}

export function indexFleet(subjects: readonly Subject[]): Fleet {
  const groups = subjects.filter((subject) => subject.kind === 'group');
  const groupsByAddress = groupBy(groups, ({ source, address }) => `${source} ${address}`);
  const groupsByName = groupBy(groups.filter(hasIdentity), (group) => realmOf(group) + group.identity.name);
  const actions = subjects.filter(isAction);
  const families = groupBy(actions, familyOf);
  const nameOf = (action: Action): string => familyOf(action) + (action.identity?.name ?? '');
  const namesakes = groupBy(
    // A plan that is scanned beside its own state is no second manager.
    actions.filter((action) => action.stored && action.identity && !action.planned),
    nameOf,
  );

  return {
    groupOf(schedule) {
      const referenced = groupsByAddress.get(`${schedule.source} ${schedule.groupAddress ?? ''}`)?.[0];
      if (referenced || !schedule.identity) return referenced;
      const named = groupsByName.get(realmOf(schedule) + schedule.identity.group);
      return named?.find(({ source }) => source === schedule.source) ?? named?.[0];
    },
    siblingsOf: (action) => families.get(familyOf(action))?.filter((other) => other !== action) ?? [],
    twinsOf: (action) =>
      (action.stored && namesakes.get(nameOf(action))?.filter((other) => other !== action)) ?? [],
  };
}
