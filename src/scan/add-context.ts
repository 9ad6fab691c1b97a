import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { Accounts } from '../aws/accounts.js';
import type { Loading } from '../declared/configuration.js';
import type { Environment } from '../environment/open.js';
import { isAction } from '../kinds/index.js';
import type { BlindSpots } from '../model/coverage.js';
import { SchedfixError, toProblem, type Problem } from '../model/errors.js';
import type { Resource } from '../model/resource.js';
import type { Notice } from '../model/results.js';
import type { State } from '../model/state.js';
import { readState } from '../state/read.js';
import type { FoundError } from '../stores/discover/found.js';
import { isFolder } from '../stores/discover/walk.js';
import { openStore } from '../stores/open.js';
import type { Store } from '../stores/store.js';
import type { DeclaredRoot } from './declare-root.js';
import { inheritPlace } from './inherit-place.js';
import type { ScanOptions } from './options.js';
import { projectReader } from './pulumi-project.js';
import type { ReadState } from './read-fleet.js';
import { reduce } from './reduce.js';
import { configurationOf, isFaultOfInput, rootInputs } from './root-inputs.js';
import { withoutRepeats } from './unread-roots.js';

export interface EarlierState {
  readonly source: string;
  readonly state: State;
}

/** The versions that a store keeps. One that is no readable state says nothing, and is passed over. */
async function readHistory(store: Store): Promise<EarlierState[]> {
  const versions: EarlierState[] = [];
  for await (const { source, bytes } of store.history()) {
    try {
      versions.push({ source, state: readState(bytes) });
    } catch {
      continue;
    }
  }
  return versions;
}

function isAncestor({ state }: EarlierState, current: State): boolean {
  return (
    state.lineage !== null &&
    state.lineage === current.lineage &&
    (state.serial ?? 0) <= (current.serial ?? 0)
  );
}

/** Gives each action the values that it had in earlier states of its lineage. */
function withEarlier(
  resources: readonly Resource[],
  ancestors: readonly EarlierState[],
): readonly Resource[] {
  if (ancestors.length === 0) return resources;
  const versions = ancestors
    .toSorted((left, right) => (right.state.serial ?? 0) - (left.state.serial ?? 0))
    .map(({ source, state }) => ({
      source,
      actions: new Map(state.resources.filter(isAction).map((old) => [old.address, old])),
    }));

  return resources.map((resource) => {
    if (!isAction(resource) || !resource.stored) return resource;
    const earlier = versions.flatMap(({ source, actions }) => {
      const old = actions.get(resource.address);
      const isSame = isDeepStrictEqual([old?.identity, old?.place], [resource.identity, resource.place]);
      return old?.stored && isSame ? [{ source, values: old.stored }] : [];
    });
    return { ...resource, earlier };
  });
}

/** A state whose resources have their declared and earlier values. */
export interface KnownState extends ReadState, Pick<DeclaredRoot, 'varFlags' | 'guess'> {
  readonly resources: readonly Resource[];
  readonly problems: readonly Problem[];
  readonly blindSpots: BlindSpots;
  /** With the credentials of its target. */
  readonly accounts: Accounts;
  readonly loading?: Loading;
}

async function readNamed(path: string, env: Environment): Promise<EarlierState> {
  const found = {
    source: path,
    location: { type: 'file', path },
    configDir: null,
    tentative: false,
  } as const;
  const reduction = await reduce(found, 'whole', env.stores);
  if (reduction && 'state' in reduction) return { source: path, state: reduction.state };
  throw new SchedfixError(
    reduction?.error.code ?? 'not-a-state',
    reduction?.error.message ?? `${path} is no state.`,
  );
}

async function readTfPlan(path: string, states: readonly ReadState[], env: Environment): Promise<State> {
  const { state } = await readNamed(path, env);
  if (state.format !== 'terraform-plan')
    throw new SchedfixError(
      'usage',
      `${path} is no plan. Give --tf-plan the output of: terraform show -json PLANFILE`,
    );
  if (states.length > 1)
    throw new SchedfixError(
      'usage',
      `A plan describes one state, and the targets hold ${states.length}. Name that state alone.`,
    );
  return state;
}

/** Adds what the configuration, a Terraform plan and earlier states say. */
export async function addContext(
  states: readonly ReadState[],
  options: ScanOptions,
  env: Environment,
): Promise<{ states: KnownState[]; failures: FoundError[]; notices: Notice[] }> {
  const { configDir, tfPlan, previous = [], deep, signal } = options;
  if (configDir !== undefined && !(await isFolder(resolve(env.cwd, configDir))))
    throw new SchedfixError('not-found', `--config-dir ${configDir} is not a folder. Check the path.`);
  const plan = tfPlan === undefined ? undefined : await readTfPlan(tfPlan, states, env);
  const named = await Promise.all(previous.map((path) => readNamed(path, env)));
  const { inputsOf, hasFlags, notices: general } = rootInputs(states, options, plan, env.cwd);

  const withProject = projectReader(env);
  const complete = async (found: ReadState): Promise<KnownState> => {
    signal?.throwIfAborted();
    const own = await env.of(found.source);
    const { unread = [], ...read } = await withProject(found);
    const { state, location } = read;
    const problems = [...read.unsettled, ...state.unreadable];
    const orProblem = (error: unknown): null => {
      signal?.throwIfAborted();
      problems.push(toProblem(error));
      return null;
    };

    const inputs = inputsOf(read, own.stores.env);
    const configuration = await configurationOf(read, inputs, own).catch((error: unknown) => {
      if (isFaultOfInput(error)) throw error;
      return orProblem(error);
    });
    const declared =
      configuration || plan
        ? await import('./declare-root.js')
            .then(({ declareRoot }) => declareRoot(state, configuration, plan))
            .catch(orProblem)
        : null;
    const { resources = state.resources, unknown = [], varFlags = [], guess } = declared ?? {};

    const wantsHistory = deep && state.resources.some(isAction);
    const history =
      (wantsHistory && (await readHistory(openStore(location, own.stores)).catch(orProblem))) || [];
    const ancestors = [...named, ...history].filter((earlier) => isAncestor(earlier, state));
    const notices = [
      ...read.notices,
      ...inputs.notices,
      ...(configuration?.notices ?? []),
      ...(declared?.notices ?? []),
    ];
    const blindSpots = { unknown, unread: [...unread, ...(configuration?.unread ?? [])] };
    const placed = (all: readonly Resource[]): readonly Resource[] =>
      withEarlier(inheritPlace(all), ancestors);
    return {
      ...read,
      resources: placed(resources),
      varFlags,
      guess: guess && { ...guess, resourcesWithout: placed(guess.resourcesWithout) },
      problems,
      notices,
      blindSpots,
      accounts: own.accounts,
      loading: configuration?.loading,
    };
  };

  const strangers = named.filter((earlier) => !states.some(({ state }) => isAncestor(earlier, state)));
  // One target's bad var file keeps that state from being judged on the wrong values, and stops nothing else.
  const attempts = await pLimit(env.concurrency).map(states, (read) =>
    complete(read).catch((error: unknown): FoundError => {
      if (hasFlags || !isFaultOfInput(error)) throw error;
      return { source: read.source, error: read.failure ?? toProblem(error) };
    }),
  );
  const completed = withoutRepeats(attempts);
  return {
    states: completed.filter((entry) => 'state' in entry),
    failures: completed.filter((entry) => 'error' in entry),
    notices: [
      ...general,
      ...strangers.map(({ source }) => ({
        message: `${source} was not used: it is no earlier version of a scanned state (its lineage differs, or its serial is higher).`,
      })),
    ],
  };
}
