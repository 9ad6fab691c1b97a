// Whether a pause holds, is yet to be made, or came too late.
import { nextRun, secondBefore } from '../forecast/runs.js';
import { declaredStart, isDisabledByApply } from '../kinds/effective.js';
import { isVolatile, windowOf } from '../kinds/index.js';
import { attempt, Unmet } from '../migrate/operations/operation.js';
import {
  liesAhead,
  pauseBeyond,
  pausing,
  windowsOf,
  windowsWithRuns,
  type Pausing,
} from '../migrate/pauses.js';
import type { AppliedChange } from '../model/applied.js';
import { toInstant } from '../model/instant.js';
import { declaredValue } from '../model/resource.js';
import type { ActionField, ActionValues, Instant } from '../model/values.js';
import { afterPut } from '../schedule/start.js';
import type { Goal } from './goal.js';

const ACCEPT = 'To accept that, take the window out of the steps.';
const ELSEWHERE = 'If the runs keep their journals elsewhere, pass that --data-dir.';

/** What the goal's pauses still ask of one copy of the action. `refusal` says why they cannot be made. */
export function pausingOf(
  { action, forecast: { now }, pauses }: Goal,
  values: ActionValues | null,
): Partial<Pausing> & { readonly refusal?: string } {
  if (!values || pauses.length === 0) return {};
  const found = attempt(() => pausing(action, afterPut(action.kind, values, [], now), pauses, now));
  return found instanceof Unmet ? { refusal: found.message } : found;
}

interface StartWrite {
  readonly start: Instant;
  readonly at: Instant;
  /** The write moved the end of a pause that still held, as a longer window or a shift does. */
  readonly isExtension: boolean;
}

/** A time in which an action kept one expression and zone. */
interface Period {
  readonly values: ActionValues;
  readonly since: Instant;
  readonly through: Instant;
}

/** What runs wrote to these fields of the action, the latest first. */
function writesOf({ action }: Goal, ...fields: ActionField[]): AppliedChange[] {
  return (action.written ?? [])
    .filter(({ field }) => fields.some((one) => one === field))
    .map((write) => ({ ...write, at: toInstant(Date.parse(write.at)) }));
}

/** The start times that migrations wrote to the action, oldest first. */
function startsWritten(goal: Goal): StartWrite[] {
  const writes = writesOf(goal, 'startTime').filter(({ isRepair }) => !isRepair);
  return writes.toReversed().flatMap(({ from, to, at }) => {
    const isExtension = typeof from === 'string' && from > at && writes.some((other) => other.to === from);
    return typeof to === 'string' ? { start: to, at, isExtension } : [];
  });
}

function recordedAt({ recorded }: Goal): Instant {
  return toInstant(recorded ? Date.parse(recorded.recordedAt) : 0);
}

/** AWS gives no creation time for a group schedule, so its group's stands in. */
function createdAt({ action, forecast }: Goal): Instant {
  return action.createdAt ?? forecast.liveParent?.createdAt ?? toInstant(0);
}

/** The action's life as far as the journals show it, the latest period first. */
function periodsOf(goal: Goal, present: ActionValues): Period[] {
  const periods: Period[] = [];
  let [values, through] = [present, goal.forecast.now];
  for (const { field, from, at } of writesOf(goal, 'schedule', 'timeZone')) {
    periods.push({ values, since: at, through });
    [values, through] = [{ ...values, [field]: from }, at];
  }
  return [...periods, { values, since: createdAt(goal), through }];
}

