// How a change makes one action's runs differ.
import {
  BLOCK,
  nextRun,
  runReader,
  runsOf,
  secondBefore,
  spanOfDays,
  whyRunsUnknown,
  type RunTiming,
  type Span,
} from '../forecast/runs.js';
import { HORIZON_DAYS, type ScheduledAction } from '../forecast/simulation.js';
import { memo } from '../model/collections.js';
import type { Effect, PauseAhead } from '../model/effect.js';
import { earliest, toInstant, toMillis } from '../model/instant.js';
import { SIZE_FIELDS, type Instant } from '../model/values.js';
import { horizonAfter, type ActionChange } from './change.js';

export type RunEffects = Pick<
  Effect,
  | 'added'
  | 'removed'
  | 'notEvaluated'
  | 'sizes'
  | 'laterAt'
  | 'laterRuns'
  | 'lastRunAt'
  | 'pausesAhead'
  | 'isForGood'
>;

type ChangeSides = Pick<ActionChange, 'kind' | 'before' | 'after'>;

const WEEK = 7;
const differences = memo<Instant | null>(4000);

function timingOf(action: ScheduledAction | null): RunTiming | null {
  if (!action) return null;
  const { schedule, timeZone, startTime, endTime, skips } = action;
  return { schedule, timeZone, startTime, endTime, skips };
}

/** The first or last time in a span at which only one side runs. Blocks of numbers keep a year of frequent runs cheap. */
function difference(
  which: 'first' | 'last',
  { kind, before, after }: ChangeSides,
  span: Span,
): Instant | null {
  const timings = [timingOf(before), timingOf(after)];
  return differences(JSON.stringify([which, kind, timings, span]), () => {
    const readers = timings.map((timing) => timing && runReader(kind, timing, span));
    const inOrder = (times: number[]): number[] => (which === 'first' ? times : times.reverse());
    const start = Math.floor(toMillis(span.from) / BLOCK);
    const length = Math.floor(toMillis(span.until) / BLOCK) - start + 1;
    for (const block of inOrder(Array.from({ length }, (_, index) => (start + index) * BLOCK))) {
      const [old = [], fresh = []] = readers.map((read) => {
        const times = new Set<number>();
        read?.(block, (time, doubt) => doubt !== 'start' && times.add(time));
        return inOrder([...times]);
      });
      const parting = (old.length > fresh.length ? old : fresh).findIndex(
        (_, index) => old[index] !== fresh[index],
      );
      const apart = [old[parting] ?? [], fresh[parting] ?? []].flat();
      if (parting >= 0) return toInstant(which === 'first' ? Math.min(...apart) : Math.max(...apart));
    }
    return null;
  });
}

function runsIn({ kind, before, after }: ChangeSides, span: Span): Pick<Effect, 'added' | 'removed'> {
  const times = (action: ScheduledAction | null): Set<Instant> =>
    new Set(action ? Array.from(runsOf(kind, action, span), ({ at }) => at) : []);
  const [were, are] = [times(before), times(after)];
  return { added: [...are].filter((at) => !were.has(at)), removed: [...were].filter((at) => !are.has(at)) };
}

function pausesAhead({ kind, after }: ChangeSides, now: Instant): PauseAhead[] {
  if (!after?.skips) return [];
  return after.skips.flatMap(({ from, until }) => {
    const window = { from: from > now ? secondBefore(from) : now, until: secondBefore(until) };
    const runs = [...runsOf(kind, { ...after, skips: undefined }, window)];
    const [first, last] = [runs[0], runs.at(-1)];
    if (!first || !last) return [];
    return {
      firstRun: first.at,
      lastRun: last.at,
      runs: runs.length,
      resumesAt: nextRun(kind, after, last.at),
    };
  });
}

function unlessDisabled(action: ScheduledAction | null): ScheduledAction | null {
  return action?.disabled ? null : action;
}

/** How a change moves its action's runs: each run within `detail`, such as the next 14 days, and the first difference after that. */
export function runEffects(whole: ActionChange, detail: Span): RunEffects {
  const change = { ...whole, before: unlessDisabled(whole.before), after: unlessDisabled(whole.after) };
  const { kind, before, after } = change;
  const sizes = SIZE_FIELDS.flatMap((field) =>
    before && after && before[field] !== after[field] && !after.unknownSizes.includes(field)
      ? [{ field, from: before[field], to: after[field] }]
      : [],
  );
  const [notEvaluated = null] = [after, before].flatMap(
    (action) => (action && (action.unknownTiming ?? whyRunsUnknown(kind, action))) ?? [],
  );

  if (notEvaluated !== null)
    return {
      sizes,
      notEvaluated,
      added: [],
      removed: [],
      laterAt: null,
      laterRuns: null,
      lastRunAt: null,
      pausesAhead: [],
      isForGood: false,
    };

  const horizon = horizonAfter([change], detail.from);
  const resizedAfter = (from: Instant): Instant | null =>
    after && sizes[0] ? nextRun(kind, after, from) : null;
  const runs = runsIn(change, detail);
  const later = { from: detail.until, until: horizon };
  const parting = difference('first', change, later);
  const goesOn = (): boolean => difference('first', change, spanOfDays(horizon, HORIZON_DAYS)) !== null;
  const unskipped = { ...change, after: after && { ...after, skips: undefined } };
  const hasEnd = [before, after].every((action) => action?.endTime !== null);
  const isQuiet = runs.added.length + runs.removed.length === 0;
  return {
    sizes,
    notEvaluated,
    ...runs,
    laterAt: earliest([parting, resizedAfter(detail.until)].filter((at) => at !== null && at <= horizon)),
    laterRuns: parting && isQuiet ? runsIn(change, spanOfDays(secondBefore(parting), WEEK)) : null,
    lastRunAt: parting && !goesOn() ? difference('last', unskipped, later) : null,
    pausesAhead: pausesAhead(change, detail.from),
    isForGood: !hasEnd && (resizedAfter(horizon) !== null || goesOn()),
  };
}
