import { resolve } from 'node:path';
import { Accounts } from '../aws/accounts.js';
import { deadlinesAfter } from '../aws/deadlines.js';
import { checkRegion } from '../aws/region.js';
import { cached } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import type { Location, Target } from '../model/location.js';
import { isPulumiStack, type PulumiStack } from '../model/pulumi-stack.js';
import type { Settings } from '../model/settings.js';
import { loadSettings, withIanaZones } from '../settings/load.js';
import type { StoreContext } from '../stores/store.js';
import type { CommonOptions } from './options.js';
import {
  backendDigest,
  envMark,
  hasOwnEnv,
  ownerOf,
  ownersAmong,
  variablesOf,
  type OpenTarget,
  type Owners,
} from './target-env.js';

const DEFAULT_CONCURRENCY = 8;

/** The outside world, as one call of the library sees it. */
export interface Environment {
  readonly cwd: string;
  readonly settings: Settings;
  /** The option `targets`, with each Pulumi `Stack` turned into a target. */
  readonly targets: readonly Target[];
  readonly accounts: Accounts;
  readonly stores: StoreContext;
  readonly concurrency: number;
  /** The target whose variables these accounts and stores have. */
  readonly owner?: OpenTarget;
  /** The world as one state sees it: with the `env` of the target that names it, in the options or else the settings. */
  of(source: string): Promise<Environment>;
  /** The same world, for sources and locations that start from another folder. */
  from(cwd: string): Environment;
}

async function openTarget(given: string | Target | PulumiStack, cwd: string): Promise<OpenTarget> {
  if (typeof given === 'string') return { target: given };
  return isPulumiStack(given) ? (await import('./stack-target.js')).stackTarget(given, cwd) : given;
}

/** `awsSignal` interrupts calls to the scaling services. A run that writes passes none, so that its calls get some time to finish. */
export async function openEnvironment(
  options: CommonOptions & { readonly customRules?: readonly { readonly id: string }[] },
  awsSignal?: AbortSignal,
): Promise<Environment> {
  const { signal, stdin, concurrency = DEFAULT_CONCURRENCY } = options;
  signal?.throwIfAborted();
  if (options.region !== undefined) checkRegion(options.region);

  const here = resolve(options.cwd ?? '.');
  const settings =
    typeof options.settings === 'object'
      ? withIanaZones(options.settings)
      : await loadSettings(options.settings, here, options.customRules);
  const open = (all: CommonOptions['targets'] = []): Promise<OpenTarget[]> =>
    Promise.all(all.map((given) => openTarget(given, here)));
  const ownersIn = (all: readonly OpenTarget[]): Owners => ownersAmong(all.filter(hasOwnEnv), here);
  const targets = await open(options.targets);
  const [inOptions, inSettings] = [ownersIn(targets), ownersIn(await open(settings.targets))];
  const deadline = awsSignal ?? deadlinesAfter(signal).work;

  const from = (cwd: string): Environment => {
    const shared = new Accounts(options, settings, deadline);
    const worlds = new Map<OpenTarget | undefined, Environment>();
    const of = async (source: string): Promise<Environment> =>
      worldOf((await ownerOf(inOptions, source, cwd)) ?? (await ownerOf(inSettings, source, cwd)));
    const within = async (source: string): Promise<StoreContext> => (await of(source)).stores;
    const worldOf = (owner?: OpenTarget): Environment =>
      cached(worlds, owner, () => {
        const env = owner && variablesOf(owner, here);
        const concernsAws = Object.keys(env ?? {}).some((name) => name.startsWith('AWS_'));
        const accounts = concernsAws ? new Accounts(options, settings, deadline, env) : shared;
        const stores = { cwd, signal, stdin, env, within, stateAccess: () => accounts.stateAccess() };
        return { cwd, settings, targets, accounts, stores, concurrency, owner, of, from };
      });
    return worldOf();
  };
  return from(here);
}

/** The world in which to write to a state. With other variables than it was planned with, its name may mean another state. */
export async function environmentFor(
  root: Environment,
  source: string,
  location?: Location | null,
): Promise<Environment> {
  const env = await root.of(source);
  const found = env.owner ? envMark(env.owner) : undefined;
  if (location?.env === undefined || location.env === (found ?? backendDigest(process.env))) return env;
  throw new SchedfixError(
    'usage',
    `${source} was planned with its target's own env, and ${found ? 'the one given now names another Pulumi backend' : 'no plan or journal holds that'}. ` +
      'Pass the same target or Stack in the option "targets", or use the same settings.',
  );
}