/** AWS keeps no history of a start. So a window that has begun counts as skipped only if a journal or the start itself shows that. */
function missedWindow(goal: Goal, { values, since, through }: Period): string | undefined {
  const { action, forecast, pauses } = goal;
  const [{ kind }, { now }, written] = [action, forecast, startsWritten(goal)];
  const isAdvanced = isVolatile(action, 'startTime');
  const startTime =
    isAdvanced && values.schedule !== null
      ? declaredStart(action)
      : declaredValue(action.declared, 'startTime');
  const unpaused = { ...values, startTime: startTime ?? null };
  // A pause window that was over before the migration was first run cannot have been missed.
  const windows = windowsOf(pauses.filter(liesAhead), values.timeZone, now).filter(
    ({ until }) => until > recordedAt(goal),
  );
  for (const { until, firstRun } of windowsWithRuns(kind, unpaused, windows, since).reverse()) {
    if (firstRun > through) continue;
    const resumption = nextRun(kind, unpaused, secondBefore(until));
    const start = resumption && windowOf(kind).startFor(resumption);
    const isInTime = written.some((write) => write.at < firstRun && write.start > firstRun);
    const late = written.find(
      (write) => !write.isExtension && write.at >= firstRun && (write.at < until || write.start === start),
    );
    const remedy = until > now ? '' : ` ${ACCEPT}`;
    if (late && isInTime)
      return `Its pause from ${firstRun} was lifted, and made again only at ${late.at}. A run before then may have taken place.${remedy}`;
    if (late) return `Its run at ${firstRun} was not skipped: it was paused only at ${late.at}.${remedy}`;
    // A start shows a past pause only until AWS advances it, as for a group schedule, or a later run clears it.
    const isCleared = writesOf(goal, 'startTime').some(({ from, at }) => from === start && at >= until);
    const isShown = until > now || !(isAdvanced || isCleared);
    if (isInTime && isShown && written.at(-1)?.start === start && (values.startTime ?? '') < start)
      return `Its pause from ${firstRun} has been lifted, so a run in the window may have taken place.${remedy}`;
    // After the window's last run, AWS itself advances the start to the first run after the window, which looks like a pause.
    const isMovedOn = isAdvanced && start === nextRun(kind, unpaused, now);
    const isPaused =
      start !== null &&
      (values.startTime === start ? !isMovedOn : until > now && (values.startTime ?? '') > start);
    if (!isInTime && !isPaused)
      return `Nothing shows that its run at ${firstRun} was skipped. ${ELSEWHERE}${remedy || ' Run the migration to skip the rest of the window.'}`;
  }
  return undefined;
}

/** For a pause with no `from`, which begins when the migration is run. */
function missedUntil(goal: Goal, values: ActionValues): string | undefined {
  const { action, forecast, pauses, recorded } = goal;
  const [{ kind }, isAdvanced] = [action, isVolatile(action, 'startTime')];
  // A group schedule's pause is recorded only when it is written to AWS, so the record proves that the pause was made.
  if (recorded && isAdvanced) return undefined;
  const starts = [
    ...startsWritten(goal).map(({ start }) => start),
    isAdvanced ? declaredStart(action) : values.startTime,
  ];
  const since = recordedAt(goal) > createdAt(goal) ? recordedAt(goal) : createdAt(goal);
  const passed = windowsOf(
    pauses.filter((pause) => !liesAhead(pause)),
    null,
    forecast.now,
  ).find(
    ({ until }) =>
      until <= forecast.now &&
      (nextRun(kind, { ...values, startTime: null }, since) ?? until) < until &&
      !starts.some((start) => start && start >= windowOf(kind).startFor(until)),
  );
  return (
    passed && `Its pause until ${passed.until} has passed, and nothing shows that it was made. ${ELSEWHERE}`
  );
}

/** Why a pause was missed, if one was. `values` are those in AWS. */
export function whyMissed(goal: Goal, values: ActionValues): string | undefined {
  if (goal.pauses.length === 0 || (values.disabled && isDisabledByApply(goal.action))) return undefined;
  return (
    missedUntil(goal, values) ??
    periodsOf(goal, values)
      .map((period) => missedWindow(goal, period))
      .find(Boolean)
  );
}

/** A pause never moves a start earlier, so a pause that was shortened in the steps keeps its old length in AWS. */
export function outlastingPause(
  { action, forecast: { now }, pauses }: Goal,
  values: ActionValues,
): string | false {
  const standing = pauseBeyond(action, values, pauses, now);
  return standing !== null && `It stays paused until ${standing.until}, which is later than the steps ask.`;
}
