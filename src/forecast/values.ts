// An action's values as a simulation takes them: as last applied, as in AWS, or as the next apply sends them.
import {
  effectiveSizes,
  effectiveTiming,
  hasSecretTiming,
  isDisabledByApply,
  omittedSize,
  windowErasure,
} from '../kinds/effective.js';
import { isVolatile, SPECS } from '../kinds/index.js';
import { declaredValue } from '../model/resource.js';
import { liveValues, type Action } from '../model/subject.js';
import {
  SIZE_FIELDS,
  type ActionField,
  type ActionValues,
  type Instant,
  type SizeField,
} from '../model/values.js';
import { intended } from '../schedule/intended.js';
import { countOccurrences, isOccurrence } from '../schedule/occurrences.js';
import type { ScheduledAction } from './simulation.js';

type TimingAndSizes = Omit<ScheduledAction, 'kind' | 'name'>;

const NO_GAPS = { unknownSizes: [], unknownTiming: null, isNew: false };

/** What an EventBridge schedule resizes: from AWS, else from its state or plan, else from its configuration. */
export function resizesOf({ live, stored, declared }: Action): string | null {
  const known = liveValues(live) ?? stored;
  return (known ? known.resizes : declaredValue(declared, 'resizes')) ?? null;
}

/** The whole action as its author meant it to run from `now` on. */
export function asIntended(action: Action, now: Instant): TimingAndSizes {
  const values: ActionValues = {
    schedule: intended(action, 'schedule')?.value ?? action.stored?.schedule ?? null,
    timeZone: intendedOrLive(action, 'timeZone'),
    startTime: null,
    endTime: intendedOrLive(action, 'endTime'),
    minSize: intendedSize(action, 'minSize'),
    maxSize: intendedSize(action, 'maxSize'),
    desiredCapacity: intendedSize(action, 'desiredCapacity'),
    disabled: action.stored ? action.stored.disabled : isDisabledByApply(action),
    resizes: resizesOf(action),
  };
  const startTime = isVolatile(action, 'startTime')
    ? groupStart(action, values, now)
    : intendedOrLive(action, 'startTime');
  return Object.assign(values, { startTime }, gapsIn(action));
}

/** What the next apply leaves in AWS. `before` is what a plan says that the action is now. */
export function asApplied(action: Action, before?: ActionValues | null): TimingAndSizes {
  const values = Object.assign(effectiveTiming(action), effectiveSizes(action), gapsIn(action), {
    disabled: isDisabledByApply(action),
    resizes: resizesOf(action),
  });
  if (!before || action.planned !== 'update' || windowErasure(action) === null) return values;
  // An old provider sends only what has changed, and AWS deletes a time that it is not sent.
  const sent = (field: 'startTime' | 'endTime'): Instant | null =>
    values[field] === before[field] ? null : values[field];
  return { ...values, startTime: sent('startTime'), endTime: sent('endTime') };
}

export function secretsIn(
  action: Pick<Action, 'secret'> = {},
): Pick<TimingAndSizes, 'unknownSizes' | 'unknownTiming'> {
  return {
    unknownSizes: SIZE_FIELDS.filter((field) => action.secret?.includes(field)),
    unknownTiming: hasSecretTiming(action) ? 'Its expression, zone or window is a Pulumi secret.' : null,
  };
}

/** The values of an action that are unknown because its configuration computes them: in a new action, or in a plan's update. */
function gapsIn(action: Action): Pick<TimingAndSizes, 'unknownSizes' | 'unknownTiming' | 'isNew'> {
  const { stored, declared, fromClock, secret, computed } = action;
  if (stored && !computed) return secret ? { ...secretsIn(action), isNew: false } : NO_GAPS;
  const isComputed = (field: ActionField): boolean =>
    SPECS[action.kind].fields[field] !== null &&
    (computed ? computed.includes(field) : declared[field] === undefined) &&
    !fromClock?.includes(field);
  let unknownTiming = null;
  if (isComputed('startTime') || isComputed('endTime'))
    unknownTiming = 'The configuration computes its start or its end.';
  if (isComputed('schedule') || isComputed('timeZone'))
    unknownTiming = 'The configuration computes its expression or its zone.';
  return { unknownSizes: SIZE_FIELDS.filter(isComputed), unknownTiming, isNew: !stored };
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

/**
 * The start time that a group schedule's author meant. AWS computes a recurring schedule's start
 * and advances it, so a stored one rarely counts.
 */
function groupStart(action: Action, values: ActionValues, now: Instant): Instant | null {
  const start = intended(action, 'startTime')?.value ?? null;
  if (values.schedule === null) return start ?? action.stored?.startTime ?? null;
  if (start === null || start <= now) return null;
  if (start === declaredValue(action.declared, 'startTime')) return start;

  // An undeclared start counts only if it puts off the first run to a later occurrence.
  const isDeferred = (countOccurrences(action.kind, values, now, start) ?? 0) > 1;
  return isDeferred && isOccurrence(action.kind, values, start) !== false ? start : null;
}
