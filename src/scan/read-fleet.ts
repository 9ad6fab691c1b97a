import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { namesIn, settingsFor } from '../environment/inherit.js';
import type { Environment } from '../environment/open.js';
import { envMark } from '../environment/target-env.js';
import { groupBy, unique } from '../model/collections.js';
import type { UnreadPath } from '../model/coverage.js';
import { SchedfixError, toProblem } from '../model/errors.js';
import type { Target } from '../model/location.js';
import { isInShard } from '../model/shard.js';
import { discover } from '../stores/discover.js';
import {
  nothingFound,
  rootOf,
  type Found,
  type FoundError,
  type FoundState,
} from '../stores/discover/found.js';
import { claimOf } from '../stores/registry.js';
import { maySkipIdle, needsOtherStates } from './idle-targets.js';
import type { ScanOptions } from './options.js';
import type { Reduction } from './reduce.js';
import { reduceAll } from './reduce-all.js';
import { withUnreadRoots, type Failed, type ReadRoot } from './unread-roots.js';

/**
 * Ignored in silence, such a flag would let a repair reach every workspace or stack of a folder.
 * To a root with no state, `--workspace` gives the value of `terraform.workspace`.
 */
function checkNarrowing(
  { workspaces = [], stacks = [] }: ScanOptions,
  targets: readonly Target[],
  hasNoState: boolean,
): void {
  const taken = targets.map(({ target }) => claimOf(target)?.names);
  const namesOne = workspaces !== 'all' && workspaces.length === 1;
  if (workspaces.length > 0 && !taken.includes('workspaces') && !(hasNoState && namesOne))
    throw new SchedfixError(
      'usage',
      `${workspaces === 'all' ? '--all-workspaces' : '--workspace'} needs a terraform:, tofu: or terragrunt: target, such as terraform:DIR. Or name the workspace's state file.${hasNoState ? ' A folder with no state takes one --workspace.' : ''}`,
    );
  if (stacks.length > 0 && !taken.includes('stacks'))
    throw new SchedfixError(
      'usage',
      `${stacks === 'all' ? '--all-stacks' : '--stack'} needs a pulumi: target, such as pulumi:DIR. Or name the stack's file.`,
    );
}

type SettingsFor = ReturnType<typeof settingsFor>;

/** The targets of a run. An option wins over a target's own setting. */
function targetsOf(
  options: ScanOptions,
  { targets, settings }: Environment,
  inherited?: SettingsFor,
): Promise<Target[]> {
  const named = targets.length > 0 ? targets : (settings.targets ?? []);
  const all = (named.length > 0 ? named : ['.']).map(async (given) => {
    const target = typeof given === 'string' ? { target: given } : given;
    // An empty name after `#` stands for any workspace or stack.
    const others = (claimOf(target.target)?.names && (await inherited?.(`${target.target}#`))) || [];
    return {
      target: target.target,
      configDir: options.configDir ?? target.configDir,
      // What the options say of the table, be it that there is none, beats the settings of a target that they name too.
      lockTable: target.lockTable ?? (targets.length > 0 ? options.lockTable : undefined),
      varFiles: target.varFiles,
      workspaces: options.workspaces ?? target.workspaces ?? namesIn(others, 'workspaces'),
      stacks: options.stacks ?? target.stacks ?? namesIn(others, 'stacks'),
    };
  });
  return Promise.all(all);
}

/** A module that a unit runs through a computed source is no root either. Only evaluating the unit shows that. */
async function withoutUnitModules(
  discovered: { found: Found[]; unread: UnreadPath[] },
  cwd: string,
): Promise<typeof discovered> {
  const { found, unread } = discovered;
  const isBare = (entry: Found): boolean => 'location' in entry && entry.location.type === 'configuration';
  const isUnit = (dir: string): boolean => existsSync(resolve(cwd, dir, 'terragrunt.hcl'));
  if (!found.some((entry) => isBare(entry) && !isUnit(entry.source))) return discovered;
  const units = unique(found.flatMap((entry) => rootOf(entry) ?? [])).filter(isUnit);
  if (units.length === 0) return discovered;
  const modules = await (await import('../declared/load/terragrunt.js')).modulesOfUnits(units, cwd);
  const isModule = (dir: string): boolean => modules.has(resolve(cwd, dir)) && !isUnit(dir);
  return {
    found: found.filter((entry) => !(isBare(entry) && isModule(entry.source))),
    unread: unread.filter(({ path }) => !isModule(path)),
  };
}

export interface ReadState extends ReadRoot {
  /** Only a program has the variables that reach it, so no command can be printed for it. */
  readonly needsProgram?: boolean;
}

async function withEnvMark(found: Found, env: Environment): Promise<Found & Pick<ReadState, 'needsProgram'>> {
  if ('error' in found) return found;
  try {
    const { owner } = await env.of(found.source);
    const mark = owner && envMark(owner);
    if (!owner || mark === undefined) return found;
    return {
      ...found,
      location: { ...found.location, env: mark },
      needsProgram: env.targets.includes(owner),
    };
  } catch (error) {
    return { source: found.source, error: toProblem(error) };
  }
}

