import pLimit from 'p-limit';
import { isParent } from '../kinds/index.js';
import { familyKey, hasIdentity, placeKey } from '../kinds/keys.js';
import { UNKNOWN } from '../kinds/live-data.js';
import { cached, groupBy } from '../model/collections.js';
import { toProblem, type Problem } from '../model/errors.js';
import { startPhase } from '../model/events.js';
import type { Kind, Resource, Scope } from '../model/resource.js';
import type { Observation } from '../model/subject.js';
import { needsLive, type Comparable } from '../rules/evidence.js';
import { NOT_RECORDED, type Answer, type LiveSource } from './live-source.js';
import type { ScanOptions } from './options.js';

export interface Comparison {
  /** Absent where the resource could not even be placed. */
  readonly seen?: Observation<Kind> & { readonly place: Scope };
  readonly problem?: Problem;
}

/** A resource that is not in state yet, or is about to change, has no live twin: only its surroundings count. */
function hasLiveTwin({ stored, planned }: Resource): boolean {
  return stored !== null && planned === undefined;
}

function conclude(
  resource: Comparable,
  place: Scope,
  { data, problems }: Answer,
  options: ScanOptions,
): Comparison {
  const observation = data.observe(resource);
  const accountAssumed = resource.place.account === null && options.account === undefined;
  const problem = problems[resource.kind];
  if (!hasLiveTwin(resource))
    return { seen: { ...observation, live: UNKNOWN, failedRun: undefined, place, accountAssumed }, problem };
  const isUnanswered = observation.live.status === 'unknown';
  return {
    seen: { ...observation, place, accountAssumed },
    problem: problem ?? (isUnanswered ? NOT_RECORDED : undefined),
  };
}

/**
 * Reads live values for the `wanted` resources, once for each account, region and set of credentials. The others are placed all the same:
 * one with no ARN may turn out to manage the same action as a wanted one.
 */
export async function compare(
  sources: ReadonlyMap<Resource, LiveSource>,
  wanted: ReadonlySet<Resource>,
  options: ScanOptions,
  concurrency: number,
): Promise<Map<Resource, Comparison>> {
  const comparisons = new Map<Resource, Comparison>();
  const scopes = new Map<LiveSource, Map<string, Promise<Scope>>>();
  const located: { resource: Comparable; source: LiveSource; scope: Scope }[] = [];
  for (const [resource, source] of sources) {
    if (!needsLive(resource)) continue;
    const known = cached(scopes, source, () => new Map<string, Promise<Scope>>());
    try {
      located.push({
        resource,
        source,
        scope: await cached(known, placeKey(resource.place), () => source.locate(resource.place)),
      });
    } catch (error) {
      options.signal?.throwIfAborted();
      const problem = toProblem(error);
      if (hasLiveTwin(resource) || problem.code !== 'not-compared') comparisons.set(resource, { problem });
    }
  }

  // The bounds of a wanted group or target follow from its actions.
  const parents = new Set([...wanted].filter(isParent).filter(hasIdentity).map(familyKey));
  const isWanted = (resource: Comparable): boolean =>
    wanted.has(resource) || parents.has(familyKey(resource));
  const batches = [...groupBy(located, ({ source }) => source).values()]
    .flatMap((own) => [...groupBy(own, ({ scope }) => placeKey(scope)).values()])
    .filter((batch) => batch.some(({ resource }) => isWanted(resource)));
  const advance = startPhase(options.onEvent, 'comparing', batches.length);
  await pLimit(concurrency).map(batches, async (batch) => {
    const [{ scope, source }] = batch;
    const answer = await source.read(
      scope,
      batch.flatMap(({ resource }) => (isWanted(resource) ? resource : [])),
    );
    for (const { resource } of batch) if (resource.secret) answer.data.conceal(resource, resource.secret);
    for (const { resource } of batch) comparisons.set(resource, conclude(resource, scope, answer, options));
    advance();
  });
  return comparisons;
}
