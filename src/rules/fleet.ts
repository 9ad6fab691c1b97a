import { isAction, isParent } from '../kinds/index.js';
import { familyKey, hasIdentity, placeKey } from '../kinds/keys.js';
import { cached, groupBy, unique } from '../model/collections.js';
import type { ActionKind, ParentKind } from '../model/resource.js';
import type { Subject } from '../model/subject.js';

type Action = Subject<ActionKind>;
type Parent = Subject<ParentKind>;

/** What a rule may know of the other resources in the scan. */
export interface Fleet {
  /** The group or scalable target that an action resizes, from its own state or another. */
  parentOf(action: Action): Parent | undefined;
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

function familyOf(action: Action): string {
  return hasIdentity(action)
    ? familyKey(action)
    : `${action.source} ${action.parentAddress ?? action.address}`;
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
  const parents = subjects.filter(isParent);
  const parentsByAddress = groupBy(parents, ({ source, address }) => `${source} ${address}`);
  const parentsByName = groupBy(parents.filter(hasIdentity), (parent) => realmOf(parent) + familyKey(parent));
  const families = [
    ...groupBy(subjects.filter(isAction), (action) => realmOf(action) + familyOf(action)).values(),
  ];
  const [siblings, twins] = [byMember(families), byMember(families.flatMap(namesakesIn))];

  const findParent = (action: Action): Parent | undefined => {
    const { source, parentAddress } = action;
    const referenced =
      parentAddress === undefined ? undefined : parentsByAddress.get(`${source} ${parentAddress}`)?.[0];
    if (referenced || !hasIdentity(action)) return referenced;
    const named = parentsByName.get(realmOf(action) + familyKey(action));
    return named?.find((parent) => parent.source === source) ?? named?.[0];
  };
  const found = new Map<Action, Parent | undefined>();

  return {
    parentOf: (action) => cached(found, action, () => findParent(action)),
    siblingsOf: (action) => siblings.get(action)?.filter((other) => other !== action) ?? [],
    twinsOf: (action) => twins.get(action)?.filter((other) => other !== action) ?? [],
  };
}
