import { cached } from '../model/collections.js';
import type { Location } from '../model/location.js';
import type { AnyAwsStep } from '../model/plan.js';
import type { StateEdit } from '../model/state.js';
import type {
  ConfigurationWrite,
  Journal,
  JournalRecord,
  PulumiOutcome,
  PulumiWrite,
  StateWrite,
  Write,
} from './records.js';

/** Where one state or file stands in a run. */
export interface Progress {
  status: 'begun' | 'failed' | 'applied' | 'rolling-back' | 'rolled-back';
  /** The writes that an apply announced, and that no rollback has undone. */
  writes: (Write | PulumiOutcome)[];
  /** The latest write of the state, in either direction, unless it is known to have been completed. */
  unfinished: StateWrite | null;
  /** Where its lock was last taken. */
  location: Location | null;
  /** That lock is not known to have been released. */
  isLocked: boolean;
  /** The state was stored, and Terraform refuses it until its digest is. */
  lacksDigest: boolean;
  /** The file's latest edit, by an apply or a rollback, has not been proved. This matters only for edits that previews prove. */
  isUnproved: boolean;
  /** The latest edit of the file, in either direction. */
  lastEdit: ConfigurationWrite | null;
}

type SourceRecord = Exclude<JournalRecord, { type: 'end' }>;

export function isWrite(record: JournalRecord): record is Write {
  return record.type.endsWith('-write');
}

/** A journal's records, less the writes that never happened. */
export function effectiveRecords({ records }: Journal): SourceRecord[] {
  const kept = new Set<SourceRecord>();
  const lastWrite = new Map<string, Write>();
  for (const record of records) {
    if (record.type === 'end') continue;
    if (isWrite(record)) lastWrite.set(record.source, record);
    const withdrawn = record.type === 'withdrawn' && lastWrite.get(record.source);
    if (withdrawn) kept.delete(withdrawn);
    else kept.add(record);
  }
  return [...kept];
}

function replay(progress: Progress, record: SourceRecord, isApplying: boolean): void {
  if (isWrite(record)) {
    progress.status = isApplying ? 'begun' : 'rolling-back';
    if (isApplying) progress.writes.push(record);
    if (record.type === 'state-write') progress.unfinished = record;
    if (record.type === 'configuration-write') progress.lastEdit = record;
    progress.isUnproved = record.type === 'configuration-write';
  } else if (record.type === 'proved') {
    progress.isUnproved = false;
  } else if (record.type === 'pulumi-outcome') {
    progress.writes.push(record);
    progress.unfinished = null;
  } else if (record.type === 'lock') {
    progress.location = record.location;
    progress.isLocked = !isApplying || progress.status !== 'applied';
  } else if (record.type === 'unlock') {
    progress.isLocked = false;
  } else if (record.type === 'failed') {
    // Two processes can apply one plan, and the one that loses the lock changes nothing.
    if (progress.status === 'begun') progress.status = 'failed';
    if (record.code === 'stale-digest' && progress.unfinished) progress.lacksDigest = true;
    if (record.code === 'state-changed') progress.lacksDigest = false;
  } else if (record.type !== 'withdrawn' && record.type !== 'inspected') {
    Object.assign(progress, {
      status: record.type,
      unfinished: null,
      isLocked: false,
      lacksDigest: false,
      isUnproved: false,
    });
    if (record.type === 'rolled-back') progress.writes = [];
  }
}

/** All journals' records, less the withdrawn writes. A process can withdraw a killed process's write in an earlier journal. */
function journalsByRecord(journals: readonly Journal[]): Map<SourceRecord, Journal> {
  const kept = new Map<SourceRecord, Journal>();
  for (const journal of journals) {
    for (const record of effectiveRecords(journal)) {
      const withdrawn =
        record.type === 'withdrawn' &&
        [...kept.keys()].findLast((earlier) => isWrite(earlier) && earlier.source === record.source);
      if (withdrawn) kept.delete(withdrawn);
      else kept.set(record, journal);
    }
  }
  return kept;
}

/** Replays a run's journals, oldest first. */
export function progressOf(journals: readonly Journal[]): Map<string, Progress> {
  const sources = new Map<string, Progress>();
  for (const [record, { header }] of journalsByRecord(journals)) {
    const progress = cached(sources, record.source, (): Progress => ({
      status: 'begun',
      writes: [],
      unfinished: null,
      location: null,
      isLocked: false,
      lacksDigest: false,
      isUnproved: false,
      lastEdit: null,
    }));
    replay(progress, record, header.command === 'apply');
  }
  return sources;
}

type Writes = Readonly<Progress['writes']>;

/** The writes of the state itself, be they ours or Pulumi's. */
export function stateWritesOf(writes: Writes): (StateWrite | PulumiWrite)[] {
  return writes.filter((write) => write.type === 'state-write' || write.type === 'pulumi-write');
}

export function awsWritesOf(writes: Writes): AnyAwsStep[] {
  return writes.flatMap((write) => (write.type === 'aws-write' ? write.step : []));
}

/** Where a run wrote the state, or else locked it. With `--output`, what was written is not what was read. */
export function placeOf({ writes, location }: Progress): Location | null {
  return stateWritesOf(writes)[0]?.location ?? location;
}

function isRefresh(write: Writes[number]): write is PulumiWrite {
  return write.type === 'pulumi-write' && write.operation === 'refresh';
}

/** The last record at which a stack held the inputs that its program gave it: an outcome, or the start of an update. */
export function lastSettled(writes: Writes): PulumiWrite | PulumiOutcome | undefined {
  return writes
    .filter((write) => write.type === 'pulumi-write' || write.type === 'pulumi-outcome')
    .findLast((write) => write.type === 'pulumi-outcome' || write.operation === 'update');
}

/** The refreshes after `lastSettled`. A refresh overwrites a stack's inputs, so the first refresh's backup has the true inputs. */
export function cutOffRefreshes(writes: Writes): PulumiWrite[] {
  const settled = lastSettled(writes);
  return writes.slice(settled ? writes.indexOf(settled) + 1 : 0).filter(isRefresh);
}

/**
 * Every reverse edit of a state, oldest write first. A refresh that an update or an outcome followed is left out,
 * since the reverse edits of that later record lead back to the same values.
 */
export function reverseEditsOf(writes: Writes): StateEdit[] {
  const cutOff = cutOffRefreshes(writes);
  return writes
    .filter((write) => !isRefresh(write) || cutOff.includes(write))
    .flatMap((write) => ('undo' in write ? write.undo : []));
}
