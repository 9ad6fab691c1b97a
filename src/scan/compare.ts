import pLimit from 'p-limit';
import { readsAtOnce } from '../environment/options.js';
import { standsAlone, isParent } from '../kinds/index.js';
import { anyActionOn, familyKey, hasIdentity, placeKey } from '../kinds/keys.js';
import { UNKNOWN } from '../kinds/live-data.js';
import { cached, groupBy } from '../model/collections.js';
import { toProblem, type Problem } from '../model/errors.js';
import { startPhase } from '../model/events.js';
import type { Kind, LiveKind, Named, Resource, Scope } from '../model/resource.js';
import type { Notice } from '../model/results.js';
import type { Observation } from '../model/subject.js';
import { count } from '../model/text.js';
import { needsLive } from '../rules/evidence.js';
import { NOT_RECORDED, type LiveAnswer, type LiveSource } from './live-source.js';
import type { ScanOptions } from './options.js';

export interface Comparison {
  /** Absent where the resource could not even be placed. */
  readonly seen?: Observation<Kind> & { readonly place: Scope };
  readonly problem?: Problem;
  /** Why AWS could not say which actions a group or target has. Unlike a `problem`, it leaves the scan complete. */
  readonly unasked?: Problem;
  /** Why an opt-in kind was not compared. It goes into the coverage, and leaves the scan complete. */
  readonly uncovered?: Problem;
}

/** A resource that is not in state yet, or is about to change, has no live twin: only its surroundings count. */
function hasLiveTwin({ stored, planned, isDeleted }: Resource): boolean {
  return stored !== null && planned === undefined && !isDeleted;
}

/** A role or a recording that served for scaling actions goes on serving, whatever else the states hold. */
export function isOutOfReach(kind: Kind, { code }: Problem): boolean {
  return standsAlone(kind) && ['access-denied', 'account-mismatch', 'not-compared'].includes(code);
}

/** A resource that AWS is asked about, and where. */
interface Question {
  readonly resource: Resource;
  /** The resource itself, or for a group or target any action on it. */
  readonly asked: Named<LiveKind>;
  readonly family: string;
  readonly wanted: boolean;
  readonly source: LiveSource;
  readonly scope: Scope;
}

function conclude(
  { resource, asked, scope: place }: Question,
  { data, problems }: LiveAnswer,
  options: ScanOptions,
): Comparison {
  const problem = problems[asked.kind];
  if (isParent(resource) && problem) return { unasked: problem };
  const accountAssumed = resource.place.account === null && options.account === undefined;
  const seen = Object.assign(data.observe(asked), { place, accountAssumed });
  if (isParent(resource) || !hasLiveTwin(resource))
    return { seen: Object.assign(seen, { live: UNKNOWN, failedRun: undefined }), problem };
  const isUnknown = seen.live.status === 'unknown';
  const cause = problem ?? (isUnknown ? NOT_RECORDED : undefined);
  if (cause && isOutOfReach(asked.kind, cause)) return { seen, ...(isUnknown && { uncovered: cause }) };
  return { seen, problem: cause };
}

/** The resources of one state, and those of them that the scan is to report on. */
export interface StateToCompare {
  readonly source: LiveSource;
  readonly resources: readonly Resource[];
  readonly isWanted: (resource: Resource) => boolean;
}

type CompareOptions = ScanOptions & { readonly seeksUnmanaged: boolean };

