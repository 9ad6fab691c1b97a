import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import pLimit from 'p-limit';
import { loadConfiguration, type Loading } from '../declared/configuration.js';
import type { Environment } from '../environment/open.js';
import { isAction } from '../kinds/index.js';
import type { BlindSpots } from '../model/coverage.js';
import { SchedfixError, toProblem, type Problem } from '../model/errors.js';
import type { Place, Resource } from '../model/resource.js';
import type { Notice } from '../model/results.js';
import type { State } from '../model/state.js';
import { openStore } from '../stores/open.js';
import { isAncestor, readHistory, withEarlier, type EarlierState } from './earlier.js';
import type { ScanOptions } from './options.js';
import type { ReadState } from './read-fleet.js';
import { reduce } from './reduce.js';

/** A state whose resources have their declared and earlier values. */
export interface KnownState extends ReadState {
  readonly resources: readonly Resource[];
  readonly problems: readonly Problem[];
  readonly blindSpots: BlindSpots;
  readonly loading?: Loading;
}

async function readNamed(path: string, env: Environment): Promise<EarlierState> {
  const found = {
    source: path,
    location: { type: 'file', path },
    configDir: null,
    tentative: false,
  } as const;
  const reduction = await reduce(found, false, env.stores);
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

/** A resource that is not in state yet will land where all the others are, unless it says otherwise. */
function inheritPlace(resources: readonly Resource[]): readonly Resource[] {
  if (resources.every(({ stored }) => stored)) return resources;
  const shared = (part: keyof Place): string | null => {
    const [only = null, ...others] = new Set(
      resources.flatMap(({ stored, place }) => (stored && place[part]) ?? []),
    );
    return others.length === 0 ? only : null;
  };
  const [partition, account, region] = [shared('partition'), shared('account'), shared('region')];
  return resources.map((resource) => {
    const { place, stored } = resource;
    if (stored) return resource;
    return {
      ...resource,
      place: {
        partition: place.partition ?? partition,
        account: place.account ?? account,
        region: place.region ?? region,
      },
    };
  });
}

/** Adds what the configuration, a Terraform plan and earlier states say. */
export async function addContext(
  states: readonly ReadState[],
  options: ScanOptions,
  env: Environment,
): Promise<{ states: KnownState[]; notices: Notice[] }> {
  const { configDir, tfPlan, previous = [], deep, signal } = options;
  if (
    configDir !== undefined &&
    !(await stat(resolve(env.cwd, configDir)).catch(() => undefined))?.isDirectory()
  )
    throw new SchedfixError('not-found', `--config-dir ${configDir} is not a folder. Check the path.`);
  const plan = tfPlan === undefined ? undefined : await readTfPlan(tfPlan, states, env);
  const named = await Promise.all(previous.map((path) => readNamed(path, env)));

  const complete = async (read: ReadState): Promise<KnownState> => {
    signal?.throwIfAborted();
    const { state, location, workspace } = read;
    const problems = [...state.unreadable];
    const orProblem = (error: unknown): null => {
      signal?.throwIfAborted();
      problems.push(toProblem(error));
      return null;
    };

    const dir = state.tool === 'terraform' ? read.configDir : null;
    const hasInputs = location.type === 'terraform-cli' && location.tool === 'terragrunt';
    const configuration =
      dir === null
        ? null
        : await loadConfiguration(dir, { cwd: env.cwd, workspace, hasInputs }).catch(orProblem);
    const declared =
      configuration || plan
        ? await import('../declared/declare.js')
            .then(({ declare }) => declare(state, configuration, plan))
            .catch(orProblem)
        : null;
    const { resources, unknown } = declared ?? { resources: state.resources, unknown: [] };

    const wantsHistory = deep && state.resources.some(isAction);
    const history =
      (wantsHistory && (await readHistory(openStore(location, env.stores)).catch(orProblem))) || [];
    const ancestors = [...named, ...history].filter((earlier) => isAncestor(earlier, state));
    const notices = [...read.notices, ...(configuration?.notices ?? []), ...(declared?.notices ?? [])];
    const blindSpots = { unknown, unread: configuration?.unread ?? [] };
    return {
      ...read,
      resources: withEarlier(inheritPlace(resources), ancestors),
      problems,
      notices,
      blindSpots,
      loading: configuration?.loading,
    };
  };

  const strangers = named.filter((earlier) => !states.some(({ state }) => isAncestor(earlier, state)));
  return {
    states: await pLimit(env.concurrency).map(states, complete),
    notices: strangers.map(({ source }) => ({
      message: `${source} was not used: it is no earlier version of a scanned state (its lineage differs, or its serial is higher).`,
    })),
  };
}
