import { startIsNextRun } from '../kinds/index.js';
import { MINUTE, toInstant, toMillis } from '../model/instant.js';
import type { ActionKind } from '../model/resource.js';
import type { ActionValues, Instant } from '../model/values.js';
import { countOccurrences } from './occurrences.js';
import { offsetMinutes } from './zone.js';

export interface ZoneChangeRisk {
  readonly effect: 'skip' | 'repeat';
  /** The next moment without the risk, if one comes within two days. */
  readonly safeFrom: Instant | null;
}

const SEARCH_STEP = 15 * MINUTE;
const SEARCH_STEPS = 2 * 24 * 4;

/**
 * Giving a live action another zone makes its wall clock jump. Jumping forward over a run skips it, and
 * jumping back repeats it, unless the other zone has as many runs in the same stretch of real time.
 */
export function zoneChangeRisk(
  kind: ActionKind,
  live: ActionValues,
  timeZone: string | null,
  now: Instant,
): ZoneChangeRisk | null {
  const jump = (offsetMinutes(timeZone, now) - offsetMinutes(live.timeZone, now)) * MINUTE;
  const isRisky = (millis: number): boolean => {
    const [from, until] = [toInstant(millis), toInstant(millis + Math.abs(jump))];
    if (!startIsNextRun(kind) && live.startTime !== null && live.startTime > until) return false;
    const before = countOccurrences(kind, live, from, until) ?? 0;
    const after = countOccurrences(kind, { ...live, timeZone }, from, until) ?? 0;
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
