import { startIsNextRun } from '../kinds/index.js';
import { toInstant, toMillis } from '../model/instant.js';
import type { ActionKind } from '../model/resource.js';
import type { ActionValues, Instant } from '../model/values.js';
import { describeExpression } from '../schedule/describe.js';
import { countOccurrences, occurrences, whyNotEvaluated, type Occurrence } from '../schedule/occurrences.js';
import { SECOND } from '../schedule/units.js';
import type { Side, Span } from './types.js';

export function toSide(
  kind: ActionKind,
  values: ActionValues,
  span: Span,
  unknown: string | null = null,
): Side {
  const { schedule, timeZone, startTime, endTime, minSize, maxSize, desiredCapacity } = values;
  const isOneOff = startIsNextRun(kind) && schedule === null && startTime !== null;
  const notEvaluated = unknown ?? (isOneOff ? null : whyNotEvaluated(kind, values));
  const unnamed = isOneOff && notEvaluated === null ? 'Once, at its start time' : 'No known expression';
  return {
    ...{ schedule, timeZone, startTime, endTime, minSize, maxSize, desiredCapacity },
    description: schedule === null ? unnamed : describeExpression(kind, schedule),
    runCount: notEvaluated === null ? countRuns(kind, values, span) : null,
    notEvaluated,
  };
}

/** An action's runs within both its own window and the span. */
export function* runsOf(kind: ActionKind, values: ActionValues, span: Span): Generator<Occurrence> {
  const { start, from, until } = narrow(kind, values, span);
  if (start !== null) yield { at: start, uncertain: false };
  if (from < until) yield* occurrences(kind, values, from, until) ?? [];
}

export function countRuns(kind: ActionKind, values: ActionValues, span: Span): number {
  const { start, from, until } = narrow(kind, values, span);
  return Number(start !== null) + (from < until ? (countOccurrences(kind, values, from, until) ?? 0) : 0);
}

export function secondBefore(at: Instant): Instant {
  return toInstant(toMillis(at) - SECOND);
}

/** The part of a span in which the expression counts, and a group schedule's start, which is itself a run. */
function narrow(
  kind: ActionKind,
  { startTime, endTime }: ActionValues,
  span: Span,
): Span & { start: Instant | null } {
  const until = endTime !== null && endTime < span.until ? endTime : span.until;
  if (startTime === null || startTime <= span.from) return { start: null, from: span.from, until };
  if (!startIsNextRun(kind)) return { start: null, from: secondBefore(startTime), until };
  return { start: startTime <= until ? startTime : null, from: startTime, until };
}
