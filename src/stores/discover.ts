import { resolve } from 'node:path';
import { SchedfixError } from '../model/errors.js';
import type { Target } from '../model/location.js';
import { compareText } from '../model/text.js';
import { displayPath, failure, type Candidate, type Found } from './discover/found.js';
import { searchLocal, type LocalSearch } from './discover/local.js';
import type { StoreContext } from './store.js';
import { calledModules, readConfiguration } from './terraform/configuration.js';

export type { Found } from './discover/found.js';

async function searchElsewhere(target: Target, context: StoreContext): Promise<Candidate[] | undefined> {
  const text = target.target;
  if (text === '')
    throw new SchedfixError('usage', 'A target is empty. Name a file, a folder or a remote state.');
  if (text === '-') {
    const configDir = target.configDir === undefined ? null : displayPath(context.cwd, target.configDir);
    return [
      { found: { source: '-', location: { type: 'stdin' }, configDir, tentative: false, isPiped: true } },
    ];
  }
  if (text.startsWith('s3://')) return (await import('./discover/s3.js')).searchS3(target, context);
  if (/^(terraform|tofu|terragrunt|pulumi):/.test(text))
    return (await import('./discover/tools.js')).searchWithTool(target, context);
  if (!/^[a-z][a-z\d]+:\/\//.test(text)) return undefined;
  throw new SchedfixError(
    'usage',
    'The only URLs that schedfix reads are s3://BUCKET/KEY. Reach another backend through terraform:DIR or pulumi:DIR.',
  );
}

async function search(target: Target, context: StoreContext): Promise<LocalSearch> {
  try {
    const candidates = await searchElsewhere(target, context);
    return candidates ? { candidates, callers: [] } : await searchLocal(target, context);
  } catch (error) {
    context.signal?.throwIfAborted();
    return { candidates: [failure(target.target, error)], callers: [] };
  }
}

/** Targets that overlap can each know something of one state. What `found` says wins. */
function completed(found: Found, other: Found): Found {
  if (!('location' in found && 'location' in other)) return found;
  return {
    ...found,
    location: found.location.type === 's3' ? { ...other.location, ...found.location } : found.location,
    configDir: found.configDir ?? other.configDir,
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
    best.set(identity, better ? { ...better, found: completed(better.found, found) } : candidate);
  }
  return [...best.values()];
}

async function modulesCalledBy(callers: ReadonlySet<string>): Promise<Set<string>> {
  const called = new Set<string>();
  for (const dir of callers) {
    const { terraform, terragrunt = '' } = await readConfiguration(dir);
    for (const module of calledModules(dir, terraform + terragrunt)) if (module !== dir) called.add(module);
  }
  return called;
}

function isConfiguration(found: Found): boolean {
  return 'location' in found && found.location.type === 'configuration';
}

function withLockTable(found: Found, lockTable: Target['lockTable']): Found {
  if (lockTable === undefined || !('location' in found) || found.location.type !== 's3') return found;
  return { ...found, location: { ...found.location, lockTable: found.location.lockTable ?? lockTable } };
}

/**
 * Every state that the targets name, sorted and each once. A bad target is an entry, and stops nothing else.
 * `lockTable` is for the objects whose targets name none: a write that ignores a known table breaks Terraform.
 */
export async function discover(
  targets: readonly Target[],
  context: StoreContext,
  lockTable?: Target['lockTable'],
): Promise<Found[]> {
  const { cwd } = context;
  const searches: LocalSearch[] = [];
  // A few at a time, since a target can cost a process or a connection.
  for (let start = 0; start < targets.length; start += 8)
    searches.push(
      ...(await Promise.all(targets.slice(start, start + 8).map((target) => search(target, context)))),
    );
  const candidates = withoutDuplicates(searches.flatMap((result) => result.candidates));

  const states = candidates.flatMap(({ found }) =>
    'location' in found && !found.tentative && !isConfiguration(found) ? [found] : [],
  );
  const sources = new Set(candidates.map(({ found }) => found.source));
  const withState = new Set(
    states.flatMap(({ configDir }) => (configDir === null ? [] : resolve(cwd, configDir))),
  );
  const modules = candidates.some(({ found }) => isConfiguration(found))
    ? await modulesCalledBy(new Set(searches.flatMap((result) => result.callers)))
    : new Set<string>();

  // A folder needs no entry of its own when its state was found, or when it is part of another's.
  const isCovered = ({ found, reachedBy }: Candidate): boolean => {
    const dir = resolve(cwd, found.source);
    if (reachedBy) return withState.has(dir) || reachedBy.some((source) => sources.has(source));
    return isConfiguration(found) && (withState.has(dir) || modules.has(dir));
  };
  const kept = candidates.filter((candidate) => !isCovered(candidate));
  return (
    kept.length > 0 ? kept : withoutDuplicates(searches.flatMap(({ ifNothing }) => ifNothing?.() ?? []))
  )
    .map(({ found }) => withLockTable(found, lockTable))
    .sort((left, right) => compareText(left.source, right.source));
}
