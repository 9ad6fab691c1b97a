import { isAction, isParent } from '../kinds/index.js';
import type { Resource } from '../model/resource.js';
import type { Notice } from '../model/results.js';
import type { State } from '../model/state.js';
import type { Field } from '../model/values.js';
import { isUnscheduled } from '../state/attributes.js';
import type { Declarations, ResourceDraft } from '../state/resource.js';
import { parseAddress } from './address.js';
import { fieldsFromClock, ignoredFields, knownNamesOf, nameKeysOf, parentAddressOf } from './arguments.js';
import type { Configuration } from './configuration.js';
import type { Unknown } from './evaluate/value.js';
import { Evaluation } from './evaluation.js';
import type { Instance } from './instance.js';
import { isPartial } from './module.js';
import { handoverOf, wouldShow } from './moves.js';
import { originsOf } from './origins/origin.js';
import { resizedAddressOf } from './origins/resized.js';
import { unknownFields, type UnknownEntry } from './unknowns.js';
import { withUnreadSchedules } from './unread.js';

type StateResources = Pick<State, 'resources' | 'unreadable'> & Partial<Pick<State, 'format'>>;

interface DeclaredState {
  readonly resources: Resource[];
  readonly unknown: UnknownEntry[];
  readonly notices: Notice[];
}

/**
 * The state's resources with what their author declared, then the resources that are not in state yet. A plan's values
 * win over the configuration's, and the plan alone then says which resources are about to exist.
 */
export function declare(
  state: StateResources,
  configuration: Configuration | null,
  plan?: State,
): DeclaredState {
  const { resources } = state;
  if (resources.some(({ tool }) => tool !== 'terraform'))
    return { resources: [...resources], unknown: [], notices: [] };

  const isPlan = state.format === 'terraform-plan' || resources.some(({ planned }) => planned !== undefined);
  const evaluation = configuration?.root
    ? new Evaluation(configuration.root, configuration, resources)
    : null;
  const current = (address: string): string => evaluation?.currentAddress(address) ?? address;
  const planned = new Map((isPlan ? resources : plan?.resources)?.map((item) => [item.address, item]));

  const mismatches =
    configuration && !isPlan ? evaluation?.mismatches(resources, configuration.loading) : undefined;
  const unknownByAddress = new Map<string, ReadonlyMap<Field, Unknown>>();
  const annotate = (resource: Resource): Resource => {
    const instance = evaluation?.find(resource.address);
    const fromPlan = planned.get(resource.address) ?? planned.get(current(resource.address));
    const written = instance && evaluation?.declared(instance, isPlan ? null : resource.stored);
    if (written && !isPlan) unknownByAddress.set(resource.address, written.unknown);
    const declared: Declarations = {
      ...(isPlan ? omissionsIn(written?.declared) : written?.declared),
      ...fromPlan?.declared,
    };
    const handover = !instance && handoverOf(configuration?.root, parseAddress(current(resource.address)));
    const nameMismatch = mismatches?.get(resource.address);
    const providerVersion = fromPlan?.providerVersion ?? configuration?.providerVersion;
    const region = resource.place.region ?? (instance && evaluation?.region(instance)) ?? null;
    return Object.assign({}, resource, {
      place: { ...resource.place, region },
      declared,
      ...(fromPlan?.parentAddress && { parentAddress: fromPlan.parentAddress }),
      ...(instance && detailsOf(instance)),
      ...(instance && originsOf(instance, written?.unknown)),
      ...(instance && !resource.identity && whereUnnamed(instance)),
      ...(handover && { handover }),
      ...(nameMismatch && { nameMismatch }),
      ...(providerVersion && { providerVersion }),
    });
  };

  const finish = (all: Resource[]): DeclaredState => {
    const linked = linkToParents(evaluation ? withNameKeys(all, evaluation) : all, current);
    const hasPlan = isPlan || plan !== undefined;
    const unknown = [
      ...((!hasPlan && evaluation?.unknownInstances()) || []),
      ...all.flatMap((resource) => unknownFields(resource, unknownByAddress.get(resource.address), hasPlan)),
    ];
    const hosted = withUnreadSchedules(linked, configuration, current);
    return {
      resources: hosted.resources,
      unknown,
      notices: [...(evaluation?.notices() ?? []), ...hosted.notices],
    };
  };

  const known = resources.map(annotate);
  if (isPlan) return finish(known);

  const unreadable = state.unreadable.flatMap(({ address }) => address ?? []);
  const taken = new Set(
    [...resources.map(({ address }) => address), ...unreadable].flatMap((at) => [at, current(at)]),
  );
  const candidates = plan
    ? plan.resources.filter(({ address }) => !taken.has(address)).map(withoutHistory)
    : evaluation
      ? configuredBeside(taken, evaluation)
      : [];
  const orphans = known.filter(({ address, block }) => !block && !planned.has(address));
  const movesUnknown = !plan && isPartial(configuration?.root);
  const fresh = candidates.map(annotate).filter((one) => !isUnscheduled(one));
  const added = fresh.filter(
    (resource) => !orphans.some((orphan) => mayBeRenamed(orphan, resource, movesUnknown)),
  );
  const removed = new Set(
    orphans.filter(
      (orphan) =>
        configuration &&
        wouldShow(configuration, current(orphan.address)) &&
        !fresh.some((resource) => mayBeRenamed(orphan, resource, movesUnknown)),
    ),
  );
  const marked = known.map((resource) =>
    removed.has(resource) ? { ...resource, isRemoved: true as const } : resource,
  );
  return finish([...marked, ...added]);
}

