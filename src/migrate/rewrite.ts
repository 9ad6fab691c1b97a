// What a migration's steps make of one action.
import { declaredStart, isIgnored, sendsStoredStart, windowErasure } from '../kinds/effective.js';
import { liveSpec, startIsNextRun } from '../kinds/index.js';
import { DAY, MINUTE, toInstant, toMillis } from '../model/instant.js';
import type { Operation, ZoneChange } from '../model/migration.js';
import type { ActionKind } from '../model/resource.js';
import type { Action } from '../model/subject.js';
import type { ActionValues, Instant } from '../model/values.js';
import { parseExpression } from '../schedule/expression.js';
import {
  afterPut,
  isOccurrence,
  nextOccurrence,
  occurrences,
  whyNotEvaluated,
} from '../schedule/occurrences.js';
import { firstRunFrom, pausedUntil, startFor } from '../schedule/pause.js';
import { sameValue } from '../schedule/same-value.js';
import { shiftCron } from '../schedule/shift.js';
import { offsetMinutes, sameZone } from '../schedule/zone.js';

/** Why an action cannot be migrated as asked. */
export class Objection extends Error {}

export interface EndState {
  /** What the Put sends. A start that AWS is to compute is `null`. */
  readonly values: ActionValues;
  /** A step has set the start itself. */
  readonly namesStart: boolean;
  /** The first run after a pause that this migration makes. */
  readonly resumesAt: Instant | null;
  readonly notes: readonly string[];
}

/** Enough to pass two changes of the clock, or a month of a run every minute. */
const COMPARED_DAYS = 400;
const COMPARED_RUNS = 50_000;

/** The first run that only one of two timings has. It can come no sooner than their clocks part. */
function firstDifference(
  kind: ActionKind,
  old: ActionValues,
  fresh: ActionValues,
  shift: number,
  now: Instant,
): Instant | null {
  const days = Array.from({ length: COMPARED_DAYS }, (_, day) => toInstant(toMillis(now) + day * DAY));
  const parting = days.findIndex(
    (at) => offsetMinutes(fresh.timeZone, at) - offsetMinutes(old.timeZone, at) !== shift,
  );
  const [from, until] = [days[Math.max(0, parting - 1)], days.at(-1)];
  if (parting === -1 || !from || !until) return null;
  const [before, after] = [old, fresh].map((timing) =>
    occurrences(kind, timing, from, until)?.[Symbol.iterator](),
  );
  const next = (runs: typeof before): Instant | undefined => {
    const run = runs?.next();
    return run && !run.done ? run.value.at : undefined;
  };
  for (let compared = 0; compared < COMPARED_RUNS; compared++) {
    const [was, is] = [next(before), next(after)];
    if (was !== is) return [was, is].sort()[0] ?? null;
    if (was === undefined) break;
  }
  return null;
}

function keepingInstant(kind: ActionKind, values: ActionValues, timeZone: string): ActionValues {
  const at = nextOccurrence(kind, values, toInstant(0));
  const local = at && toInstant(toMillis(at) + offsetMinutes(timeZone, at) * MINUTE).slice(0, -1);
  const moved = { ...values, timeZone, schedule: `at(${String(local)})` };
  if (at && isOccurrence(kind, values, at) && isOccurrence(kind, moved, at)) return moved;
  throw new Objection(
    `${String(values.schedule)} falls in an hour that a change of the clock skips or repeats.`,
  );
}

function inZone(
  kind: ActionKind,
  values: ActionValues,
  { to, keep, asOf }: ZoneChange,
  now: Instant,
  notes: string[],
): ActionValues {
  if (sameZone(values.timeZone, to)) return values;
  const expression = values.schedule === null ? null : parseExpression(kind, values.schedule);
  // A zone applies to neither a rate nor a start.
  if (keep === 'clock' || !expression || expression.type === 'rate') return { ...values, timeZone: to };
  const unknown = whyNotEvaluated(kind, values);
  if (unknown !== null || 'reason' in expression)
    throw new Objection(`Its instants are not known. ${String(unknown)}`);
  if (expression.type === 'at') return keepingInstant(kind, values, to);

  const day = asOf === undefined ? now : `${asOf}T12:00:00Z`;
  const shift = offsetMinutes(to, day) - offsetMinutes(values.timeZone, day);
  const shifted = shiftCron(kind, String(values.schedule), expression, shift);
  if ('refusal' in shifted)
    throw new Objection(`${shifted.refusal} Split it into two actions first, or use keep: clock.`);
  const moved = { ...values, timeZone: to, schedule: shifted.text };
  const differs = firstDifference(kind, values, moved, shift, now);
  if (differs)
    notes.push(
      `Its runs first differ from the old ones on ${differs.slice(0, 10)} (UTC), as they follow the clock of ${to}.`,
    );
  return moved;
}

