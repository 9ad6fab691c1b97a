import { DAY, MINUTE, toInstant, toMillis } from '../model/instant.js';
import type { ActionKind } from '../model/resource.js';
import type { ActionValues, Instant } from '../model/values.js';
import { countOccurrences, nextOccurrence, occurrences } from './occurrences.js';
import { sameValue } from './same-value.js';
import { offsetMinutes } from './zone.js';

export interface RetimingRisk {
  readonly effect: 'skip' | 'repeat';
  /** The next moment without the risk, if one comes within two days. */
  readonly safeFrom: Instant | null;
}

const SEARCH_STEP = 15 * MINUTE;
const SEARCH_STEPS = 2 * 24 * 4;

const COMPARED_DAYS = 28;

/** How much earlier the runs come after a change, or 0 where the new runs are not the old ones moved. */
function jumpOf(kind: ActionKind, live: ActionValues, next: ActionValues, now: Instant): number {
  if (sameValue('schedule', live.schedule, next.schedule))
    return (offsetMinutes(next.timeZone, now) - offsetMinutes(live.timeZone, now)) * MINUTE;
  const [before = 0, after = 0] = [live, next].map(
    (timing) => countOccurrences(kind, timing, now, toInstant(toMillis(now) + COMPARED_DAYS * DAY)) ?? 0,
  );
  const run = nextOccurrence(kind, live, now);
  if (run === null || Math.abs(before - after) > 1) return 0;
  const near = occurrences(
    kind,
    next,
    toInstant(toMillis(run) - DAY / 2),
    toInstant(toMillis(run) + DAY / 2),
  );
  const jumps = Array.from(near ?? [], ({ at }) => toMillis(run) - toMillis(at));
  return jumps.sort((a, b) => Math.abs(a) - Math.abs(b))[0] ?? 0;
}

/**
 * Giving a live action another zone or time of day makes its clock jump. Jumping forward over a run skips it, and
 * jumping back repeats it, unless the new timing has as many runs in the same stretch of real time.
 */
export function retimingRisk(
  kind: ActionKind,
  live: ActionValues,
  next: ActionValues,
  now: Instant,
): RetimingRisk | null {
  const jump = jumpOf(kind, live, next, now);
  const isRisky = (millis: number): boolean => {
    const [from, until] = [toInstant(millis), toInstant(millis + Math.abs(jump))];
    if (next.startTime !== null && next.startTime > until) return false;
    const before = countOccurrences(kind, live, from, until) ?? 0;
    const after = countOccurrences(kind, next, from, until) ?? 0;
    return jump > 0 ? after < before : after > before;
  };
  if (jump === 0 || !isRisky(toMillis(now))) return null;

  const effect = jump > 0 ? 'skip' : 'repeat';
  const origin = Math.floor(toMillis(now) / SEARCH_STEP) * SEARCH_STEP;
  for (let step = 1; step <= SEARCH_STEPS; step++) {
    const moment = origin + step * SEARCH_STEP;
    // A run can be two minutes late, so the moments just before must be safe too.
    if (!isRisky(moment) && !isRisky(moment - 3 * MINUTE)) return { effect, safeFrom: toInstant(moment) };
  }
  return { effect, safeFrom: null };
}
