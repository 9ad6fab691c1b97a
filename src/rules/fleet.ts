import { Forecast, sortedForecasts, memberName, type Family } from '../forecast/forecast.js';
import { resizesOf } from '../forecast/values.js';
import { computedPart } from '../kinds/computed-parts.js';
import { actionSpec, isAction, isParent, standsAlone } from '../kinds/index.js';
import {
  familyKey,
  hasIdentity,
  parentOf as namedParent,
  placeKey,
  resizedNameOf,
  scalingKey,
} from '../kinds/keys.js';
import { resizedKey, parentKindBehind, parseResized, partsOfName, parentBehind } from '../kinds/resized.js';
import { cached, groupBy, once, unique } from '../model/collections.js';
import type { ActionKind, Named, ParentKind } from '../model/resource.js';
import type { Action, Observation, Subject } from '../model/subject.js';
import type { Instant } from '../model/values.js';

type ParentSubject = Subject<ParentKind>;

/** What a rule may know of the other resources in the scan. */
export interface Fleet {
  /** The group or scalable target that an action resizes, from its own state or another. */
  parentOf(action: Action): ParentSubject | undefined;
  /** The resources that manage one live action, or will once they are created. They all share this list. */
  managersOf(action: Action): readonly Action[];
  /** A copy of that list without the action itself, which is costly among many copies of one state. */
  twinsOf(action: Action): Action[];
  /** What all the actions on this action's group or target add up to. */
  forecastOf(action: Action): Forecast;
  /** The same for a group or target, if an action on it is known. */
  forecastOn(parent: ParentSubject): Forecast | undefined;
  /** The same for an ECS service or a node group, by the target or group through which it is resized. */
  forecastThrough(resized: Subject): Forecast | undefined;
  /** One for each group or target on which an action is known, in order. */
  forecasts(): readonly Forecast[];
  /** The actions that a plan creates on a group or target whose name is computed during the apply. */
  unplacedIn(plan: string): readonly Action[];
  /** The addresses that a plan has after its apply, and those that it updates, replaces or destroys. */
  addressesIn(plan: string): Record<'kept' | 'prior', ReadonlySet<string>>;
}

/** A root with no state is checked once for each var file, and the resources of two files never meet. */
function homeOf({ source, varFile = '' }: Subject): string {
  return `${source}\0${varFile}`;
}

function isPlaced({ place, accountAssumed, stored, varFile }: Subject): boolean {
  if (!stored && varFile !== undefined) return false;
  return place.account !== null && place.region !== null && !accountAssumed;
}

/**
 * Equal names mean one thing within one account and region. A resource with no ARN, such as one that is about to
 * be created, is where the rest of its state is. If that leaves a choice, its names hold only within its state.
 */
function realmFinder(subjects: readonly Subject[]): (subject: Subject) => string {
  let placedBySource: Map<string, Subject[]> | undefined;
  let placedByFamily: Map<string, Subject[]> | undefined;
  const inferred = new Map<string, string | undefined>();
  const onlyPlace = ({ place: { region } }: Subject, others: readonly Subject[] = []): string | undefined => {
    const places = others
      .map(({ place }) => place)
      .filter((place) => region === null || region === place.region);
    const [only, other] = unique(places.map(placeKey));
    return other === undefined ? only : undefined;
  };
  // What a plan creates on a known group or target goes there, also where another plan is giving those actions up.
  const placeOfKin = (subject: Subject): string | undefined => {
    if (subject.planned !== 'create' || !hasIdentity(subject)) return undefined;
    placedByFamily ??= groupBy(subjects.filter(isPlaced).filter(hasIdentity), familyKey);
    const {
      source,
      place: { account },
    } = subject;
    const kin = placedByFamily.get(familyKey(subject)) ?? [];
    const isGivenUp = (other: Subject): boolean =>
      other.isDeleted === true && (account ?? other.place.account) === other.place.account;
    return onlyPlace(
      subject,
      kin.filter((other) => other.source === source || isGivenUp(other)),
    );
  };
  return (subject) => {
    if (isPlaced(subject)) return placeKey(subject.place);
    const ownRealm = JSON.stringify([homeOf(subject), subject.place.region]);
    const ofState = cached(inferred, ownRealm, () => {
      placedBySource ??= groupBy(subjects.filter(isPlaced), ({ source }) => source);
      return onlyPlace(subject, placedBySource.get(subject.source));
    });
    return ofState ?? placeOfKin(subject) ?? ownRealm;
  };
}

/** Gives the family of what an action that stands alone resizes. `undefined` leaves the action in a family of its own. */
function resizedFinder(
  subjects: readonly Subject[],
  prior: readonly Subject[],
): (action: Action) => string | undefined {
  const aliases = once(
    () =>
      new Map(
        subjects.filter(hasIdentity).flatMap((one) => {
          const key = one.stored && resizedKey(resizedNameOf(one));
          return key && scalingKey(one) !== familyKey(one) ? [[key, scalingKey(one)]] : [];
        }),
      ),
  );
  const replaced = once(() => groupBy(prior.filter(isAction), (one) => `${one.source} ${memberName(one)}`));
  return (action) => {
    const own = resizesOf(action);
    if (own === null) return undefined;
    // A plan may leave the input to the apply, and then the action is taken to resize what it did before.
    const key =
      resizedKey(own) ??
      resizedKey(replaced().get(`${action.source} ${memberName(action)}`)?.[0].stored?.resizes);
    if (key) return aliases().get(key) ?? key;
    return own.includes(computedPart()) ? undefined : `${homeOf(action)} ${own}`;
  };
}

