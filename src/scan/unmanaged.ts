// Finds the groups and targets whose only scheduled actions are unmanaged, where the scan has not asked about them.
import pLimit from 'p-limit';
import { Forecast, sortedForecasts } from '../forecast/forecast.js';
import { resizesOf } from '../forecast/values.js';
import { isParent, LIVE_KINDS } from '../kinds/index.js';
import { anyActionOn, familyKey, hasIdentity, parentOf, placeKey } from '../kinds/keys.js';
import { resizedKey, parentBehind } from '../kinds/resized.js';
import { cached, groupBy } from '../model/collections.js';
import type { UnknownValue } from '../model/coverage.js';
import { toProblem, type Problem } from '../model/errors.js';
import type { ActionKind, Scope } from '../model/resource.js';
import type { ScanResult, StateReport } from '../model/results.js';
import type { Observation, Subject } from '../model/subject.js';
import { isOutOfReach } from './compare.js';
import { uncoveredEntry } from './coverage.js';
import { notCompared } from './judge-state.js';
import type { LiveSource } from './live-source.js';
import type { ScanOptions } from './options.js';
import { isListed } from './select.js';
import type { FleetScan } from './scan-fleet.js';

/** `mentioned`: the groups and targets in the scanned states. Or all actions of some kinds in their accounts and regions. */
export type ListingScope = 'mentioned' | readonly ActionKind[];

interface Batch {
  readonly source: LiveSource;
  readonly scope: Scope;
  subjects: Subject[];
}

type Complain = (subject: Subject, problem: Problem) => void;

async function byScope(
  subjects: readonly Subject[],
  source: LiveSource,
  complain: Complain,
): Promise<Batch[]> {
  const scopes = new Map<string, Batch>();
  for (const together of groupBy(subjects, ({ place }) => placeKey(place)).values()) {
    try {
      const scope = await source.locate(together[0].place);
      const found = cached(scopes, placeKey(scope), () => ({ source, scope, subjects: [] }));
      found.subjects = found.subjects.concat(together);
    } catch (error) {
      for (const subject of together) complain(subject, toProblem(error));
    }
  }
  return [...scopes.values()];
}

/** The keys under which `LiveData` may have a forecast's actions, each after its place. */
function keysOf({ family: { place, named, actions } }: Forecast): string[] {
  const own = actions
    .filter(hasIdentity)
    .flatMap((action) => [familyKey(action), resizedKey(resizesOf(action)) ?? []].flat());
  return [...(named ? [familyKey(named)] : []), ...own].map((key) => placeKey(place) + key);
}

/** The scan's forecasts with all that it lacks, and its result with the problems met on the way. */
export async function findUnmanaged(
  { states, fleet, result, liveSources, concurrency }: FleetScan,
  reach: ListingScope,
  options: ScanOptions,
): Promise<{ forecasts: readonly Forecast[]; result: ScanResult }> {
  if (!liveSources) return { forecasts: fleet.forecasts(), result };
  const isBare = (subject: Subject): boolean =>
    isParent(subject) && subject.stored !== null && !subject.neighbours && !fleet.forecastOn(subject);
  const wanted = states
    .flatMap(({ subjects }) => subjects)
    .filter((subject) => (reach !== 'mentioned' || isBare(subject)) && isListed(options, subject));

  const problems = new Map<string, Map<string, Problem>>();
  const complain: Complain = ({ source, address }, problem) => {
    cached(problems, source, () => new Map()).set(address, notCompared(problem, address));
  };
  const forecasts = new Set(fleet.forecasts());
  const known = new Map([...forecasts].flatMap((forecast) => keysOf(forecast).map((key) => [key, forecast])));
  const uncovered: UnknownValue[] = [];
  const search = async ({ source, scope, subjects }: Batch): Promise<void> => {
    const bare = subjects.filter(isBare);
    const answer = await (reach !== 'mentioned'
      ? source.readEvery(scope, reach)
      : source.read(
          scope,
          bare.flatMap((subject) => anyActionOn(subject) ?? []),
        ));
    for (const kind of LIVE_KINDS) {
      const [problem, [first]] = [answer.problems[kind], subjects];
      if (problem && first && isOutOfReach(kind, problem))
        uncovered.push(
          uncoveredEntry(first.source, `any ${kind} in ${scope.account}/${scope.region}`, kind, problem),
        );
      else if (problem) for (const subject of subjects) complain(subject, problem);
    }

    const resources = new Map(
      bare
        .filter(isParent)
        .filter(hasIdentity)
        .map((parent) => [familyKey(parent), parent]),
    );
    for (const [key, action] of answer.data.scheduled) {
      if (reach === 'mentioned' && !resources.has(key)) continue;
      const observation = answer.data.observe(action) as Observation<ActionKind>;
      // The scan has asked only for the schedules in state, and two targets with credentials of their own can meet in one account.
      const earlier = known.get(placeKey(scope) + key) ?? known.get(placeKey(scope) + familyKey(action));
      const named = parentOf(action) ?? parentBehind(action.values.resizes) ?? null;
      const { observations, ...family } = earlier?.family ?? {
        named,
        place: scope,
        actions: [],
        resource: resources.get(key),
        prior: [],
        observations: [],
      };
      const forecast = new Forecast({ ...family, observations: [...observations, observation] }, result.now);
      if (earlier) forecasts.delete(earlier);
      forecasts.add(forecast);
      for (const own of [placeKey(scope) + key, ...keysOf(forecast)]) known.set(own, forecast);
    }
  };
  const batches: Batch[] = [];
  for (const [source, own] of groupBy(wanted, (subject) => liveSources.get(subject.source)))
    if (source) batches.push(...(await byScope(own, source, complain)));
  await pLimit(concurrency).map(batches, search);
  options.signal?.throwIfAborted();

  const reports = result.states.map((state): StateReport => {
    const earlier = state.problems ?? [];
    const met = [...(problems.get(state.source)?.values() ?? [])].filter(
      ({ address }) => !earlier.some((problem) => problem.address === address),
    );
    const status = state.error ? 'error' : 'incomplete';
    return met.length === 0 ? state : { ...state, status, problems: [...earlier, ...met] };
  });
  const coverage = { ...result.coverage, unknown: [...uncovered, ...result.coverage.unknown] };
  return { forecasts: sortedForecasts([...forecasts]), result: { ...result, states: reports, coverage } };
}
