import { declaredValue, type ActionKind } from '../model/resource.js';
import { isVolatile, windowOf } from '../kinds/index.js';
import type { Action } from '../model/subject.js';
import type { ActionValues, Instant } from '../model/values.js';
import { nextOccurrence } from './occurrences.js';
import { firstRunFrom, pausedUntil } from './start.js';

export interface PauseInForce {
  readonly until: Instant;
  /** The id of the schedfix run that set the start time and is not rolled back, if there is one. */
  readonly run: string | null;
}

/** Whether a start is the beginning of the window that the author gave the action, such as a sale's. */
function opensWindow(action: Action, { startTime, endTime }: ActionValues): boolean {
  if (action.declared.startTime !== undefined)
    return declaredValue(action.declared, 'startTime') === startTime;
  // With no source to read, an applied start and an end together are the best sign.
  return endTime !== null && !isVolatile(action, 'startTime') && action.stored?.startTime === startTime;
}

/**
 * The first run after a start time that the source does not declare, and that skips a run. Only
 * for kinds whose start is not itself a run.
 */
function afterStrayStart(action: Action, values: ActionValues, now: Instant): Instant | null {
  const { kind, declared, stored } = action;
  const { startTime } = values;
  if (startTime === null || windowOf(kind).runAtStart(values) !== null) return null;
  const isStray =
    declared.startTime === undefined
      ? stored !== null && stored.startTime !== startTime
      : declaredValue(declared, 'startTime') !== startTime;
  const skipsRun = isStray && (nextOccurrence(kind, values, now) ?? startTime) < startTime;
  return skipsRun ? firstRunFrom(kind, values, startTime) : null;
}

/** A start time beyond the next occurrence pauses an action. `action` is absent where no state manages it. */
export function pauseOf(
  kind: ActionKind,
  values: ActionValues,
  now: Instant,
  action?: Action,
): PauseInForce | null {
  if (values.endTime !== null && values.endTime <= now) return null;
  const until = pausedUntil(kind, values, now) ?? (action ? afterStrayStart(action, values, now) : null);
  if (until === null) return null;
  // Under a new expression or zone, `before-up` moves a migration's start time on to the first run that follows it.
  const change = action?.written?.find(
    ({ field, to }) =>
      field === 'startTime' &&
      (to === values.startTime ||
        (typeof to === 'string' &&
          to > now &&
          isVolatile(action, 'startTime') &&
          firstRunFrom(kind, values, to) === until)),
  );
  const isWindow = action !== undefined && opensWindow(action, values);
  // A migration writes a target action's pause into its source, where it looks like a window.
  return isWindow && (!change || change.isRepair) ? null : { until, run: change?.run ?? null };
}
