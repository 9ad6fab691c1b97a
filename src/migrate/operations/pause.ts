import { isIgnored, sendsStoredStart, windowErasure } from '../../kinds/effective.js';
import { isVolatile, windowOf } from '../../kinds/index.js';
import type { Action } from '../../model/subject.js';
import type { ActionValues, Instant } from '../../model/values.js';
import { parseExpression } from '../../schedule/expression.js';
import { whyNotEvaluated } from '../../schedule/occurrences.js';
import { firstRunFrom } from '../../schedule/start.js';
import { Unmet, type OperationSpec } from './operation.js';

export const pause: OperationSpec<{ readonly until: Instant }> = {
  fields: () => ['startTime'],
  overwrites: (_, { startTime }) => (startTime === null ? [] : ['startTime']),
  apply: (draft, { until }) => (until > (draft.pausedUntil ?? '') ? { ...draft, pausedUntil: until } : draft),
};

/** The run that ends a pause, or `null` if no run comes before `until` anyway. */
export function resumption(
  action: Action,
  values: ActionValues,
  until: Instant,
  now: Instant,
): Instant | null {
  const { kind } = action;
  const { schedule, startTime, endTime } = values;
  if (until <= now || (endTime !== null && endTime <= now) || (startTime !== null && startTime >= until))
    return null;
  const type = schedule === null ? 'at' : parseExpression(kind, schedule).type;
  if (type === 'rate')
    throw new Unmet('A rate() counts from its start, so a pause would shift every later run.');
  const unknown = schedule === null ? null : whyNotEvaluated(kind, values);
  if (unknown !== null) throw new Unmet(`Its runs are not known. ${unknown}`);

  const isWaiting = startTime !== null && startTime > now;
  const next =
    (isWaiting && windowOf(kind).runAtStart(values)) ||
    firstRunFrom(kind, values, isWaiting ? startTime : now);
  if (next === null || next >= until || (endTime !== null && next > endTime)) return null;
  if (type === 'at') throw new Unmet('It runs only once, so a pause would cancel it.');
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
  return run;
}
