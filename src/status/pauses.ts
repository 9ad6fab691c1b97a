// Whether a pause holds, is yet to be made, or came too late.
import { nextRun, secondBefore } from '../forecast/runs.js';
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
import { toInstant } from '../model/instant.js';
import { declaredValue } from '../model/resource.js';
import { compareText } from '../model/text.js';
import type { ActionValues, Instant } from '../model/values.js';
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

/** The start times that migrations wrote to the action, each with when it was written, oldest first. */
function startsWritten({ action }: Goal): { start: Instant; at: Instant }[] {
  return (action.written ?? [])
    .flatMap(({ field, to, at, isRepair }) =>
      field === 'startTime' && typeof to === 'string' && !isRepair
        ? { start: to, at: toInstant(Date.parse(at)) }
        : [],
    )
    .sort((left, right) => compareText(left.at, right.at));
}

/** AWS keeps no history of a start. So a window that has begun counts as skipped only if a journal or the start itself shows that. */
function missedWindow(goal: Goal, values: ActionValues): string | undefined {
  const { action, forecast, pauses, recorded } = goal;
  const [{ kind }, { now }, written] = [action, forecast, startsWritten(goal)];
  const startTime =
    isVolatile(action, 'startTime') && values.schedule !== null
      ? null
      : declaredValue(action.declared, 'startTime');
  const unpaused = { ...values, startTime: startTime ?? null };
  // A pause window that was over before the migration was first run cannot have been missed.
  const since = recorded ? toInstant(Date.parse(recorded.recordedAt)) : toInstant(0);
  const windows = windowsOf(pauses.filter(liesAhead), values.timeZone, now).filter(
    ({ until }) => until > since,
  );
  // No run can have taken place before there was a group or target.
  const born = forecast.liveParent?.createdAt ?? toInstant(0);
  for (const { until, firstRun } of windowsWithRuns(kind, unpaused, windows, born).reverse()) {
    if (firstRun > now) continue;
    const resumption = nextRun(kind, unpaused, secondBefore(until));
    const start = resumption && windowOf(kind).startFor(resumption);
    const isInTime = written.some((write) => write.at < firstRun && write.start > firstRun);
    const late = written.find((write) => write.start === start && write.at >= firstRun);
    const remedy = until > now ? '' : ` ${ACCEPT}`;
    if (late && isInTime)
      return `Its pause from ${firstRun} was lifted, and made again only at ${late.at}. A run before then may have taken place.${remedy}`;
    if (late) return `Its run at ${firstRun} was not skipped: it was paused only at ${late.at}.${remedy}`;
    // AWS advances a group schedule's start after each run, so that start shows a pause only while the pause lasts.
    const isShown = until > now || !isVolatile(action, 'startTime');
    if (isInTime && isShown && written.at(-1)?.start === start && (values.startTime ?? '') < start)
      return `Its pause from ${firstRun} has been lifted, so a run in the window may have taken place.${remedy}`;
    // After the window's last run, AWS itself advances the start to the first run after the window, which looks like a pause.
    const isMovedOn = isVolatile(action, 'startTime') && start === nextRun(kind, unpaused, now);
    if (!isInTime && (start === null || values.startTime !== start || isMovedOn))
      return `Nothing shows that its run at ${firstRun} was skipped. ${ELSEWHERE}${remedy || ' Run the migration to skip the rest of the window.'}`;
  }
  return undefined;
}

/** Why a pause was missed, if one was. `values` are those in AWS. */
export function whyMissed(goal: Goal, values: ActionValues): string | undefined {
  const { action, forecast, pauses, recorded } = goal;
  const starts = [
    ...startsWritten(goal).map(({ start }) => start),
    isVolatile(action, 'startTime') ? null : values.startTime,
  ];
  const passed = windowsOf(
    pauses.filter((pause) => !liesAhead(pause)),
    null,
    forecast.now,
  ).find(
    ({ until }) =>
      until <= forecast.now &&
      until > (forecast.liveParent?.createdAt ?? '') &&
      !starts.some((start) => start && start >= windowOf(action.kind).startFor(until)),
  );
  // A group schedule's pause is recorded only when it is written to AWS, so the record proves that the pause was made.
  return passed && !(recorded && isVolatile(action, 'startTime'))
    ? `Its pause until ${passed.until} has passed, and nothing shows that it was made. ${ELSEWHERE}`
    : missedWindow(goal, values);
}

/** A pause never moves a start earlier, so a pause that was shortened in the steps keeps its old length in AWS. */
export function outlastingPause(
  { action, forecast: { now }, pauses }: Goal,
  values: ActionValues,
): string | false {
  const standing = pauseBeyond(action, values, pauses, now);
  return standing !== null && `It stays paused until ${standing.until}, which is later than the steps ask.`;
}
