// Turns pauses into time windows, and finds the start time that skips the next window.
import { sourceValues } from '../change/by-apply.js';
import { nextRun, runsOf, secondBefore } from '../forecast/runs.js';
import { isIgnored, sendsStoredStart, windowErasure } from '../kinds/effective.js';
import { isVolatile, windowOf } from '../kinds/index.js';
import { DAY, MINUTE, toInstant, toMillis } from '../model/instant.js';
import type { Pause, PauseWindow, WaitingPause } from '../model/migration.js';
import type { ActionKind } from '../model/resource.js';
import { liveValues, type Action } from '../model/subject.js';
import { compareText } from '../model/text.js';
import { pick, type ActionValues, type Instant } from '../model/values.js';
import { isRate, parseExpression } from '../schedule/expression.js';
import { whyNotEvaluated } from '../schedule/occurrences.js';
import { pauseOf } from '../schedule/pause.js';
import { firstRunFrom, isRetimed } from '../schedule/start.js';
import { offsetMinutes, timesAt } from '../schedule/zone.js';
import { checkEditable, Unmet } from './operations/operation.js';

/** AWS may fire a run this late, and a new start written in the meantime could cancel the run. */
const LATEST_RUN = 2 * MINUTE;

export function liesAhead(given: Pause): boolean {
  return given.dates !== undefined || given.from !== undefined;
}

/** Where the clocks go forward over midnight, the day begins with that jump. */
function startOfDay(midnight: number, zone: string): Instant {
  const [time = midnight - offsetMinutes(zone, toInstant(midnight - DAY)) * MINUTE] = timesAt(midnight, zone);
  return toInstant(time);
}

/** The windows of some pauses, in order, for an action in `timeZone`. One with no `from` begins at `since`. */
export function windowsOf(pauses: readonly Pause[], timeZone: string | null, since: Instant): PauseWindow[] {
  return pauses
    .flatMap((given): PauseWindow | PauseWindow[] => {
      if (!given.dates) return { from: given.from ?? since, until: given.until };
      const zone = given.zone ?? timeZone ?? 'UTC';
      return given.dates
        .map(Date.parse)
        .map((day) => ({ from: startOfDay(day, zone), until: startOfDay(day + DAY, zone) }));
    })
    .sort((left, right) => compareText(left.from, right.from));
}

/** The windows that contain a run after `after`, each with its first run. Windows with no run between them are merged. */
export function windowsWithRuns(
  kind: ActionKind,
  values: ActionValues,
  windows: readonly PauseWindow[],
  after: Instant,
): (PauseWindow & { firstRun: Instant })[] {
  const found: (PauseWindow & { firstRun: Instant })[] = [];
  for (const { from, until } of windows) {
    const [firstRun, last] = [nextRun(kind, values, from > after ? secondBefore(from) : after), found.at(-1)];
    if (firstRun === null || firstRun >= until) continue;
    if (!last || (nextRun(kind, values, secondBefore(last.until)) ?? from) < from)
      found.push({ from, until, firstRun });
    else if (until > last.until) found[found.length - 1] = { ...last, until };
  }
  return found;
}

/** The last run before `from` that may be yet to come. The search widens, since a run may come every minute or once a year. */
function lastRunBefore(
  kind: ActionKind,
  values: ActionValues,
  from: Instant,
  now: Instant,
): Instant | undefined {
  const earliest = toMillis(now) - LATEST_RUN;
  for (let reach = DAY; ; reach *= 8) {
    const since = Math.max(earliest, toMillis(from) - reach);
    const last = [...runsOf(kind, values, { from: toInstant(since), until: secondBefore(from) })].at(-1);
    if (last || since === earliest) return last?.at;
  }
}

export interface Pausing {
  /** The run that ends the pause which is due now. */
  readonly resumesAt: Instant | null;
  /** The windows that later runs of the migration must skip. */
  readonly skips: readonly PauseWindow[];
  /** When the migration must run again to skip the first window in `skips`. */
  readonly waiting: Omit<WaitingPause, 'source' | 'address' | 'notes'> | null;
}

