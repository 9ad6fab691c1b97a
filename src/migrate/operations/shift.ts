import { secondBefore } from '../../forecast/runs.js';
import { MINUTE, toInstant, toMillis } from '../../model/instant.js';
import type { ActionKind } from '../../model/resource.js';
import type { ActionValues, Instant } from '../../model/values.js';
import { isRate, parseExpression } from '../../schedule/expression.js';
import { nextOccurrence, whyNotEvaluated } from '../../schedule/occurrences.js';
import { minutesOf, shiftCron } from '../../schedule/shift.js';
import { isRetimed, sendable } from '../../schedule/start.js';
import { checkEditable, Unmet, type OperationSpec } from './operation.js';

function later(at: Instant, minutes: number): Instant {
  return toInstant(toMillis(at) + minutes * MINUTE);
}

/** A `rate()` counts from its start, and an action with no expression runs at its start. */
function isTimedByStart(kind: ActionKind, values: ActionValues): boolean {
  return values.schedule === null || isRate(kind, values);
}

function shiftedExpression(kind: ActionKind, values: ActionValues, minutes: number, now: Instant): string {
  const text = String(values.schedule);
  const [expression, unknown] = [parseExpression(kind, text), whyNotEvaluated(kind, values)];
  if (expression.type === 'cron' && unknown === null) {
    const shifted = shiftCron(kind, text, expression, minutes);
    if ('text' in shifted) return shifted.text;
    throw new Unmet(
      `One expression cannot shift "${text}": ${shifted.refusal}. Split it into two actions first.`,
    );
  }
  if (expression.type !== 'at' || unknown !== null)
    throw new Unmet(`Its runs are not known. ${String(unknown)}`);
  const schedule = `at(${later(`${expression.local}Z`, minutes).slice(0, -1)})`;
  if (nextOccurrence(kind, { ...values, schedule }, now) === null)
    throw new Unmet(`Its only run would move to ${schedule}, which has passed or is skipped by the clock.`);
  return schedule;
}

/** Warns of a run that the shift moves across the action's start or end, which stay where they are. */
function crossedEdge(kind: ActionKind, old: ActionValues, minutes: number, now: Instant): string | null {
  for (const [word, edge] of [
    ['start', old.startTime],
    ['end', old.endTime],
  ] as const) {
    if (edge === null || edge <= now) continue;
    const [from = edge, until = edge] = [edge, later(edge, -minutes)].sort();
    const run = nextOccurrence(kind, old, secondBefore(from));
    if (run !== null && run <= until)
      return `Its ${word} stays at ${edge}, so the run at ${run} may be gained or lost. Move that ${word} with "set".`;
  }
  return null;
}

export const shift: OperationSpec<string> = {
  isRelative: true,
  fields: (_, old, kind) => [isTimedByStart(kind, old) ? 'startTime' : 'schedule'],
  overwrites: () => [],
  apply(draft, typed, kind, now) {
    const [{ values }, minutes] = [draft, minutesOf(typed)];
    if (isTimedByStart(kind, values)) {
      checkEditable(kind, ['startTime']);
      if (values.startTime === null)
        throw new Unmet('Its runs count from a start that it does not state. Give it one with "set".');
      return {
        ...draft,
        values: sendable(kind, { ...values, startTime: later(values.startTime, minutes) }, now),
        namesStart: true,
      };
    }
    const moved = { ...values, schedule: shiftedExpression(kind, values, minutes, now) };
    const note = (final: ActionValues): string | null => {
      const kept = { ...values, startTime: final.startTime === values.startTime ? values.startTime : null };
      const isSame = !isRetimed(moved, final) && final.endTime === values.endTime;
      return isSame ? crossedEdge(kind, kept, minutes, now) : null;
    };
    return { ...draft, values: moved, shift: draft.shift + minutes, notes: [...draft.notes, note] };
  },
};