/** With another expression or zone, the old start would be a run of its own. */
function restarted(kind: ActionKind, old: ActionValues, values: ActionValues, now: Instant): ActionValues {
  const until = pausedUntil(kind, old, now);
  const run = until && firstRunFrom(kind, values, until);
  if (run) return { ...values, startTime: startFor(kind, run) };
  if (until && startIsNextRun(kind))
    throw new Objection('It is paused, and its first run after that would not be known.');
  return startIsNextRun(kind) && values.schedule !== null ? { ...values, startTime: null } : values;
}

/** The run that ends a pause, or `null` if no run comes before `until` anyway. */
function resumption(action: Action, values: ActionValues, until: Instant, now: Instant): Instant | null {
  const { kind } = action;
  const { schedule, startTime, endTime } = values;
  if (until <= now || (endTime !== null && endTime <= now) || (startTime !== null && startTime >= until))
    return null;
  const type = schedule === null ? 'at' : parseExpression(kind, schedule).type;
  if (type === 'rate')
    throw new Objection('A rate() counts from its start, so a pause would shift every later run.');
  const unknown = schedule === null ? null : whyNotEvaluated(kind, values);
  if (unknown !== null) throw new Objection(`Its runs are not known. ${unknown}`);

  const isWaiting = startTime !== null && startTime > now;
  const next =
    isWaiting && startIsNextRun(kind) ? startTime : firstRunFrom(kind, values, isWaiting ? startTime : now);
  if (next === null || next >= until || (endTime !== null && next > endTime)) return null;
  if (type === 'at') throw new Objection('It runs only once, so a pause would cancel it.');
  const run = firstRunFrom(kind, values, until);
  if (run === null) throw new Objection('It has no run after the pause.');
  if (startTime === startFor(kind, run)) return null;
  if (endTime !== null && endTime <= run)
    throw new Objection(`It ends at ${endTime}, before it would resume at ${run}.`);

  const isWritten =
    action.block && action.declared.startTime === undefined && !isIgnored(action, 'startTime');
  if (startIsNextRun(kind) && (isWritten || !sendsStoredStart(action)))
    throw new Objection(
      'Its start is declared, so the next apply would lift the pause. Remove the start, or ignore its changes.',
    );
  const erasure = windowErasure(action);
  if (erasure) throw new Objection(`An apply could lift the pause: ${erasure}`);
  return run;
}

/** A declared start that AWS no longer has would be sent again by the next apply, as a run of its own or a refusal. */
function checkDeclaredStart(
  action: Action,
  live: ActionValues,
  values: ActionValues,
  isRetimed: boolean,
  now: Instant,
): void {
  const declared = declaredStart(action);
  const start = values.startTime ?? nextOccurrence(action.kind, values, now);
  if (declared === null || declared === start || (!isRetimed && declared !== live.startTime)) return;
  throw new Objection(
    `Its declared start, ${declared}, would no longer be the one in AWS. Remove that start first, or set a new one.`,
  );
}

/** Composes the operations in order. Throws an `Objection` if they cannot be met. */
export function endStateOf(
  action: Action,
  live: ActionValues,
  operations: readonly Operation[],
  now: Instant,
): EndState {
  const { kind } = action;
  const notes: string[] = [];
  const old = afterPut(kind, live, [], now);
  let values = old;
  let namesStart = false;
  let until: Instant | null = null;
  for (const { zone, set, pause } of operations) {
    if (zone) values = inZone(kind, values, zone, now, notes);
    if (set)
      values = {
        ...values,
        ...Object.fromEntries(Object.entries<unknown>(set).filter(([, value]) => value !== undefined)),
      };
    if (set?.startTime !== undefined) [namesStart, until] = [true, null];
    if (pause && (until === null || pause.until > until)) until = pause.until;
  }
  if (values.desiredCapacity !== null && !liveSpec(kind).editable.includes('desiredCapacity'))
    throw new Objection('It has no desired capacity. Select only the kind of action that has one.');

  const isRetimed =
    !sameValue('schedule', old.schedule, values.schedule) || !sameZone(old.timeZone, values.timeZone);
  if (isRetimed && !namesStart) values = restarted(kind, old, values, now);
  const resumesAt = until && resumption(action, values, until, now);
  if (resumesAt) values = { ...values, startTime: startFor(kind, resumesAt) };
  if (startIsNextRun(kind) && !namesStart && JSON.stringify(values) !== JSON.stringify(old))
    checkDeclaredStart(action, live, values, isRetimed, now);
  return { values, namesStart: namesStart && !resumesAt, resumesAt, notes };
}
