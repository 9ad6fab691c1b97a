import { actionSpec } from '../kinds/index.js';
import { memo } from '../model/collections.js';
import { DAY, SECOND, toInstant, toMillis } from '../model/instant.js';
import type { ActionKind } from '../model/resource.js';
import type { ActionValues, Instant } from '../model/values.js';
import { isRate, parseExpression } from './expression.js';
import { atSeries, between, cronSeries, rateSeries, type Series } from './series.js';
import { clockChangeNear, findZone } from './zone.js';

/** The start only anchors `rate()`. An action's window is for the caller to apply. */
export type Recurrence = Pick<ActionValues, 'schedule' | 'timeZone' | 'startTime'>;

export interface Occurrence {
  readonly at: Instant;
  /** The run falls in a daylight-saving gap or overlap, where AWS does not say what it does. */
  readonly uncertain: boolean;
}

/** Past the last year that a cron can name. */
const HORIZON = Date.UTC(2200, 0, 2);
/** Several rules ask the same of one schedule, and so do a fleet's copies of that schedule. */
const nextOccurrences = memo<Instant | null>(4000);
const counts = memo<number | null>(4000);

function keyOf(kind: ActionKind, { schedule, timeZone, startTime }: Recurrence, ...times: Instant[]): string {
  return JSON.stringify([kind, schedule, timeZone, startTime, times]);
}

/** The runs after `after`, up to and including `until`, in order. `null` if they cannot be known. */
export function occurrences(
  kind: ActionKind,
  recurrence: Recurrence,
  after: Instant,
  until: Instant,
): Iterable<Occurrence> | null {
  const all = seriesOf(kind, recurrence, toMillis(after), toMillis(until));
  return all && { [Symbol.iterator]: () => walk(all()) };
}

export function nextOccurrence(kind: ActionKind, recurrence: Recurrence, after: Instant): Instant | null {
  return nextOccurrences(keyOf(kind, recurrence, after), () => {
    const all = seriesOf(kind, recurrence, toMillis(after), HORIZON);
    const [first] = all ? walk(all()) : [];
    return first?.at ?? null;
  });
}

/** `null` if the expression cannot be evaluated, or a clock change is near enough to move a run. */
export function isOccurrence(kind: ActionKind, recurrence: Recurrence, at: Instant): boolean | null {
  const time = toMillis(at);
  const all = seriesOf(kind, recurrence, time - SECOND, time);
  if (!all) return null;
  const [run] = walk(all());
  if (run) return run.uncertain ? null : true;

  const zone =
    isRate(kind, recurrence) || actionSpec(kind).dialect.settlesClockChanges
      ? null
      : findZone(recurrence.timeZone);
  const change = zone && clockChangeNear(zone, Math.floor(time / DAY));
  return change && Math.abs(time - change.at) <= Math.abs(change.after - change.before) ? null : false;
}

/** How many runs `occurrences` gives, at a cost for each day and not for each run. */
export function countOccurrences(
  kind: ActionKind,
  recurrence: Recurrence,
  after: Instant,
  until: Instant,
): number | null {
  return counts(keyOf(kind, recurrence, after, until), () => {
    const all = seriesOf(kind, recurrence, toMillis(after), toMillis(until));
    if (!all) return null;
    let total = 0;
    for (const series of all()) total += series.length;
    return total;
  });
}

/** Why `occurrences` gives `null`, as a sentence; `null` if it does not. */
export function whyNotEvaluated(
  kind: ActionKind,
  { schedule, timeZone, startTime }: Recurrence,
): string | null {
  if (schedule === null) return 'It has no expression.';
  const expression = parseExpression(kind, schedule);
  if ('reason' in expression) return expression.reason;
  if (expression.type === 'rate') {
    return startTime === null ? 'With no start time, it is not known when the rate began to count.' : null;
  }
  return findZone(timeZone) ? null : `The time zone "${timeZone ?? ''}" is not known.`;
}

/** `occurrences` in milliseconds, for a caller that goes through very many. */
export function seriesOf(
  kind: ActionKind,
  { schedule, timeZone, startTime }: Recurrence,
  after: number,
  until: number,
): (() => Iterable<Series>) | null {
  if (schedule === null) return null;
  const expression = parseExpression(kind, schedule);
  if ('reason' in expression) return null;
  if (expression.type === 'rate') {
    if (startTime === null) return null;
    return () => within([rateSeries(expression, toMillis(startTime), until)], after, until);
  }
  const zone = findZone(timeZone);
  if (!zone) return null;
  const { settlesClockChanges } = actionSpec(kind).dialect;
  if (expression.type === 'at')
    return () => within(atSeries(expression, zone, settlesClockChanges), after, until);
  return () => within(cronSeries(expression, zone, after, until, settlesClockChanges), after, until);
}

function* within(all: Iterable<Series>, after: number, until: number): Generator<Series> {
  let latest = after;
  for (const series of all) {
    const part = between(series, latest + 1, until + 1);
    if (part.length === 0) continue;
    yield part;
    // A clock change across midnight could otherwise give one instant on two days.
    latest = part.at(part.length - 1);
  }
}

function* walk(all: Iterable<Series>): Generator<Occurrence> {
  for (const { length, at, uncertain } of all) {
    for (let index = 0; index < length; index++) yield { at: toInstant(at(index)), uncertain };
  }
}