/** A group or target whose name is computed is known by the expression that names it, within its state. */
function familyFinder(
  subjects: readonly Subject[],
  prior: readonly Subject[],
): (member: Action | ParentSubject) => string {
  const writtenAs = (member: Subject): string =>
    `${homeOf(member)} ${member.nameKeys?.parent ?? member.parentAddress ?? member.address}`;
  const named = subjects.filter(({ nameKeys }) => nameKeys?.parent).filter(hasIdentity);
  const names = new Map(named.map((member) => [writtenAs(member), familyKey(member)]));
  const resizedBy = resizedFinder(subjects, prior);
  return (member) =>
    (isAction(member) && standsAlone(member.kind) ? resizedBy(member) : undefined) ??
    (hasIdentity(member) ? familyKey(member) : (names.get(writtenAs(member)) ?? writtenAs(member)));
}

/** Prefers the copy in an action's own state. Most groups and targets have no action, so a list is indexed only once it is searched. */
function parentFinder(
  parents: readonly ParentSubject[],
  keyOf: (member: Action | ParentSubject) => string,
): (action: Action) => ParentSubject | undefined {
  const byKind = groupBy(parents, ({ kind }) => kind);
  const bySource = new Map([...byKind].map(([kind, all]) => [kind, groupBy(all, ({ source }) => source)]));
  const indexes = new Map<ParentSubject[], Map<string, ParentSubject[]>>();
  const search = (some: ParentSubject[] | undefined, key: string): ParentSubject | undefined =>
    some && cached(indexes, some, () => groupBy(some.filter(hasIdentity), keyOf)).get(key)?.[0];
  return (action) => {
    const [parentKind, key] = [
      actionSpec(action.kind).parent?.kind ?? parentKindBehind(resizesOf(action)),
      keyOf(action),
    ];
    if (!parentKind) return undefined;
    return search(bySource.get(parentKind)?.get(action.source), key) ?? search(byKind.get(parentKind), key);
  };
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
  return [...groupBy(managers, memberName).values()];
}

/** Blocks that give one name through one provider clash as soon as both are applied. */
function namesakesToBe(actions: readonly Action[]): Iterable<Action[]> {
  const keyed = actions.filter(({ nameKeys }) => nameKeys?.action);
  return groupBy(keyed, (action) => JSON.stringify([homeOf(action), action.nameKeys?.action])).values();
}

/** The forecast for a group or target on which AWS has actions, and no scanned state has one. */
function unmanagedOn(resource: ParentSubject & Named<ParentKind>, now: Instant): Forecast {
  // A group or target is compared by asking for its actions.
  const observations = [resource as Observation<ActionKind>];
  return new Forecast(
    { named: resource, place: resource.place, actions: [], resource, prior: [], observations },
    now,
  );
}

