import type { Timing } from '../../kinds/effective.js';
import { toInstant, toMillis } from '../../model/instant.js';
import type { ActionKind } from '../../model/resource.js';
import type { Instant } from '../../model/values.js';
import { nextOccurrence, occurrences, type Occurrence } from '../../schedule/occurrences.js';
import { DAY } from '../../schedule/units.js';

/** Long enough for a yearly schedule to come round. */
const HORIZON = 372 * DAY;
/** Over a week of runs every minute. */
const MAX_RUNS = 12_000;

/** A start that holds runs back. A group schedule's usually is just its next run, and moves with the clock. */
function fixedStart(kind: ActionKind, timing: Timing, now: Instant): Instant | null {
  const { startTime } = timing;
  if (kind === 'target-action' || startTime === null) return startTime;
  return startTime > (nextOccurrence(kind, timing, now) ?? now) ? startTime : null;
}

/** An action's runs, counted from midnight so that the hour of the scan changes nothing. `null` if unknown. */
function runsOf(kind: ActionKind, timing: Timing, now: Instant): Occurrence[] | null {
  const midnight = `${now.slice(0, 10)}T00:00:00Z`;
  const { schedule, startTime, endTime } = timing;
  if (schedule === null) {
    if (startTime === null) return null;
    return startTime > midnight ? [{ at: startTime, uncertain: false }] : [];
  }

  const horizon = toInstant(toMillis(midnight) + HORIZON);
  const start = fixedStart(kind, timing, now);
  const from = start !== null && start > midnight ? toInstant(toMillis(start) - 1) : midnight;
  const all = occurrences(kind, timing, from, endTime !== null && endTime < horizon ? endTime : horizon);
  if (!all) return null;
  const runs: Occurrence[] = [];
  for (const run of all) if (runs.push(run) === MAX_RUNS) break;
  return runs;
}

/** The names of those `others` that are, at some time, surely the last to run before `own` does. */
export function predecessors(
  kind: ActionKind,
  own: Timing,
  others: Iterable<readonly [string, Timing]>,
  now: Instant,
): Set<string> {
  /** `null` where nothing says who ran last: at a tie, or at a change of daylight saving. */
  const runnerAt = new Map<Instant, string | null>();
  let ownRuns = (runsOf(kind, own, now) ?? []).filter(({ uncertain }) => !uncertain).map(({ at }) => at);
  for (const [name, timing] of others) {
    const runs = runsOf(kind, timing, now);
    if (!runs) return new Set();
    for (const { at, uncertain } of runs) runnerAt.set(at, uncertain || runnerAt.has(at) ? null : name);
    const cutOff = runs[MAX_RUNS - 1]?.at;
    if (cutOff) ownRuns = ownRuns.filter((at) => at < cutOff);
  }

  const names = new Set<string>();
  let last: string | null = null;
  for (const at of [...new Set([...ownRuns, ...runnerAt.keys()])].sort()) {
    const runner = runnerAt.get(at);
    if (runner !== undefined) last = runner;
    else if (last !== null) names.add(last);
  }
  return names;
}
