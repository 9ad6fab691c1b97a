import { resolve } from 'node:path';
import pLimit from 'p-limit';
import type { UnreadPath } from '../model/coverage.js';
import { SchedfixError } from '../model/errors.js';
import { withLockTable, type Target } from '../model/location.js';
import { compareText } from '../model/text.js';
import { uninitialisedBackend } from './discover/classify.js';
import { withOfferedVarFiles, withRoots, withSettings, type Inherited } from './discover/complete.js';
import {
  displayPath,
  failure,
  realPath,
  rootOf,
  type Candidate,
  type Found,
  type Search,
  type Unread,
} from './discover/found.js';
import { searchLocal } from './discover/local.js';
import { stackPlace } from './pulumi/lock.js';
import { claimOf } from './registry.js';
import type { StoreContext } from './store.js';
import { modulesCalledBy } from './terraform/declarations.js';

async function searchOne(target: Target, context: StoreContext): Promise<Search> {
  const text = target.target;
  if (text === '')
    throw new SchedfixError('usage', 'A target is empty. Name a file, a folder or a remote state.');
  if (text === '-') {
    const configDir = target.configDir === undefined ? null : displayPath(context.cwd, target.configDir);
    const location = { type: 'stdin' } as const;
    return { candidates: [{ found: { source: '-', location, configDir, tentative: false, isPiped: true } }] };
  }
  const claim = claimOf(text);
  // A tool's target may be many folders, and asks for the context of each.
  const own = claim?.names ? context : ((await context.within?.(text)) ?? context);
  if (claim || !/^[a-z][a-z\d]+:\/\//.test(text)) return (claim?.search ?? searchLocal)(target, own);
  throw new SchedfixError(
    'usage',
    'The only URLs that schedfix reads are s3://BUCKET/KEY. Reach another backend through terraform:DIR or pulumi:DIR.',
  );
}

/** Targets that overlap can each know something of one state. What `found` says wins. */
function completed(found: Found, other: Found): Found {
  if (!('location' in found && 'location' in other)) return found;
  return {
    ...found,
    location: withLockTable(
      found.location,
      other.location.type === 's3' ? other.location.lockTable : undefined,
    ),
    configDir: found.configDir ?? other.configDir,
    varFiles: found.varFiles ?? other.varFiles,
    tentative: found.tentative && other.tentative,
  };
}

/** One name for each state: the best-informed, then one that is sure to be a state, then the shortest. */
function withoutDuplicates(candidates: readonly Candidate[]): Candidate[] {
  const score = ({ found, rank = 0 }: Candidate): number =>
    rank + Number('tentative' in found && !found.tentative);
  const best = new Map<string, Candidate>();
  const ranked = candidates.toSorted(
    (left, right) =>
      score(right) - score(left) ||
      left.found.source.length - right.found.source.length ||
      compareText(left.found.source, right.found.source),
  );
  for (const candidate of ranked) {
    const { found, identity = found.source } = candidate;
    const better = best.get(identity);
    const offeredVarFiles = better?.offeredVarFiles ?? candidate.offeredVarFiles;
    best.set(
      identity,
      better ? { ...better, found: completed(better.found, found), offeredVarFiles } : candidate,
    );
  }
  return [...best.values()];
}

function isConfiguration(found: Found): boolean {
  return 'location' in found && found.location.type === 'configuration';
}

/** Whether a candidate is a configured folder, whose state is elsewhere or yet to come. */
function isFolder({ found, reachedBy }: Candidate): boolean {
  return reachedBy !== undefined || isConfiguration(found);
}

/** Whether what one target left out is among the candidates of all. */
function reachedAmong(candidates: readonly Candidate[], cwd: string): (unread: Unread) => boolean {
  const identities = new Set(candidates.map(({ found, identity }) => identity ?? found.source));
  const folders = new Set(
    candidates
      .flatMap((candidate) => {
        const { found } = candidate;
        // A target that failed is reported as an error already.
        const claim = claimOf(found.source);
        if (claim?.names) return found.source.slice(claim.prefix.length).replace(/#[^#]*$/, '');
        return isFolder(candidate) || ('tentative' in found && found.tentative)
          ? []
          : (found.configDir ?? []);
      })
      .map((dir) => realPath(cwd, dir)),
  );
  const projects = new Set(
    candidates.flatMap(({ found }) => stackPlace(found.source)?.stack.split('/')[1] ?? []),
  );
  return ({ entry, identity, project = '' }) =>
    identity === undefined
      ? folders.has(realPath(cwd, entry.path)) || projects.has(project)
      : identities.has(identity);
}

/**
 * Every state that the targets name, sorted and each once, and what they met and left out.
 * A bad target is an entry, and stops nothing else.
 * `lockTable` is for the objects whose targets name none: a write that ignores a known table breaks Terraform.
 */
export async function discover(
  targets: readonly Target[],
  context: StoreContext,
  lockTable?: Target['lockTable'],
  /** The targets of the settings that take in a source, the narrowest first. */
  settingsFor?: (source: string) => Promise<readonly Inherited[]>,
): Promise<{ found: Found[]; unread: UnreadPath[] }> {
  const { cwd } = context;
  // A few at a time, since a target can cost a process or a connection.
  const searches = await pLimit(8).map(targets, async (target): Promise<Search> => {
    const search = await searchOne(target, context).catch((error: unknown): Search => {
      context.signal?.throwIfAborted();
      return { candidates: [failure(target.target, error)] };
    });
    const completing = search.candidates.map(async (candidate) => {
      const others = (await settingsFor?.(candidate.found.source)) ?? [];
      return withSettings(candidate, target, others, cwd);
    });
    return { ...search, candidates: await Promise.all(completing) };
  });
  const met = withoutDuplicates(searches.flatMap((result) => result.candidates));
  const candidates = await withRoots(
    met,
    met.filter(isFolder).map(({ found }) => found.source),
    cwd,
  );

  const sources = new Set(candidates.map(({ found }) => found.source));
  // A state that failed counts too: the scan judges its root under the state's name.
  const withState = new Set(
    (candidates.some(isFolder) ? candidates : [])
      .filter((candidate) => !isFolder(candidate))
      .flatMap(({ found }) =>
        'tentative' in found && found.tentative ? [] : [found.configDir, rootOf(found)],
      )
      .flatMap((dir) => (typeof dir === 'string' ? realPath(cwd, dir) : [])),
  );
  const modules = candidates.some(({ found }) => isConfiguration(found))
    ? await modulesCalledBy(new Set(searches.flatMap((result) => result.callers ?? [])))
    : new Set<string>();

  // A folder needs no entry of its own when its state was found, or when it is part of another's.
  const isCovered = (candidate: Candidate): boolean => {
    const { found, reachedBy } = candidate;
    if (!isFolder(candidate)) return false;
    if (withState.has(realPath(cwd, found.source))) return true;
    return reachedBy?.some((source) => sources.has(source)) ?? modules.has(resolve(cwd, found.source));
  };
  const kept = candidates.filter((candidate) => !isCovered(candidate));
  const isReached = reachedAmong(candidates, cwd);
  // A folder of units or projects holds no state itself, which is no failure once other targets reach them all.
  const fruitless = searches.filter(
    ({ candidates: own, unread = [] }) =>
      kept.length === 0 || (own.length === 0 && !(unread.length > 0 && unread.every(isReached))),
  );
  const backends = await pLimit(8).map(
    kept.filter(({ found }) => isConfiguration(found)),
    ({ found }) => uninitialisedBackend(resolve(cwd, found.source), cwd),
  );
  const excuses = await Promise.all(fruitless.flatMap(({ ifNothing }) => ifNothing?.() ?? []));
  return {
    found: withoutDuplicates([...kept, ...excuses])
      .map((candidate) => withOfferedVarFiles(candidate, cwd))
      .map((found) =>
        'location' in found ? { ...found, location: withLockTable(found.location, lockTable) } : found,
      )
      .sort((left, right) => compareText(left.source, right.source)),
    unread: [...searches.flatMap(({ unread = [] }) => unread), ...backends.flat()]
      .filter((unread) => !isReached(unread))
      .map(({ entry }) => entry),
  };
}