/** `prior` are the resources that a plan updates, replaces or destroys, as they are before its apply. */
export function indexFleet(
  subjects: readonly Subject[],
  now: Instant,
  prior: readonly Subject[] = [],
): Fleet {
  const realmOf = realmFinder([...subjects, ...prior]);
  const familyOf = familyFinder(subjects, prior);
  const keyOf = (member: Action | ParentSubject): string => realmOf(member) + familyOf(member);
  const parents = subjects.filter(isParent);
  const actions = subjects.filter(isAction);
  const referredTo = new Set(actions.map(({ parentAddress }) => parentAddress));
  const parentsByAddress = groupBy(
    parents.filter(({ address }) => referredTo.has(address)),
    (parent) => `${homeOf(parent)} ${parent.address}`,
  );
  const parentNamed = parentFinder(parents, keyOf);
  const actionsByFamily = groupBy(actions, keyOf);
  const families = [...actionsByFamily.values()];
  const [siblings, twins] = [byMember(families), byMember(families.flatMap(namesakesIn))];
  const twinsToBe = byMember(namesakesToBe(families.flat()));

  const managersOf = (action: Action): readonly Action[] => {
    const [current, coming] = [twins.get(action), twinsToBe.get(action)];
    return current && coming ? unique([...current, ...coming]) : (current ?? coming ?? [action]);
  };

  const findParent = (action: Action): ParentSubject | undefined => {
    const { parentAddress } = action;
    const referenced =
      parentAddress === undefined
        ? undefined
        : parentsByAddress.get(`${homeOf(action)} ${parentAddress}`)?.[0];
    return referenced ?? (hasIdentity(action) || standsAlone(action.kind) ? parentNamed(action) : undefined);
  };
  const found = new Map<Action, ParentSubject | undefined>();
  const parentOf = (action: Action): ParentSubject | undefined =>
    cached(found, action, () => findParent(action));

  const priorByFamily = groupBy(prior.filter(hasIdentity), (one) =>
    isAction(one) ? keyOf(one) : realmOf(one) + scalingKey(one),
  );
  const instancesOf = (action: Action): string[] => {
    const resized = parseResized(action.stored?.resizes ?? resizesOf(action));
    return resized.kind === 'instance' ? partsOfName(resized).map((name) => realmOf(action) + name) : [];
  };
  const familiesByInstance = once(() =>
    groupBy(
      families.flatMap(([first]) => instancesOf(first)),
      (name) => name,
    ),
  );
  const holders = groupBy(
    subjects.filter((one) => one.planned && !isAction(one) && !isParent(one)).filter(hasIdentity),
    (one) => realmOf(one) + scalingKey(one),
  );
  const familyAround = (action: Action): Family => {
    const key = keyOf(action);
    const actions = actionsByFamily.get(key) ?? [];
    const copies = [action, ...actions].flatMap((member) => parentOf(member) ?? []);
    // A plan that is scanned beside its state knows what the group or target will be.
    const resource = copies.find(({ planned }) => planned) ?? copies[0];
    const outgoing: Subject[] = priorByFamily.get(key) ?? [];
    return {
      named:
        (hasIdentity(action) && namedParent(action)) ||
        (resource && hasIdentity(resource)
          ? resource
          : actions.map((one) => hasIdentity(one) && namedParent(one)).find(Boolean) ||
            (parentBehind(resizesOf(action)) ?? null)),
      isShared: instancesOf(action).some((name) => (familiesByInstance().get(name)?.length ?? 0) > 1),
      place: (actions.find(({ place }) => place.account !== null) ?? action).place,
      actions,
      resource,
      prior: outgoing,
      holder: holders.get(key)?.[0],
      observations: [...actions, ...outgoing.filter(isAction)],
    };
  };
  const firstBeside = (deleted: Action): Action | undefined =>
    actionsByFamily.get(keyOf(deleted))?.[0] ?? priorByFamily.get(keyOf(deleted))?.find(isAction);
  const made = new Map<Action, Forecast>();
  const forecastOf = (action: Action): Forecast => {
    const first = (action.isDeleted ? firstBeside(action) : siblings.get(action)?.[0]) ?? action;
    return cached(made, first, () => new Forecast(familyAround(first), now));
  };
  let all: Forecast[] | undefined;
  const forecasts = (): Forecast[] => {
    if (all) return all;
    const emptied = [...priorByFamily].flatMap(([key, members]) =>
      actionsByFamily.has(key) ? [] : (members.find(isAction) ?? []),
    );
    const scheduled = parents.filter(({ neighbours }) => neighbours?.size).filter(hasIdentity);
    const unmanaged = [...groupBy(scheduled, keyOf)].flatMap(([key, [first]]) =>
      actionsByFamily.has(key) || priorByFamily.has(key) ? [] : unmanagedOn(first, now),
    );
    const managed = [...families.map(([first]) => first), ...emptied].map(forecastOf);
    return (all = sortedForecasts([...managed, ...unmanaged]));
  };
  const underEachCopy = (forecast: Forecast): [ParentSubject | undefined, Forecast][] =>
    [forecast.family.resource, ...forecast.family.actions.map(parentOf)].map((copy) => [copy, forecast]);
  let byParent: Map<ParentSubject | undefined, Forecast> | undefined;
  const underEachKey = (forecast: Forecast): [string, Forecast][] => {
    const { actions: own, resource } = forecast.family;
    const references = own.flatMap((action) =>
      action.resizedAddress ? `${homeOf(action)} ${action.resizedAddress}` : [],
    );
    const member = own[0] ?? resource;
    return [...(member ? [keyOf(member)] : []), ...references].map((key) => [key, forecast]);
  };
  let byKey: Map<string, Forecast> | undefined;
  const forecastThrough = (resized: Subject): Forecast | undefined => {
    byKey ??= new Map(forecasts().flatMap(underEachKey));
    const named = hasIdentity(resized) ? byKey.get(realmOf(resized) + scalingKey(resized)) : undefined;
    return named ?? byKey.get(`${homeOf(resized)} ${resized.address}`);
  };

  const addresses = new Map<string, ReturnType<Fleet['addressesIn']>>();
  const addressesAmong = (some: readonly Subject[], plan: string): Set<string> =>
    new Set(some.flatMap(({ source, address }) => (source === plan ? address : [])));

  const unplaced = groupBy(
    actions.filter(({ planned, identity }) => planned && !identity),
    ({ source }) => source,
  );

  return {
    unplacedIn: (plan) => unplaced.get(plan) ?? [],
    addressesIn: (plan) =>
      cached(addresses, plan, () => ({
        kept: addressesAmong(subjects, plan),
        prior: addressesAmong(prior, plan),
      })),
    parentOf,
    forecastOf,
    forecasts,
    forecastOn: (parent) => (byParent ??= new Map(forecasts().flatMap(underEachCopy))).get(parent),
    forecastThrough,
    managersOf,
    twinsOf: (action) => managersOf(action).filter((other) => other !== action),
  };
}