function checkPausable(kind: ActionKind, values: ActionValues): void {
  checkEditable(kind, ['startTime']);
  if (values.schedule === null) return;
  if (isRate(kind, values))
    throw new Unmet('A rate() counts from its start, so a pause would shift every later run.');
  const unknown = whyNotEvaluated(kind, values);
  if (unknown !== null) throw new Unmet(`Its runs are not known. ${unknown}`);
}

/** What some pauses ask of an action now, and what they leave for later. Throws `Unmet` if the next one cannot be made. */
export function pausing(
  action: Action,
  values: ActionValues,
  pauses: readonly Pause[],
  now: Instant,
): Pausing {
  const { kind } = action;
  const { startTime, endTime, timeZone } = values;
  const open = windowsOf(pauses, timeZone, now).filter(
    ({ from, until }) =>
      until > now && until > (startTime ?? '') && (endTime === null || (endTime > now && endTime >= from)),
  );
  if (open.length > 0) checkPausable(kind, values);
  const windows = windowsWithRuns(kind, values, open, now);
  const [first] = windows;
  const run = first ? resumption(action, values, first.until) : null;
  const isDue = first && (first.from <= now || !lastRunBefore(kind, values, first.from, now));
  const ahead = windows.slice(isDue ? 1 : 0);
  const [next] = ahead;
  const lastRun = next && lastRunBefore(kind, values, next.from, now);
  return {
    resumesAt: isDue ? run : null,
    skips: ahead.map(({ from, until }) => ({ from, until })),
    waiting: lastRun
      ? {
          from: next.from,
          until: next.until,
          runAfter: toInstant(Math.min(toMillis(lastRun) + LATEST_RUN, toMillis(next.from))),
          runBefore: next.firstRun,
        }
      : null,
  };
}

/** The first run after a pause, or `null` if the start is already set for that run. */
function resumption(action: Action, values: ActionValues, until: Instant): Instant | null {
  const { kind } = action;
  const { schedule, startTime, endTime } = values;
  if (schedule === null || parseExpression(kind, schedule).type === 'at')
    throw new Unmet('It runs only once, so a pause would cancel it.');
  const run = firstRunFrom(kind, values, until);
  if (run === null) throw new Unmet('It has no run after the pause.');
  if (startTime === windowOf(kind).startFor(run)) return null;
  if (endTime !== null && endTime <= run)
    throw new Unmet(`It ends at ${endTime}, before it would resume at ${run}.`);

  const isWritten =
    action.block && action.declared.startTime === undefined && !isIgnored(action, 'startTime');
  if (isVolatile(action, 'startTime') && (isWritten || !sendsStoredStart(action)))
    throw new Unmet(
      'Its start is declared, so the next apply would lift the pause. Remove the start, or ignore its changes.',
    );
  const erasure = windowErasure(action);
  if (erasure) throw new Unmet(`An apply could lift the pause: ${erasure}`);
  const pending = pendingRun(action, values, until);
  return pending !== null && pending < run ? pending : run;
}

/** The first run from `until` under an expression or zone that is in the source but not yet applied. `null` if there is none. */
function pendingRun(action: Action, values: ActionValues, until: Instant): Instant | null {
  const [source, live] = [sourceValues(action), liveValues(action.live)];
  if (!live || isVolatile(action, 'startTime') || !isRetimed(live, source)) return null;
  return firstRunFrom(action.kind, { ...values, ...pick(source, ['schedule', 'timeZone']) }, until);
}

/** The action's current pause, if it outlasts every window of `pauses`. A pause never moves a start earlier. */
export function pauseBeyond(
  action: Action,
  values: ActionValues,
  pauses: readonly Pause[],
  now: Instant,
): ReturnType<typeof pauseOf> {
  const { kind } = action;
  const until = windowsOf(pauses, values.timeZone, now)
    .map((window) => window.until)
    .sort()
    .at(-1);
  const standing = until === undefined ? null : pauseOf(kind, values, now, action);
  const resumption = until && firstRunFrom(kind, values, until > now ? until : now);
  return standing && resumption && resumption < standing.until ? standing : null;
}
