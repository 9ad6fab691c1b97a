// What EC2 Auto Scaling and Application Auto Scaling share: how their actions are read in few calls, and their shapes.
import { groupBy } from '../model/collections.js';
import { toInstant } from '../model/instant.js';
import type { ActionKind, Identity, Named } from '../model/resource.js';
import type { ActionValues, Instant } from '../model/values.js';
import { familyKey } from './keys.js';
import type { ActionApi } from './kind.js';
import type { LiveData, LiveMember, LiveParent } from './live-data.js';

interface Activity {
  readonly at: Instant;
  /** The texts in which AWS names the action behind it. */
  readonly causes: readonly (string | undefined)[];
  /** AWS's reason, if the activity failed. */
  readonly failure: string | null;
}

/** An action's `Identity` stands here for the group or target that it names. */
export interface ScalingService<K extends ActionKind> {
  readonly kind: K;
  /** Equal for the groups or targets whose actions one Describe call can list together. */
  listingOf(identity: Identity<K>): string;
  /** One identity in each listing that an account and region have. */
  readonly everyListing: readonly Identity<K>[];
  /** Lists, page by page, the action `like`, all actions on its group or target, or all in its region or namespace. */
  actions(
    like: Identity<K>,
    extent: 'one' | 'parent' | 'all',
  ): AsyncIterable<{ items: LiveMember<ActionKind>[]; isLast: boolean }>;
  parents(identities: readonly Identity<K>[]): Promise<LiveParent[]>;
  /** Newest first. */
  activities(identity: Identity<K>): AsyncIterable<readonly Activity[]>;
  /** Sends every field that is set. */
  put(identity: Identity<K>, values: ActionValues): Promise<void>;
  delete(identity: Identity<K>): Promise<void>;
}

type Service = ScalingService<ActionKind>;
type ActionName = Named<ActionKind>;

/** Up to this many groups or targets, asking for each is about as cheap as one page of a sweep. */
const ASK_EACH_UP_TO = 3;
const HISTORY_PAGES = 5;

/** Lists a whole region or namespace, unless that proves dearer than asking for each group or target. */
async function sweep(
  service: Service,
  families: readonly [ActionName, ...ActionName[]],
): Promise<LiveMember<ActionKind>[] | null> {
  if (families.length <= ASK_EACH_UP_TO) return null;
  const wanted = new Set(families.map(familyKey));
  const actions: LiveMember<ActionKind>[] = [];
  let pagesLeft = Math.floor(families.length / 2);
  for await (const { items, isLast } of service.actions(families[0].identity, 'all')) {
    actions.push(...items.filter((action) => wanted.has(familyKey(action))));
    if (!isLast && --pagesLeft === 0) return null;
  }
  return actions;
}

async function actionsAt(
  service: Service,
  action: ActionName,
  extent: 'one' | 'parent',
): Promise<LiveMember<ActionKind>[]> {
  const actions: LiveMember<ActionKind>[] = [];
  for await (const { items } of service.actions(action.identity, extent)) actions.push(...items);
  return actions.filter((other) => familyKey(other) === familyKey(action));
}

async function readActions(service: Service, families: readonly ActionName[], data: LiveData): Promise<void> {
  for (const listing of groupBy(families, ({ identity }) => service.listingOf(identity)).values()) {
    const swept = await sweep(service, listing);
    for (const action of swept ?? []) data.add(action);
    for (const family of listing) {
      if (!swept) for (const action of await actionsAt(service, family, 'parent')) data.add(action);
      data.family(family).isComplete = true;
    }
  }
}

function isRunOf(name: string, { causes }: Activity): boolean {
  return causes.some(
    (cause) =>
      cause?.endsWith(`scheduled action ${name}`) ||
      cause?.includes(`scheduled action ${name} executed`) ||
      cause?.includes(`scheduled action name ${name} was triggered`),
  );
}

async function readHistory(service: Service, family: ActionName, data: LiveData): Promise<void> {
  const { members, failedRuns } = data.family(family);
  const unseen = new Set(members.keys());
  if (unseen.size === 0) return;
  let pagesLeft = HISTORY_PAGES;
  for await (const activities of service.activities(family.identity)) {
    for (const name of unseen) {
      const latest = activities.find((activity) => isRunOf(name, activity));
      if (latest) unseen.delete(name);
      if (typeof latest?.failure === 'string')
        failedRuns.set(name, { at: latest.at, reason: latest.failure });
    }
    if (unseen.size === 0 || --pagesLeft === 0) return;
  }
}

export function scalingApi(service: Service): ActionApi<ActionKind> {
  const named = (identity: Identity<ActionKind>): ActionName =>
    ({ kind: service.kind, identity }) as ActionName;
  return {
    async readAll(identities, data, deep) {
      const families = Array.from(groupBy(identities.map(named), familyKey).values(), ([first]) => first);
      await readActions(service, families, data);
      const parents = await service.parents(families.map(({ identity }) => identity));
      for (const family of families) data.family(family).parent = { status: 'missing' };
      for (const parent of parents) data.add(parent);
      if (deep) for (const family of families) await readHistory(service, family, data);
    },

    async readEvery(data) {
      for (const like of service.everyListing)
        for await (const { items } of service.actions(like, 'all'))
          for (const action of items) data.add(action);
    },

    async readOne(identity) {
      const actions = await actionsAt(service, named(identity), 'one');
      const live = actions.find((action) => action.identity.name === identity.name);
      return live
        ? {
            values: live.values,
            incarnation: live.incarnation,
            arn: live.arn,
            write: (values) => service.put(identity, values),
          }
        : null;
    },

    create: (identity, values) => service.put(identity, values),
    delete: (identity) => service.delete(identity),
  };
}

export function fromTimes(shape: {
  StartTime?: Date;
  EndTime?: Date;
}): Pick<ActionValues, 'startTime' | 'endTime'> {
  const { StartTime, EndTime } = shape;
  return { startTime: StartTime ? toInstant(StartTime) : null, endTime: EndTime ? toInstant(EndTime) : null };
}

export function toTimes({ startTime, endTime }: ActionValues): { StartTime?: Date; EndTime?: Date } {
  return {
    StartTime: startTime ? new Date(startTime) : undefined,
    EndTime: endTime ? new Date(endTime) : undefined,
  };
}