/** Places each resource that AWS can be asked about. One that cannot be placed gets its comparison at once. */
async function questionsOn(
  states: readonly StateToCompare[],
  options: CompareOptions,
  comparisons: Map<Resource, Comparison>,
): Promise<Question[]> {
  const scopes = new Map<LiveSource, Map<string, Scope | Problem>>();
  const questions: Question[] = [];
  for (const { source, resources, isWanted } of states) {
    const known = cached(scopes, source, () => new Map<string, Scope | Problem>());
    for (const resource of resources) {
      const wanted = isWanted(resource);
      const mayHaveUnmanaged = options.seeksUnmanaged && wanted && hasLiveTwin(resource);
      const asked = needsLive(resource) ? resource : mayHaveUnmanaged && anyActionOn(resource);
      if (!asked) continue;
      const key = placeKey(resource.place);
      const scope = known.get(key) ?? (await source.locate(resource.place).catch(toProblem));
      options.signal?.throwIfAborted();
      known.set(key, scope);
      if (!('code' in scope))
        questions.push({ resource, asked, family: familyKey(asked), wanted, source, scope });
      else if (isParent(resource)) comparisons.set(resource, { unasked: scope });
      else if (isOutOfReach(resource.kind, scope)) comparisons.set(resource, { uncovered: scope });
      else if (hasLiveTwin(resource) || scope.code !== 'not-compared')
        comparisons.set(resource, { problem: scope });
    }
  }
  return questions;
}

/**
 * Reads live values for the wanted resources, once for each account, region and set of credentials. The others are placed all the same:
 * one with no ARN may turn out to manage the same action as a wanted one.
 */
export async function compare(
  states: readonly StateToCompare[],
  options: CompareOptions,
  concurrency: number,
): Promise<Map<Resource, Comparison>> {
  const comparisons = new Map<Resource, Comparison>();
  const questions = await questionsOn(states, options, comparisons);

  // The bounds of a wanted group or target follow from its actions.
  let parents: Set<string> | undefined;
  const wantedParents = (): Resource[] =>
    states.flatMap(({ resources, isWanted }) => resources.filter(isParent).filter(isWanted));
  const isWanted = ({ wanted, family }: Question): boolean =>
    wanted || (parents ??= new Set(wantedParents().filter(hasIdentity).map(familyKey))).has(family);
  const batchesBySource = Array.from(groupBy(questions, ({ source }) => source).values(), (own) =>
    [...groupBy(own, ({ scope }) => placeKey(scope)).values()].filter((batch) => batch.some(isWanted)),
  );
  const advance = startPhase(options.onEvent, 'comparing', batchesBySource.flat().length);
  const read = async (batch: readonly [Question, ...Question[]]): Promise<void> => {
    const [{ scope, source }] = batch;
    // What AWS says of a group or target that has a managed action comes with that action.
    const families = Array.from(groupBy(batch, ({ family }) => family).values(), (family) => {
      const direct = family.filter(({ resource, asked }) => resource === asked);
      return { questions: direct.length > 0 ? direct : family, wanted: family.find(isWanted) };
    });
    const answer = await source.read(
      scope,
      families.flatMap(({ wanted }) => wanted?.asked ?? []),
    );
    const questions = families.flatMap((family) => family.questions);
    for (const { resource, asked } of questions)
      if (resource.secret && resource === asked) answer.data.conceal(asked, resource.secret);
    for (const question of questions) comparisons.set(question.resource, conclude(question, answer, options));
    const hasFailed = questions
      .map(({ resource }) => comparisons.get(resource))
      .some((one) => one?.problem ?? one?.unasked);
    advance({ source: `${scope.account}/${scope.region}`, outcome: hasFailed ? 'error' : 'compared' });
  };
  const reads = pLimit(readsAtOnce(options));
  // Several sets of credentials may lead to one account and region, so they get the lower limit.
  await pLimit(concurrency).map(batchesBySource, (batches) => reads.map(batches, read));
  return comparisons;
}

export function unaskedNotices(comparisons: readonly Comparison[]): Notice[] {
  const problems = comparisons.flatMap(({ unasked }) => unasked ?? []);
  // Where actions could not be compared either, the scan is incomplete and says why.
  if (!problems[0] || comparisons.some(({ problem }) => problem)) return [];
  const parents = count(problems.length, 'group or target', 'groups and targets');
  return [{ message: `Unmanaged actions on ${parents} were not looked for. ${problems[0].message}` }];
}
