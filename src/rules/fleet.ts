import { cached, groupBy, unique } from '../model/collections.js';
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

function isPlaced({ place, accountAssumed }: Subject): boolean {
  return place.account !== null && place.region !== null && !accountAssumed;
}

/**
 * Equal names mean one thing within one account and region. A resource with no ARN, such as one that is about to
 * be created, is where the rest of its state is. If that leaves a choice, its names hold only within its state.
 */
function realmFinder(subjects: readonly Subject[]): (subject: Subject) => string {
  let placedBySource: Map<string, Subject[]> | undefined;
  const inferred = new Map<string, string>();
  return (subject) => {
    const { source, place } = subject;
    if (isPlaced(subject)) return placeKey(place);
    const ownRealm = JSON.stringify([source, place.region]);
    return cached(inferred, ownRealm, () => {
      placedBySource ??= groupBy(subjects.filter(isPlaced), (placed) => placed.source);
      const places = placedBySource.get(source)?.map((placed) => placed.place) ?? [];
      const [only, other] = unique(
        places.filter(({ region }) => place.region === null || region === place.region).map(placeKey),
      );
      return only !== undefined && other === undefined ? only : ownRealm;
    });
  };
}

function parentOf(action: Action): string {
  return hasIdentity(action)
    ? parentKey(action)
    : `${action.source} ${action.groupAddress ?? action.address}`;
}

/** Each member's whole group, so that no key is worked out again when a rule asks. */
function byMember(groups: Iterable<readonly Action[]>): Map<Action, readonly Action[]> {
  const index = new Map<Action, readonly Action[]>();
  for (const members of groups)
    if (members.length > 1) for (const member of members) index.set(member, members);
  return index;
}

function namesakesIn(family: readonly Action[]): Action[][] {
  // A plan that is scanned beside its own state is no second manager.
  const managers = family.filter(({ stored, identity, planned }) => stored && identity && !planned);
  return [...groupBy(managers, ({ identity }) => identity?.name).values()];
}

export function indexFleet(subjects: readonly Subject[]): Fleet {
  const realmOf = realmFinder(subjects);
  const groups = subjects.filter((subject) => subject.kind === 'group');
  const groupsByAddress = groupBy(groups, ({ source, address }) => `${source} ${address}`);
  const groupsByName = groupBy(groups.filter(hasIdentity), (group) => realmOf(group) + group.identity.name);
  const families = [
    ...groupBy(subjects.filter(isAction), (action) => realmOf(action) + parentOf(action)).values(),
  ];
  const [siblings, twins] = [byMember(families), byMember(families.flatMap(namesakesIn))];

  const findGroup = (schedule: Subject<'group-schedule'>): Subject<'group'> | undefined => {
    const { source, groupAddress, identity } = schedule;
    const referenced =
      groupAddress === undefined ? undefined : groupsByAddress.get(`${source} ${groupAddress}`)?.[0];
    if (referenced || !identity) return referenced;
    const named = groupsByName.get(realmOf(schedule) + identity.group);
    return named?.find((group) => group.source === source) ?? named?.[0];
  };
  const found = new Map<Subject, Subject<'group'> | undefined>();

  return {
    groupOf: (schedule) => cached(found, schedule, () => findGroup(schedule)),
    siblingsOf: (action) => siblings.get(action)?.filter((other) => other !== action) ?? [],
    twinsOf: (action) => twins.get(action)?.filter((other) => other !== action) ?? [],
  };
}
