import { hostname } from 'node:os';
import { errnoOf } from '../../model/errors.js';
import type { Location } from '../../model/location.js';
import type { Journal, StateWrite, Write } from './records.js';

/** Where one state or file stands in a run. */
export interface Progress {
  status: 'begun' | 'failed' | 'applied' | 'rolling-back' | 'rolled-back';
  /** What applying announced, and no rollback has undone. */
  writes: Write[];
  /** The latest write of the state, in either direction, unless it is known to have been completed. */
  unfinished: StateWrite | null;
  /** Where its lock was last taken. */
  location: Location | null;
}

/** Replays a run's journals, oldest first. */
export function progressOf(journals: readonly Journal[]): Map<string, Progress> {
  const sources = new Map<string, Progress>();
  for (const { header, records } of journals) {
    const isApplying = header.command === 'apply';
    for (const record of records) {
      if (record.type === 'end' || record.type === 'unlock') continue;
      const progress: Progress = sources.get(record.source) ?? {
        status: 'begun',
        writes: [],
        unfinished: null,
        location: null,
      };
      sources.set(record.source, progress);
      switch (record.type) {
        case 'lock':
          progress.location = record.location;
          break;
        case 'failed':
          // Two processes can apply one plan, and the one that loses the lock changes nothing.
          if (progress.status === 'begun') progress.status = 'failed';
          break;
        case 'applied':
        case 'rolled-back':
          progress.status = record.type;
          progress.unfinished = null;
          if (record.type === 'rolled-back') progress.writes = [];
          break;
        default:
          progress.status = isApplying ? 'begun' : 'rolling-back';
          if (isApplying) progress.writes.push(record);
          if (record.type === 'state-write') progress.unfinished = record;
      }
    }
  }
  return sources;
}

function isRunning({ header: { host, pid, startedAt }, records }: Journal): boolean {
  if (records.at(-1)?.type === 'end') return false;
  // Nothing here can tell whether a process on another machine has gone.
  if (host !== hostname()) return true;
  // In containers, the same process id comes round again.
  if (pid === process.pid) return Date.parse(startedAt) >= Math.floor(performance.timeOrigin);
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) !== 'ESRCH';
  }
}

export function wasKilled(journal: Journal): boolean {
  return journal.records.at(-1)?.type !== 'end' && !isRunning(journal);
}

/** The locks that a process took and never released, now that it has gone. */
export function abandonedLocks(journals: readonly Journal[]): Set<string> {
  const held = new Set<string>();
  for (const { records } of journals.filter((journal) => !isRunning(journal))) {
    for (const record of records) {
      if (record.type === 'lock') held.add(record.id);
      if (record.type === 'unlock') held.delete(record.id);
    }
  }
  return held;
}
