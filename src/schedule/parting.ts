// When the gap between two zones changes, as with daylight saving, and so moves the runs of a schedule that changed zone.
import { unique } from '../model/collections.js';
import { DAY, SECOND, toInstant, toMillis } from '../model/instant.js';
import type { ActionKind } from '../model/resource.js';
import type { ActionValues, Instant } from '../model/values.js';
import type { Period } from './during.js';
import { occurrences } from './occurrences.js';
import { clockChanges, findZone, type Zone } from './zone.js';

/** Enough to pass two changes of the clock, or a month of a run every minute. */
const COMPARED_DAYS = 400;
const COMPARED_RUNS = 50_000;

/** In order, the parts of `span` in which the clock of `to` is not `lead` milliseconds ahead of that of `from`. */
export function partings(from: Zone, to: Zone, lead: number, span: Period): Period[] {
  const changes = [from, to].flatMap((zone) => clockChanges(zone, span.from, span.until)).map(({ at }) => at);
  const edges = unique([span.from, ...changes]).sort((a, b) => a - b);
  return edges
    .map((edge, index) => ({ from: edge, until: edges[index + 1] ?? span.until }))
    .filter((part) => part.from < part.until && to.offsetAt(part.from) - from.offsetAt(part.from) !== lead);
}

function firstUnshared(kind: ActionKind, timings: readonly ActionValues[], part: Period): Instant | null {
  const [after, until] = [toInstant(part.from - SECOND), toInstant(part.until)];
  const walks = timings.map((timing) => occurrences(kind, timing, after, until)?.[Symbol.iterator]());
  for (let compared = 0; compared < COMPARED_RUNS; compared++) {
    const [was, is] = walks.map((walk) => {
      const run = walk?.next();
      return run && !run.done ? run.value.at : undefined;
    });
    if (was !== is) return [was, is].sort()[0] ?? null;
    if (was === undefined) break;
  }
  return null;
}

/**
 * The first run that `old` has and `moved` lacks, or the reverse, within the window of `moved`. `moved` is `old` in another zone,
 * with its times of day `lead` milliseconds later.
 */
export function firstPartedRun(
  kind: ActionKind,
  old: ActionValues,
  moved: ActionValues,
  lead: number,
  now: Instant,
): Instant | null {
  const [from, to] = [findZone(old.timeZone), findZone(moved.timeZone)];
  if (!from || !to) return null;
  const span = {
    from: Math.max(toMillis(now) + SECOND, toMillis(moved.startTime ?? now)),
    until: Math.min(toMillis(now) + COMPARED_DAYS * DAY, moved.endTime ? toMillis(moved.endTime) : Infinity),
  };
  for (const part of partings(from, to, lead, span)) {
    const run = firstUnshared(kind, [old, moved], part);
    if (run) return run;
  }
  return null;
}
