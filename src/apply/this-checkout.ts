// A data folder in a bucket outlives the checkouts that were edited, so its journals cannot say what this checkout's files hold.
import { isInBucket } from '../journal/data-folder.js';
import { standing, type Progress } from '../journal/history.js';
import type { ConfigurationWrite, Journal } from '../journal/records.js';
import type { ConfigurationEntry, Entry } from '../model/plan.js';
import { reversedEntry, standingOf } from '../sources/edit.js';

interface Checkout {
  readonly cwd: string;
  readonly dataDir?: string;
}

async function wouldChange(cwd: string, entry: ConfigurationEntry): Promise<boolean> {
  const steps = await standingOf(entry, cwd);
  return steps.includes('unmade') && !steps.includes('changed');
}

/** The configuration entries that count as applied, and whose edits this checkout lacks. */
export async function editsToRedo(
  { cwd, dataDir }: Checkout,
  entries: readonly Entry[],
  progress: ReadonlyMap<string, Progress>,
): Promise<Entry[]> {
  const lacking: Entry[] = [];
  for (const entry of isInBucket(dataDir) ? entries : []) {
    if (entry.type !== 'configuration' || progress.get(entry.source)?.status !== 'applied') continue;
    if (await wouldChange(cwd, entry)) lacking.push(entry);
  }
  return lacking;
}

/** `chosen`, with each file that counts as rolled back, and still has the run's edits in this checkout, open again. */
export async function withEditsLeft(
  { cwd, dataDir }: Checkout,
  journals: readonly Journal[],
  chosen: readonly (readonly [string, Progress])[],
): Promise<(readonly [string, Progress])[]> {
  const applied = (isInBucket(dataDir) ? journals : [])
    .filter(({ header }) => header.command === 'apply')
    .flatMap(standing)
    .filter((record): record is ConfigurationWrite => record.type === 'configuration-write');
  const all: (readonly [string, Progress])[] = [];
  for (const [source, progress] of chosen) {
    const writes =
      progress.status === 'rolled-back' ? applied.filter((write) => write.source === source) : [];
    const isLeft = writes.length > 0 && (await wouldChange(cwd, reversedEntry(source, writes, undefined)));
    all.push([source, isLeft ? { ...progress, status: 'rolling-back', writes } : progress]);
  }
  return all;
}