/** With a plan, only omissions are taken from the files: they may have changed since, but a plan cannot always show an omission. */
function omissionsIn(written: Declarations = {}): Declarations {
  return Object.fromEntries(Object.entries(written).filter(([, declaration]) => declaration === 'omitted'));
}

/** Adds `nameKeys`, which match resources by the expressions that name them. A root whose resources all have a name in state needs no keys. */
function withNameKeys(resources: Resource[], evaluation: Evaluation): Resource[] {
  if (resources.every(({ stored, identity }) => stored && identity)) return resources;
  return resources.map((resource) => {
    const instance = evaluation.find(resource.address);
    const nameKeys = instance && nameKeysOf(instance);
    return nameKeys ? { ...resource, nameKeys } : resource;
  });
}

function detailsOf(instance: Instance): Pick<Resource, 'block' | 'ignored' | 'fromClock' | 'parentAddress'> {
  const ignored = ignoredFields(instance);
  const fromClock = fieldsFromClock(instance);
  const parentAddress = parentAddressOf(instance);
  return {
    block: instance.block,
    ...(ignored.length > 0 && { ignored }),
    ...(fromClock.length > 0 && { fromClock }),
    ...(parentAddress && { parentAddress }),
  };
}

/** What identifies a resource while some of its names are computed. */
function whereUnnamed(instance: Instance): Pick<Resource, 'knownNames' | 'resizedAddress'> {
  const resizedAddress = resizedAddressOf(instance);
  return { knownNames: knownNamesOf(instance), ...(resizedAddress && { resizedAddress }) };
}

function configuredBeside(taken: ReadonlySet<string>, evaluation: Evaluation): Resource[] {
  const place = { partition: null, account: null, region: null };
  return [...evaluation.instances()]
    .filter(([address]) => !taken.has(address))
    .map(([address, instance]) =>
      withoutHistory({
        ...instance,
        tool: 'terraform',
        address,
        identity: evaluation.identity(instance),
        place,
      }),
    );
}

type ResourceNames = Pick<
  ResourceDraft,
  'kind' | 'isCloudControl' | 'tool' | 'address' | 'identity' | 'place'
>;

function withoutHistory({ kind, isCloudControl, tool, address, identity, place }: ResourceNames): Resource {
  return {
    kind,
    ...(isCloudControl && { isCloudControl }),
    tool,
    address,
    identity,
    place,
    stored: null,
    declared: {},
  } as Resource;
}

/** Whether a new block may be a stored resource under another name, which must not be reported twice. */
function mayBeRenamed(orphan: Resource, added: Resource, movesUnknown: boolean): boolean {
  if (orphan.kind !== added.kind) return false;
  if (movesUnknown) return true;
  const regions = [orphan.place.region, added.place.region];
  if (!added.identity || (!regions.includes(null) && regions[0] !== regions[1])) return false;
  const stored: Readonly<Record<string, string>> = orphan.identity ?? {};
  return Object.entries(added.identity).every(([part, name]) => stored[part] === name);
}

/** Gives each action its parent's reported address. A new action also gets the account and region of its stored parent. */
function linkToParents(resources: readonly Resource[], current: (address: string) => string): Resource[] {
  const parents = resources.filter(isParent);
  const byAddress = new Map(parents.map((parent) => [current(parent.address), parent]));
  const byKey = new Map(parents.map((parent) => [parent.nameKeys?.parent, parent]));
  return resources.map((resource) => {
    const { parentAddress, nameKeys, place, stored } = resource;
    const parent =
      (parentAddress && byAddress.get(parentAddress)) ||
      (nameKeys?.parent && !resource.identity && isAction(resource) && byKey.get(nameKeys.parent));
    if (!parent) return resource;
    const inherits =
      !stored && parent.stored && (place.region === null || place.region === parent.place.region);
    return { ...resource, parentAddress: parent.address, place: inherits ? parent.place : place };
  });
}
