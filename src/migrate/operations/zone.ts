import { MINUTE, toInstant, toMillis } from '../../model/instant.js';
import type { ZoneChange } from '../../model/migration.js';
import type { ActionKind } from '../../model/resource.js';
import type { ActionValues, Instant } from '../../model/values.js';
import { parseExpression } from '../../schedule/expression.js';
import { isOccurrence, nextOccurrence, whyNotEvaluated } from '../../schedule/occurrences.js';
import { firstPartedRun } from '../../schedule/parting.js';
import { shiftCron } from '../../schedule/shift.js';
import { isRetimed } from '../../schedule/start.js';
import { offsetMinutes, sameZone, timesAt } from '../../schedule/zone.js';
import { checkEditable, Unmet, type ActionDraft, type OperationSpec } from './operation.js';

function keepingInstant(kind: ActionKind, values: ActionValues, timeZone: string): ActionValues {
  const at = nextOccurrence(kind, values, toInstant(0));
  const local = at && toInstant(toMillis(at) + offsetMinutes(timeZone, at) * MINUTE).slice(0, -1);
  const moved = { ...values, timeZone, schedule: `at(${String(local)})` };
  // When the clocks go back, an hour occurs twice, and it is not known in which of the two AWS runs an action.
  const isOnce = (zone: string | null): boolean =>
    at !== null && timesAt(toMillis(at) + offsetMinutes(zone, at) * MINUTE, zone ?? 'UTC').length === 1;
  if (at && isOccurrence(kind, values, at) && isOnce(values.timeZone) && isOnce(timeZone)) return moved;
  throw new Unmet(`${String(values.schedule)} falls in an hour that a change of the clock skips or repeats.`);
}

function inZone(
  kind: ActionKind,
  values: ActionValues,
  { to, keep, asOf }: ZoneChange,
  now: Instant,
  notes: ActionDraft['notes'][number][],
): ActionValues {
  if (sameZone(values.timeZone, to)) return values;
  checkEditable(kind, ['timeZone']);
  const expression = values.schedule === null ? null : parseExpression(kind, values.schedule);
  // A zone applies to neither a rate nor a start.
  if (keep === 'clock' || !expression || expression.type === 'rate') return { ...values, timeZone: to };
  const unknown = whyNotEvaluated(kind, values);
  if (unknown !== null || 'reason' in expression)
    throw new Unmet(`Its instants are not known. ${String(unknown)}`);
  if (expression.type === 'at') return keepingInstant(kind, values, to);

  const day = asOf === undefined ? now : `${asOf}T12:00:00Z`;
  const shift = offsetMinutes(to, day) - offsetMinutes(values.timeZone, day);
  const shifted = shiftCron(kind, String(values.schedule), expression, shift);
  if ('refusal' in shifted)
    throw new Unmet(
      `One expression cannot keep the instants of "${String(values.schedule)}": ${shifted.refusal}. Split it into two actions first, or use keep: clock.`,
    );
  const moved = { ...values, timeZone: to, schedule: shifted.text };
  notes.push((final) => {
    const differs = !isRetimed(moved, final) && firstPartedRun(kind, values, final, shift * MINUTE, now);
    return differs
      ? `Its runs first differ from the old ones on ${differs.slice(0, 10)} (UTC), as they follow the clock of ${to}.`
      : null;
  });
  return moved;
}

export const zone: OperationSpec<ZoneChange> = {
  fields: ({ keep }) => (keep === 'instants' ? ['schedule', 'timeZone'] : ['timeZone']),
  overwrites: ({ keep }) => (keep === 'clock' ? ['timeZone'] : []),
  apply(draft, change, kind, now) {
    const notes = [...draft.notes];
    return { ...draft, values: inZone(kind, draft.values, change, now, notes), notes };
  },
};
