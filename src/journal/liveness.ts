// Whether the process behind a journal is still at work.
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { errnoOf } from '../model/errors.js';
import { MINUTE } from '../model/instant.js';
import type { Header, Journal } from './records.js';

/** The time of the last boot moves whenever the clock is set. */
const BOOT_TIME_SLACK = 60 * MINUTE;

/** This process's journals that were closed without an `end` record, as on a full disk. Keyed by claim id, or else start time. */
const closedUnended = new Set<string>();

export function noteClosedUnended({ claim, startedAt }: Header): void {
  closedUnended.add(claim?.id ?? startedAt);
}

/** A dead process keeps its id until its parent reaps it, which in a container without init is never. */
function isZombie(pid: number): boolean {
  try {
    return /^State:\s+[ZX]/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return false;
  }
}

export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errnoOf(error) !== 'EPERM') return false;
  }
  return !isZombie(pid);
}

/** On Linux, equal for two processes only if each can see the other's pid. A host name will not do: CI runners may share it. */
export function machineId(): string | null {
  try {
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return null;
  }
}

export function isOnThisMachine({ host, claim }: Header): boolean {
  return host === hostname() && (!claim || claim.machine === machineId());
}

function processOf(header: Header): 'running' | 'killed' | 'unknown' {
  // Nothing here can tell whether a process on another machine has gone.
  if (!isOnThisMachine(header)) return 'unknown';
  // Process ids come round again: after a reboot, and in every container.
  const startedAt = Date.parse(header.startedAt);
  if (startedAt < Date.now() - uptime() * 1000 - BOOT_TIME_SLACK) return 'killed';
  if (header.pid === process.pid && closedUnended.has(header.claim?.id ?? header.startedAt)) return 'killed';
  if (header.pid === process.pid)
    return startedAt >= Math.floor(performance.timeOrigin) ? 'running' : 'killed';
  return isAlive(header.pid) ? 'running' : 'killed';
}

/** `unknown`: the process shows no sign of life, but is not proved to have gone. */
export function livenessOf({ header, records, pulse }: Journal): 'ended' | 'running' | 'killed' | 'unknown' {
  const last = records.at(-1);
  if (last?.type === 'end' && !last.takenOver) return 'ended';
  const seen = processOf(header);
  if (seen === 'killed' || !header.claim) return seen;
  const isHeard = last?.type !== 'end' && pulse && pulse.silence < header.claim.seconds * 1000;
  return isHeard ? 'running' : 'unknown';
}

/** Every lock of a process that has gone, even a lock that it believed released: a put that timed out can land later. */
export function abandonedLocks(journals: readonly Journal[]): Set<string> {
  return new Set(
    journals
      .filter((journal) => ['ended', 'killed'].includes(livenessOf(journal)))
      .flatMap(({ records }) => records.flatMap((record) => (record.type === 'lock' ? record.id : []))),
  );
}

/** The sources whose lock a running process has taken and not released, each with that process's id. */
export function busySources(journals: readonly Journal[]): Map<string, number> {
  const busy = new Map<string, number>();
  for (const journal of journals.filter((candidate) => livenessOf(candidate) === 'running')) {
    const released = new Set(
      journal.records.flatMap((record) => (record.type === 'unlock' ? record.id : [])),
    );
    for (const record of journal.records)
      if (record.type === 'configuration-write' || (record.type === 'lock' && !released.has(record.id)))
        busy.set(record.source, journal.header.pid);
  }
  return busy;
}
