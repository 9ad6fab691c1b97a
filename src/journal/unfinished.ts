// State writes that no journal shows as finished, and what each has left behind.
import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { toProblem } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import type { Location } from '../model/location.js';
import { rewriteState } from '../state/excerpts.js';
import { TORN_MARK } from '../state/torn.js';
import { storeOf } from '../stores/registry.js';
import type { DataFolder } from './data-folder.js';
import { readExcerpts } from './excerpts.js';
import { cutOffRefreshes, effectiveRecords } from './history.js';
import { livenessOf } from './liveness.js';
import type { Header, Journal, PulumiWrite, StateWrite } from './records.js';
import type { PastRun } from './runs.js';

interface Journalled<W> {
  readonly run: string;
  readonly write: W;
  /** As `stateKey` gives it. */
  readonly key: string;
}

export interface UnfinishedWrite<W = StateWrite | PulumiWrite> extends Journalled<W> {
  /** The journal and the line that announce it. */
  readonly id: string;
  /** Whether applying the run's plan again would resume the write. A rollback can always mend it. */
  readonly isResumable: boolean;
  readonly isRunning: boolean;
  /** The other writes of the same state, by any run. */
  readonly others: readonly Journalled<StateWrite>[];
}

/** The same for every spelling of one state's location. A file's is its real path. */
export function stateKey(location: Location, cwd: string): string {
  const real = (name: string): string => {
    const path = resolve(cwd, name);
    return existsSync(path) ? realpathSync(path) : path;
  };
  return storeOf(location).key?.(location, real) ?? JSON.stringify(location);
}

function isAtomic({ location }: StateWrite | PulumiWrite): boolean {
  return storeOf(location).promises.atomic;
}

/** The state writes that a journal announces, each with whether the journal also shows that it ended. */
function stateWritesIn(journal: Journal): Map<StateWrite | PulumiWrite, boolean> {
  const hasEnded = new Map<StateWrite | PulumiWrite, boolean>();
  const latest = new Map<string, StateWrite | PulumiWrite>();
  for (const record of effectiveRecords(journal)) {
    const write = latest.get(record.source);
    // After these failures, a file may be half written, and an object may lack its digest.
    const isCutShort = write && record.type === 'failed' && (isAtomic(write) || record.code === 'io-error');
    if (write && !isCutShort && record.type !== 'unlock') hasEnded.set(write, true);
    if (record.type !== 'state-write' && record.type !== 'pulumi-write') continue;
    latest.set(record.source, record);
    hasEnded.set(record, false);
  }
  return hasEnded;
}

/** The unfinished writes of all runs in a data folder. A write drops out once a later process has inspected what it left. */
export function unfinishedWrites(
  runs: readonly PastRun[],
  folder: DataFolder,
  cwd: string,
): UnfinishedWrite[] {
  const records = runs.flatMap(({ journals }) => journals.flatMap((journal) => journal.records));
  const inspected = new Set(records.flatMap((record) => (record.type === 'inspected' ? record.write : [])));
  const keyOf = ({ location }: StateWrite | PulumiWrite, header: Header): string =>
    stateKey(location, folder.baseOf(header, [location], cwd));

  const all = runs.flatMap(({ run, journals, progress }) =>
    journals.flatMap((journal) =>
      Array.from(stateWritesIn(journal), ([write, hasEnded]) => {
        const { status, writes = [] } = progress.get(write.source) ?? {};
        return {
          run,
          write,
          key: keyOf(write, journal.header),
          id: `${run}/${journal.name}:${journal.records.indexOf(write) + 2}`,
          isResumable: status === 'begun' || status === 'failed',
          isRunning: livenessOf(journal) === 'running',
          // A refresh is unfinished until the inputs that it overwrote are put back.
          hasEnded: write.type === 'pulumi-write' ? cutOffRefreshes(writes)[0] !== write : hasEnded,
        };
      }),
    ),
  );
  return all
    .filter(({ id, hasEnded }) => !hasEnded && !inspected.has(id))
    .map((one) => ({
      ...one,
      others: all.flatMap(({ run, write, key }) =>
        key === one.key && write !== one.write && write.type === 'state-write' ? { run, write, key } : [],
      ),
    }));
}

