// A state that a run left half written, or in a half-done unit, is neither judged nor planned for.
import type { Environment } from '../environment/open.js';
import {
  cutOffProblem,
  overwrittenProblem,
  refreshProblem,
  tornProblem,
  unknownNote,
} from '../journal/advice.js';
import { DataFolder } from '../journal/data-folder.js';
import { readRuns, type PastRun } from '../journal/runs.js';
import { conditionOf, mayBeTorn, stateKey, type UnfinishedWrite } from '../journal/unfinished.js';
import { hasIdentity, refKey } from '../kinds/keys.js';
import { lookContext } from '../look/context.js';
import { halfDoneFinder } from '../look/half-done.js';
import { toProblem, type Problem } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import type { Notice, ScanResult, StateReport } from '../model/results.js';
import type { FoundError } from '../stores/discover/found.js';
import { openStore } from '../stores/open.js';
import { storeOf } from '../stores/registry.js';
import type { ScanOptions } from './options.js';
import type { ReadState } from './read-fleet.js';

type Read = ReadState | FoundError;

function concerns(unfinished: UnfinishedWrite, entry: Read, key: string): boolean {
  // A tool may keep its state in the very file that the run wrote to.
  const isBehindTool =
    'state' in entry && !storeOf(entry.location).promises.verbatim && mayBeTorn(unfinished);
  return key === unfinished.key || (isBehindTool && entry.state.lineage === unfinished.write.lineage);
}

/** The same state may be reached by another route, or as a plan, and then only what it holds gives it away. */
function namesIn(entry: Read): string[] {
  const resources = 'state' in entry ? entry.state.resources.filter(hasIdentity) : [];
  return resources.map((resource) => refKey({ ...resource, scope: resource.place }));
}

async function harmOf(
  unfinished: UnfinishedWrite,
  folder: DataFolder,
  options: ScanOptions,
  { stores }: Environment,
): Promise<Problem | Notice | null> {
  const { write, key } = unfinished;
  if (write.type === 'pulumi-write') return refreshProblem(unfinished, options);
  if (mayBeTorn(unfinished)) {
    const { bytes } = await openStore({ type: 'file', path: key }, stores).read();
    const { is } = await conditionOf(folder, unfinished, bytes);
    if (is === 'torn') return tornProblem(unfinished, options);
    if (is === 'overwritten') return overwrittenProblem(unfinished, options);
    return is === 'unknown' ? { message: unknownNote(unfinished, options) } : null;
  }
  const hasDigest = 'lockTable' in write.location && write.location.lockTable !== false;
  if (!hasDigest || sha256((await openStore(write.location, stores).read()).bytes) !== write.afterHash)
    return null;
  return cutOffProblem(unfinished, 'Terraform may refuse the state for its old digest', options);
}

export async function setAsideUnfinished(
  read: readonly Read[],
  options: ScanOptions,
  env: Environment,
): Promise<{
  read: readonly Read[];
  unfinished: Pick<ScanResult, 'states' | 'notices'>;
  past: { folder: DataFolder; runs: readonly PastRun[] };
}> {
  const folder = await DataFolder.open(options, env.stores);
  const notices: Notice[] = [];
  const unchecked = (what: string, why: string): never[] => {
    notices.push({ message: `${what} was not checked for unfinished writes or owed edits: ${why}` });
    return [];
  };
  const runs = await readRuns(folder).catch((error: unknown) =>
    unchecked('The data folder', toProblem(error).message),
  );
  for (const { run, status } of runs)
    if (status === 'unreadable') unchecked(`The run ${run}`, 'its journal cannot be read.');

  const context = lookContext(env, folder, runs, options);
  const writes = context.unfinished.filter(({ isRunning }) => !isRunning);
  const findHalfDone = halfDoneFinder(context, runs, !options.offline && !options.liveFrom?.length);
  const reports = new Map<Read, StateReport>();
  for (const entry of writes.length > 0 || findHalfDone ? read : []) {
    const { source } = entry;
    // A torn file may be no JSON, and then only its name is known.
    const key = stateKey('location' in entry ? entry.location : { type: 'file', path: source }, env.cwd);
    for (const unfinished of writes.filter((write) => concerns(write, entry, key))) {
      const harm = await env
        .of(source)
        .then((own) => harmOf(unfinished, folder, options, own))
        .catch((error: unknown) => {
          options.signal?.throwIfAborted();
          unchecked(source, toProblem(error).message);
        });
      if (harm && 'code' in harm) reports.set(entry, { source, status: 'incomplete', problems: [harm] });
      else if (harm) notices.push(harm);
    }
    const halfDone = !reports.has(entry) && (await findHalfDone?.([key, ...namesIn(entry)]));
    if (halfDone) reports.set(entry, { source, status: 'incomplete', problems: [halfDone] });
  }
  return {
    read: read.filter((entry) => !reports.has(entry)),
    unfinished: { states: [...reports.values()], notices },
    past: { folder, runs },
  };
}
