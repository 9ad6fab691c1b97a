// Finds the groups and targets whose only scheduled actions are unmanaged, where the scan has not asked about them.
import pLimit from 'p-limit';
import { Forecast } from '../forecast/forecast.js';
import { isParent } from '../kinds/index.js';
import { anyActionOn, familyKey, hasIdentity, parentOf, placeKey } from '../kinds/keys.js';
import { cached, groupBy } from '../model/collections.js';
import { toProblem, type Problem } from '../model/errors.js';
import type { ActionKind, Scope } from '../model/resource.js';
import type { StateReport } from '../model/results.js';
import type { Observation, Subject } from '../model/subject.js';
import { notCompared } from './judge-state.js';
import type { LiveSource } from './live-source.js';
import type { ScanOptions } from './options.js';
import { isListed } from './select.js';
import type { Survey } from './survey.js';

/** `mentioned`: the groups and targets in the scanned states. `all`: every one in their accounts and regions. */
export type Reach = 'mentioned' | 'all';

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

/** The forecasts that the survey lacks, and its states with the problems met on the way. */
export async function findUnmanaged(
  { states, fleet, result, liveSources, concurrency }: Survey,
  reach: Reach,
  options: ScanOptions,
): Promise<{ forecasts: Forecast[]; states: readonly StateReport[] }> {
  if (!liveSources) return { forecasts: [], states: result.states };
  const isBare = (subject: Subject): boolean =>
    isParent(subject) && subject.stored !== null && !subject.neighbours && !fleet.forecastOn(subject);
  const wanted = states
    .flatMap(({ subjects }) => subjects)
    .filter((subject) => (reach === 'all' || isBare(subject)) && isListed(options, subject));

  const problems = new Map<string, Map<string, Problem>>();
  const complain: Complain = ({ source, address }, problem) => {
    cached(problems, source, () => new Map()).set(address, notCompared(problem, address));
  };
  const known = new Set(
    fleet
      .forecasts()
      .flatMap(({ family: { place, named } }) => (named ? placeKey(place) + familyKey(named) : [])),
  );

  const search = async ({ source, scope, subjects }: Batch): Promise<Forecast[]> => {
    const bare = subjects.filter(isBare);
    const answer = await (reach === 'all'
      ? source.readEvery(scope)
      : source.read(
          scope,
          bare.flatMap((subject) => anyActionOn(subject) ?? []),
        ));
    for (const problem of Object.values(answer.problems))
      for (const subject of subjects) complain(subject, problem);

    const resources = new Map(
      bare
        .filter(isParent)
        .filter(hasIdentity)
        .map((parent) => [familyKey(parent), parent]),
    );
    return [...answer.data.scheduled]
      .filter(([key]) => !known.has(placeKey(scope) + key) && (reach === 'all' || resources.has(key)))
      .map(([key, action]) => {
        // Two targets with credentials of their own can meet in one account.
        known.add(placeKey(scope) + key);
        const observation = answer.data.observe(action) as Observation<ActionKind>;
        const names = { kind: action.kind, named: parentOf(action), place: scope };
        const family = {
          ...names,
          actions: [],
          resource: resources.get(key),
          displaced: [],
          observations: [observation],
        };
        return new Forecast(family, result.now);
      });
  };
  const batches: Batch[] = [];
  for (const [source, own] of groupBy(wanted, (subject) => liveSources.get(subject.source)))
    if (source) batches.push(...(await byScope(own, source, complain)));
  const found = await pLimit(concurrency).map(batches, search);
  options.signal?.throwIfAborted();

  return {
    forecasts: found.flat(),
    states: result.states.map((state): StateReport => {
      const earlier = state.problems ?? [];
      const met = [...(problems.get(state.source)?.values() ?? [])].filter(
        ({ address }) => !earlier.some((problem) => problem.address === address),
      );
      const status = state.error ? 'error' : 'incomplete';
      return met.length === 0 ? state : { ...state, status, problems: [...earlier, ...met] };
    }),
  };
}