/** The new file of `--output` has no backup, and is renamed into place whole. */
export function mayBeTorn(unfinished: UnfinishedWrite): unfinished is UnfinishedWrite<StateWrite> {
  const { write } = unfinished;
  return write.type === 'state-write' && !isAtomic(write) && write.backup !== null;
}

export type Condition =
  /** The write was not begun, or was completed. */
  | { readonly is: 'whole' }
  /** The file is part old and part new, or is such a file as later runs patched it. `backup` is the last whole state. */
  | { readonly is: 'torn'; readonly backup: Buffer }
  /** It was torn, and something other than schedfix has stored it since. */
  | { readonly is: 'overwritten' }
  /** Something else has stored it since, and nothing shows whether it was whole then. */
  | { readonly is: 'unknown' };

/** Whether each byte comes from one of `versions` or is `TORN_MARK`, as when a write in place is cut short. */
function isPatchwork(bytes: Buffer, versions: readonly Buffer[]): boolean {
  const lengths = versions.map(({ length }) => length);
  const shortest = Math.min(...lengths);
  if (bytes.length < shortest || bytes.length > Math.max(...lengths)) return false;
  return bytes.every(
    (byte, at) =>
      versions.some((version) => version[at] === byte) ||
      (at === 0 && byte === TORN_MARK[0]) ||
      // A file that has grown holds zeros until its end is written.
      (byte === 0 && at >= shortest),
  );
}

/** The bytes before and after a write, or none if its backup is gone or damaged. */
async function versionsOf(folder: DataFolder, { run, write }: Journalled<StateWrite>): Promise<Buffer[]> {
  if (write.backup === null) return [];
  const before = await folder.read(run, write.backup).catch((error: unknown) => {
    if (toProblem(error).code !== 'not-found') throw error;
  });
  if (!before || sha256(before) !== write.beforeHash) return [];
  const { edits, removed, excerpts } = write;
  const restored = write.restored && excerpts ? await readExcerpts(folder, run, excerpts) : [];
  return [before, rewriteState(before, { edits, removed, restored }).bytes];
}

/** What a write that `mayBeTorn` has made of a file that now holds `bytes`. */
export async function conditionOf(
  folder: DataFolder,
  unfinished: UnfinishedWrite<StateWrite>,
  bytes: Buffer,
): Promise<Condition> {
  const { write, others } = unfinished;
  const hash = sha256(bytes);
  if (hash === write.beforeHash || hash === write.afterHash) return { is: 'whole' };
  const versions = await versionsOf(folder, unfinished);
  const [backup] = versions;

  // Release 1.0 let a new run patch a torn file. That run's backup is the evidence.
  const produced = new Set([
    write.beforeHash,
    write.afterHash,
    ...others.map((other) => other.write.afterHash),
  ]);
  const onTop = new Set<Journalled<StateWrite>>();
  for (const other of others.filter(({ write: { beforeHash } }) => !produced.has(beforeHash))) {
    const [found] = await versionsOf(folder, other);
    if (found && isPatchwork(found, versions)) onTop.add(other);
  }
  for (const earlier of onTop) {
    versions.push(...(await versionsOf(folder, earlier)));
    for (const other of others) if (other.write.beforeHash === earlier.write.afterHash) onTop.add(other);
  }

  const sound = others.filter((other) => !onTop.has(other)).map((other) => other.write);
  if (sound.some(({ afterHash }) => afterHash === hash)) return { is: 'whole' };
  if (backup && isPatchwork(bytes, versions)) return { is: 'torn', backup };
  if (onTop.size > 0) return { is: 'overwritten' };
  const wasSeenWhole = sound.some(({ beforeHash }) =>
    [write.beforeHash, write.afterHash].includes(beforeHash),
  );
  return { is: wasSeenWhole ? 'whole' : 'unknown' };
}
