// Whether a pause holds, is yet to be made, or came too late.
import { nextRun, secondBefore, whyRunsUnknown } from '../forecast/runs.js';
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
interface ExpressionPeriod {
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

/**
 * The group's or target's creation stands in where AWS gives no time, as for a group schedule, and where the record or a
 * journal shows that the action has only been replaced.
 */
function createdAt({ action, forecast, recorded }: Goal): Instant {
  const seen = [...(action.written ?? []).map(({ at }) => at), ...(recorded ? [recorded.recordedAt] : [])];
  const own = action.createdAt;
  const isFirst = own !== undefined && seen.every((at) => toInstant(Date.parse(at)) >= own);
  return isFirst ? own : (forecast.liveParent?.createdAt ?? toInstant(0));
}

/** The action's life as far as the journals show it, the latest period first. */
function periodsOf(goal: Goal, present: ActionValues): ExpressionPeriod[] {
  const periods: ExpressionPeriod[] = [];
  let [values, through] = [present, goal.forecast.now];
  for (const { field, from, at } of writesOf(goal, 'schedule', 'timeZone')) {
    periods.push({ values, since: at, through });
    [values, through] = [{ ...values, [field]: from }, at];
  }
  return [...periods, { values, since: createdAt(goal), through }];
}

/** AWS keeps no history of a start. So a window that has begun counts as skipped only if a journal or the start itself shows that. */
function missedWindow(goal: Goal, { values, since, through }: ExpressionPeriod): string | undefined {
  const { action, forecast, pauses } = goal;
  const [{ kind }, { now }, written] = [action, forecast, startsWritten(goal)];
  const awsAdvancesStart = isVolatile(action, 'startTime');
  const startTime =
    awsAdvancesStart && values.schedule !== null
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
    const startShowsPause = until > now || !(awsAdvancesStart || isCleared);
    if (isInTime && startShowsPause && written.at(-1)?.start === start && (values.startTime ?? '') < start)
      return `Its pause from ${firstRun} has been lifted, so a run in the window may have taken place.${remedy}`;
    // After the window's last run, AWS itself advances the start to the first run after the window, which looks like a pause.
    const isMovedOn = awsAdvancesStart && start === nextRun(kind, unpaused, now);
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
  const [{ kind }, awsAdvancesStart] = [action, isVolatile(action, 'startTime')];
  // A group schedule's pause is recorded only when it is written to AWS, so the record proves that the pause was made.
  if (recorded && awsAdvancesStart) return undefined;
  const starts = [
    ...startsWritten(goal).map(({ start }) => start),
    awsAdvancesStart ? declaredStart(action) : values.startTime,
  ];
  const hadRunBefore = (until: Instant): boolean =>
    periodsOf(goal, values).some((period) => {
      const since = recordedAt(goal) > period.since ? recordedAt(goal) : period.since;
      const unpaused = { ...period.values, startTime: null };
      // The runs of a rate() are not known, so one may have been due at once.
      const run = whyRunsUnknown(kind, unpaused) === null ? nextRun(kind, unpaused, since) : since;
      return run !== null && run < until && run <= period.through;
    });
  const passed = windowsOf(
    pauses.filter((pause) => !liesAhead(pause)),
    null,
    forecast.now,
  ).find(
    ({ until }) =>
      until <= forecast.now &&
      hadRunBefore(until) &&
      !starts.some((start) => start && start >= windowOf(kind).startFor(until)),
  );
  return (
    passed && `Its pause until ${passed.until} has passed, and nothing shows that it was made. ${ELSEWHERE}`
  );
}

function whyUnskipped(goal: Goal, values: ActionValues): string | undefined {
  if (goal.pauses.length === 0) return undefined;
  return (
    missedUntil(goal, values) ??
    periodsOf(goal, values)
      .map((period) => missedWindow(goal, period))
      .find(Boolean)
  );
}

function isSwitchedOff({ action }: Goal, values: ActionValues): boolean {
  return values.disabled === true && isDisabledByApply(action);
}

/** Why a pause was missed, if one was. `values` are those in AWS. */
export function whyMissed(goal: Goal, values: ActionValues): string | undefined {
  return isSwitchedOff(goal, values) ? undefined : whyUnskipped(goal, values);
}

/** What AWS cannot show of a past pause: since when a schedule is disabled, or a start that it has since advanced. */
export function uncheckedPause(goal: Goal, values: ActionValues): string | false {
  const { action, forecast, pauses, recorded } = goal;
  if (isSwitchedOff(goal, values) && whyUnskipped(goal, values) !== undefined)
    return 'It is disabled now. If it was enabled during its pause, a run may have taken place.';
  const writes = [...startsWritten(goal), { start: recorded?.after?.startTime, at: recordedAt(goal) }];
  const unpaused = { ...values, startTime: null };
  const skippedRunBefore = (until: Instant): boolean =>
    writes.some(
      ({ start, at }) => start && start >= until && (nextRun(action.kind, unpaused, at) ?? until) < until,
    );
  return (
    isVolatile(action, 'startTime') &&
    windowsOf(pauses, values.timeZone, forecast.now).some(
      ({ until }) => until <= forecast.now && skippedRunBefore(until),
    ) &&
    'Its pause was made and is over. AWS no longer shows whether anyone lifted it early.'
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