/**
 * Only Terragrunt and Pulumi know where they keep a state, so a search may have met the same one as a file or an object.
 * It shows by its content, or, while it is empty and has no lineage, by its root.
 */
function readByToolsAmong(states: readonly ReadState[]): (other: ReadState) => boolean {
  const isThroughTool = ({ source }: ReadState): boolean => claimOf(source)?.names !== undefined;
  const contentOf = ({ state: { serial, resources } }: ReadState): unknown => [
    serial,
    resources.map(({ address, stored }) => [address, stored]),
  ];
  const isEmptyIn = (root: string | undefined, other: ReadState): boolean =>
    root !== undefined && rootOf(other) === root && other.state.format === 'empty';
  const byLineage = groupBy(states.filter(isThroughTool), ({ state }) => state.lineage);
  return (other) =>
    !isThroughTool(other) &&
    (byLineage.get(other.state.lineage) ?? []).some(
      (twin) =>
        (other.state.lineage !== null || isEmptyIn(rootOf(twin), other)) &&
        isDeepStrictEqual(contentOf(twin), contentOf(other)),
    );
}

/** Reads the states, leaving out idle scalable targets where allowed. If an action may need such a target, the trimmed states are read again whole. */
async function reduceFleet(
  states: readonly FoundState[],
  options: ScanOptions,
  env: Environment,
  pin: boolean,
): Promise<Map<FoundState, Reduction>> {
  const depth = pin ? 'pinned' : maySkipIdle(states, options, env.cwd) ? 'lean' : 'whole';
  const first = await reduceAll(states, { ...options, depth }, env);
  const read = [...first].flatMap(([found, reduction]) =>
    reduction && 'state' in reduction ? { found, ...reduction } : [],
  );
  const partial = read.flatMap(({ found, idle }) => (idle ? found : []));
  if (partial.length === 0 || !read.some(({ state }) => needsOtherStates(state))) return first;
  return new Map([
    ...first,
    ...(await reduceAll(partial, { ...options, onEvent: undefined, depth: 'whole' }, env)),
  ]);
}

/** Finds every state that the targets name, and reduces each. With `pin`, each also gets its hash. */
export async function readFleet(
  options: ScanOptions,
  env: Environment,
  pin: boolean,
): Promise<{ read: (ReadState | FoundError)[]; unread: UnreadPath[] }> {
  const inherited = env.targets.length > 0 ? settingsFor(env.settings, env.cwd) : undefined;
  // `terraform:DIR` is also the name of one state, as in a printed repair, which must not reach the other workspaces.
  const targets = await targetsOf(options, env, pin ? undefined : inherited);
  const discovered = await discover(targets, env.stores, options.lockTable, inherited);
  const { found: everything, unread } = await withoutUnitModules(discovered, env.cwd);
  const located = everything.filter((entry) => 'location' in entry).filter(({ tentative }) => !tentative);
  const hasNoState = located.length > 0 && located.every(({ location }) => location.type === 'configuration');
  checkNarrowing(options, targets, hasNoState);
  // A plan reads the other shards too: one of their states may manage the same action, or share a block.
  const found = await Promise.all(
    everything
      .filter(({ source }) => pin || isInShard(source, options.shard))
      .map((entry) => withEnvMark(entry, env)),
  );
  const states = found.filter((entry) => 'location' in entry);
  const reductionOf = await reduceFleet(states, options, env, pin);

  const read = found.flatMap((entry): (ReadState | Failed)[] => {
    if ('error' in entry) return [entry];
    const reduction = reductionOf.get(entry);
    if (!reduction) return [];
    return [{ ...entry, ...reduction }];
  });
  if (read.length === 0 && found.length === everything.length) {
    const source = targets.map(({ target }) => target).join(', ');
    return { read: [{ source, error: toProblem(nothingFound(source)) }], unread };
  }

  // A folder only seemed to have no state if one of its JSON files has turned out to be one.
  const hasState = (entry: ReadState | Failed): entry is ReadState =>
    'state' in entry && entry.location.type !== 'configuration';
  const configured = new Set(
    read
      .filter(hasState)
      .filter(({ state }) => state.tool === 'terraform')
      .map(({ configDir }) => configDir),
  );
  const isReadByTool = readByToolsAmong(read.filter(hasState));
  const distinct = read.filter(
    (entry) =>
      !('state' in entry) ||
      !(entry.location.type === 'configuration' ? configured.has(entry.configDir) : isReadByTool(entry)),
  );
  return {
    // Nothing is planned for a root whose state is out of sight.
    read: pin
      ? distinct.map((entry) => ('state' in entry ? entry : { source: entry.source, error: entry.error }))
      : withUnreadRoots(distinct, env.cwd),
    unread: unread.filter(({ path }) => isInShard(path, options.shard)),
  };
}
