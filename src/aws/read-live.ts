import { groupBy } from '../model/collections.js';
import { parentKey, type ActionName } from '../model/keys.js';
import type { ActionKind, Identity } from '../model/resource.js';
import type { Connection } from './connection.js';
import { foundOrMissing, type LiveData } from './live-data.js';
import { openScalingApi } from './open-api.js';
import type { Activity, ScalingApi } from './scaling-api.js';
import type { LiveAction } from './shapes.js';

type Api = ScalingApi<ActionKind>;

/** Up to this many groups or targets, asking for each is about as cheap as one page of a sweep. */
const ASK_EACH_UP_TO = 3;
const HISTORY_PAGES = 5;

/** Lists a whole region or namespace, unless that proves dearer than asking for each group or target. */
async function sweep(
  api: Api,
  parents: readonly [ActionName, ...ActionName[]],
): Promise<LiveAction[] | null> {
  if (parents.length <= ASK_EACH_UP_TO) return null;
  const wanted = new Set(parents.map(parentKey));
  const actions: LiveAction[] = [];
  let pagesLeft = Math.floor(parents.length / 2);
  for await (const { items, isLast } of api.actions(parents[0].identity, 'all')) {
    actions.push(...items.filter((action) => wanted.has(parentKey(action))));
    if (!isLast && --pagesLeft === 0) return null;
  }
  return actions;
}

export async function actionsOf(api: Api, parent: ActionName): Promise<LiveAction[]> {
  const actions: LiveAction[] = [];
  for await (const { items } of api.actions(parent.identity, 'parent')) actions.push(...items);
  return actions.filter((action) => parentKey(action) === parentKey(parent));
}

async function readActions(api: Api, parents: readonly ActionName[], data: LiveData): Promise<void> {
  const listings = groupBy(parents, ({ identity }) => ('namespace' in identity ? identity.namespace : ''));
  for (const listing of listings.values()) {
    const swept = await sweep(api, listing);
    for (const action of swept ?? []) data.addAction(action);
    for (const parent of listing) {
      if (!swept) for (const action of await actionsOf(api, parent)) data.addAction(action);
      data.family(parent).isComplete = true;
    }
  }
}

async function readParents(api: Api, parents: readonly ActionName[], data: LiveData): Promise<void> {
  const found = groupBy(await api.parents(parents.map(({ identity }) => identity)), parentKey);
  for (const parent of parents)
    data.family(parent).parent = foundOrMissing(found.get(parentKey(parent))?.[0].values);
}

function isRunOf(name: string, { causes }: Activity): boolean {
  return causes.some(
    (cause) =>
      cause?.endsWith(`scheduled action ${name}`) ||
      cause?.includes(`scheduled action ${name} executed`) ||
      cause?.includes(`scheduled action name ${name} was triggered`),
  );
}

async function readHistory(api: Api, parent: ActionName, data: LiveData): Promise<void> {
  const { actions, failedRuns } = data.family(parent);
  const unseen = new Set(actions.keys());
  let pagesLeft = HISTORY_PAGES;
  for await (const activities of api.activities(parent.identity)) {
    for (const name of unseen) {
      const latest = activities.find((activity) => isRunOf(name, activity));
      if (latest) unseen.delete(name);
      if (typeof latest?.failure === 'string')
        failedRuns.set(name, { at: latest.at, reason: latest.failure });
    }
    if (unseen.size === 0 || --pagesLeft === 0) return;
  }
}

/** Fills `data` with actions of one kind and what surrounds them. What was read before a failure stays. */
export async function readScaling(
  aws: Connection,
  wanted: readonly [ActionName, ...ActionName[]],
  data: LiveData,
  deep: boolean,
): Promise<void> {
  const api = await openScalingApi(aws, wanted[0].kind);
  const parents = Array.from(groupBy(wanted, parentKey).values(), ([first]) => first);
  await readActions(api, parents, data);
  await readParents(api, parents, data);
  if (!deep) return;
  for (const parent of parents)
    if (data.family(parent).actions.size > 0) await readHistory(api, parent, data);
}

export async function readServices(
  aws: Connection,
  wanted: readonly Identity<'ecs-service'>[],
  data: LiveData,
): Promise<void> {
  const { describeServices } = await import('./service-api.js');
  for (const [cluster, services] of groupBy(wanted, (service) => service.cluster)) {
    const found = await describeServices(
      aws,
      cluster,
      services.map(({ name }) => name),
    );
    for (const service of services) data.setService(service, foundOrMissing(found.get(service.name)?.values));
  }
}
