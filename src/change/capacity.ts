// Whether changes keep a group or target at zero, and which sizes hold during a pause.
import { SIZE_WORDS, type Bounds } from '../forecast/bounds.js';
import { Forecast, isJob } from '../forecast/forecast.js';
import { nextRun, secondBefore, type Span } from '../forecast/runs.js';
import { tellingSizes, type Simulation } from '../forecast/simulation.js';
import { RESIZED } from '../kinds/resized.js';
import { cached, firstIndex, unique } from '../model/collections.js';
import { DAY, toMillis } from '../model/instant.js';
import type { PauseWindow } from '../model/migration.js';
import { listOf } from '../model/text.js';
import { type Instant } from '../model/values.js';
import { firstRunFrom } from '../schedule/start.js';
import { FOR_GOOD, horizonAfter, simulateAfter, type ActionChange } from './change.js';
import type { Objection } from './objection.js';

export const ZERO_FOR_GOOD = 'zero-capacity';

function isZero({ maxSize, desiredCapacity }: Bounds): boolean {
  return maxSize.value === 0 || desiredCapacity.value === 0;
}

/** A cheap check that spares most groups a year's simulation. */
function mayBeZero({ setup }: Simulation): boolean {
  return [setup, ...setup.actions, ...(setup.past ?? [])].some(
    (sizes) => sizes.maxSize === 0 || sizes.desiredCapacity === 0,
  );
}

/** Groups with equal actions share a simulation, and so its answer for each horizon. */
const zeroTimes = new WeakMap<Simulation, Map<Instant, Instant | null>>();

/** The time from which the capacity stays at zero, if it does. */
export function zeroForGood(simulation: Simulation, changes: readonly ActionChange[]): Instant | null {
  if (!mayBeZero(simulation)) return null;
  const until = horizonAfter(changes, simulation.setup.now);
  const known = cached(zeroTimes, simulation, () => new Map<Instant, Instant | null>());
  return cached(known, until, () => zeroSince(simulation, until));
}

function zeroSince(simulation: Simulation, until: Instant): Instant | null {
  let since = isZero(simulation.start) ? simulation.setup.now : null;
  for (const { at, after } of simulation.moments(
    until,
    ({ before, after }) => isZero(before) !== isZero(after),
  ))
    since = isZero(after) ? at : null;
  return since !== null && toMillis(until) - toMillis(since) >= FOR_GOOD ? since : null;
}

/** The first time in a span at which the capacity would have been above zero, and with the changes is not. */
function missedRise(before: Simulation, after: Simulation, { from, until }: Span): Instant | undefined {
  const changes = [...after.changes(until)];
  for (const { at, after: bounds } of before.changes(until)) {
    const latest = changes[firstIndex(changes.length, (index) => (changes[index]?.at ?? at) > at) - 1];
    if (at >= from && !isZero(bounds) && isZero(latest?.after ?? after.start)) return at;
  }
  return undefined;
}

/** When the action runs again, if the change pauses it or extends its pause. Retiming a paused action is no new pause. */
function resumptionOf({ kind, before, after }: ActionChange, now: Instant): Instant | null {
  if (!before || !after) return null;
  const held = before.startTime !== null && before.startTime > now ? before.startTime : now;
  if (after.startTime === null || after.startTime <= held) return null;
  const skipsRuns = (firstRunFrom(kind, after, held) ?? after.startTime) < after.startTime;
  const isPutOff = held > now && toMillis(after.startTime) - toMillis(held) > DAY / 2;
  return skipsRuns || isPutOff ? nextRun(kind, after, now) : null;
}

function nounOf({ parent }: Forecast): string {
  return RESIZED[parent.kind].noun;
}

/** If the changes leave the capacity at zero for good: since when, and when the first lost scale-up was due. */
export function lostRise(
  before: Simulation,
  after: Simulation,
  changes: readonly ActionChange[],
): { since: Instant; due: Instant } | undefined {
  const since = zeroForGood(after, changes);
  const due =
    since && missedRise(before, after, { from: since, until: horizonAfter(changes, after.setup.now) });
  return since && due ? { since, due } : undefined;
}

export function keptAtZero(forecast: Forecast, updates: readonly ActionChange[]): Objection[] {
  const { now, live } = forecast;
  const after = simulateAfter(forecast, updates);
  if (!mayBeZero(after)) return [];
  const noun = nounOf(forecast);
  const [low, raise] = after.setup.sizing === 'switch' ? ['stopped', 'start'] : ['at zero', 'rise'];
  const lost = lostRise(live, after, updates);
  // Re-creating a scale-down can leave the capacity at zero for good, even though no scale-up is lost.
  const creates = updates.some(({ before }) => !before);
  const fallsAt = creates && !zeroForGood(live, updates) ? zeroForGood(after, updates) : null;
  return updates.flatMap((update): Objection[] => {
    const objection = { type: 'zero-capacity', name: update.name } as const;
    if (fallsAt && !update.before)
      return [
        {
          ...objection,
          fault: ZERO_FOR_GOOD,
          reason: `The ${noun} would stay ${low} for good from ${fallsAt}.`,
        },
      ];
    if (lost)
      return [
        {
          ...objection,
          fault: ZERO_FOR_GOOD,
          reason: `The ${noun} would stay ${low} for good from ${lost.since}, though it is due to ${raise} at ${lost.due}.`,
        },
      ];
    const until = resumptionOf(update, now);
    const pauses = [...(until ? [{ from: now, until }] : []), ...(update.after?.skips ?? [])];
    const rise = pauses.map((pause) => missedRise(live, after, pause)).find(Boolean);
    return rise
      ? [{ ...objection, reason: `The ${noun} would stay ${low} at ${rise}, when it is due to ${raise}.` }]
      : [];
  });
}

/** Such as "the group has a minimum of 2 to 6", for the time from `from` up to `until` once the changes are made. */
export function sizesDuring(
  forecast: Forecast,
  changes: readonly ActionChange[],
  { from, until }: PauseWindow,
): string {
  const after = simulateAfter(forecast, changes);
  const moments = [...after.changes(secondBefore(until))].filter(({ at }) => at > from);
  const all = [after.boundsAt(from), ...moments.map((moment) => moment.after)];
  const states = unique(all.flatMap(({ desiredCapacity }) => desiredCapacity.value ?? []));
  if (after.setup.sizing === 'switch') {
    const state =
      states[0] === undefined ? 'in a state that is not known' : states[0] ? 'running' : 'stopped';
    return `the ${nounOf(forecast)} is ${states.length > 1 ? 'stopped at times, and running at others' : state}`;
  }
  const sizes = tellingSizes(after.setup).flatMap((field) => {
    const values = unique(all.flatMap((bounds) => bounds[field].value ?? [])).sort((a, b) => a - b);
    const range = unique([values[0], values.at(-1)]).join(' to ');
    return values.length === 0 ? [] : `a ${SIZE_WORDS[field]} of ${range}`;
  });
  return `the ${nounOf(forecast)} has ${sizes.length > 0 ? listOf(sizes) : 'sizes that are not known'}`;
}

/** For an update that pauses its action: until when, and at which sizes. */
export function describePause(
  forecast: Forecast,
  updates: readonly ActionChange[],
  update: ActionChange,
): string | undefined {
  const until = resumptionOf(update, forecast.now);
  if (!until) return undefined;
  const sizes = isJob(forecast)
    ? ''
    : ` Until then ${sizesDuring(forecast, updates, { from: forecast.now, until })}.`;
  return `It resumes at ${until}.${sizes}`;
}
