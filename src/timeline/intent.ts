import { omittedSize } from '../kinds/effective.js';
import { startIsNextRun } from '../kinds/index.js';
import { declaredValue, type ActionKind } from '../model/resource.js';
import { liveValues, type Subject } from '../model/subject.js';
import type { ActionValues, Instant, SizeField } from '../model/values.js';
import { intended } from '../schedule/intended.js';
import { countOccurrences, isOccurrence } from '../schedule/occurrences.js';

type Action = Subject<ActionKind>;

/** The whole action as its author meant it to run from `now` on. */
export function intendedValues(action: Action, now: Instant): ActionValues {
  const values = {
    schedule: intended(action, 'schedule')?.value ?? action.stored?.schedule ?? null,
    timeZone: intendedOrLive(action, 'timeZone'),
    startTime: null,
    endTime: intendedOrLive(action, 'endTime'),
    minSize: intendedSize(action, 'minSize'),
    maxSize: intendedSize(action, 'maxSize'),
    desiredCapacity: intendedSize(action, 'desiredCapacity'),
  };
  const startTime = startIsNextRun(action.kind)
    ? groupStart(action, values, now)
    : intendedOrLive(action, 'startTime');
  return { ...values, startTime };
}

/** Whether the action is only in configuration, which computes when it runs. */
export function hasUnknownTiming({ stored, declared }: Action): boolean {
  return !stored && (declared.schedule === undefined || declared.timeZone === undefined);
}

/** Where only state has lost a value, AWS holds the good copy, and its runs are no fault. */
function intendedOrLive(action: Action, field: 'timeZone' | 'startTime' | 'endTime'): string | null {
  const live = action.declared[field] === 'omitted' ? null : liveValues(action.live);
  return intended(action, field)?.value ?? live?.[field] ?? null;
}

function intendedSize(action: Action, field: SizeField): number | null {
  const sentAsZero = !action.stored && omittedSize(action) === 0 && action.declared[field] === 'omitted';
  return intended(action, field)?.value ?? action.stored?.[field] ?? (sentAsZero ? 0 : null);
}

/** AWS computes a recurring schedule's start and moves it on, so a stored one is rarely anyone's wish. */
function groupStart(action: Action, values: ActionValues, now: Instant): Instant | null {
  const start = intended(action, 'startTime')?.value ?? null;
  if (values.schedule === null) return start ?? action.stored?.startTime ?? null;
  if (start === null || start <= now) return null;
  if (start === declaredValue(action.declared, 'startTime')) return start;

  // An undeclared start counts only if it puts off the first run to a later occurrence.
  const isDeferred = (countOccurrences(action.kind, values, now, start) ?? 0) > 1;
  return isDeferred && isOccurrence(action.kind, values, start) !== false ? start : null;
}
