// What a migration's steps make of one action.
import { declaredStart } from '../kinds/effective.js';
import { isVolatile, windowOf } from '../kinds/index.js';
import type { Operation } from '../model/migration.js';
import { declaredValue, type ActionKind } from '../model/resource.js';
import type { Action } from '../model/subject.js';
import { ACTION_FIELDS, type ActionField, type ActionValues, type Instant } from '../model/values.js';
import { hasValues } from '../schedule/same-value.js';
import { afterPut, isRetimed, landed, restarted, sendable } from '../schedule/start.js';
import { checkEditable, Unmet, type ActionDraft, type OperationSpec } from './operations/operation.js';
import { pause } from './operations/pause.js';
import { remove } from './operations/remove.js';
import { scale } from './operations/scale.js';
import { set } from './operations/set.js';
import { shift } from './operations/shift.js';
import { zone } from './operations/zone.js';
import { liesAhead, pausing, type Pausing } from './pauses.js';

const OPERATIONS: { readonly [Name in keyof Operation]-?: OperationSpec<NonNullable<Operation[Name]>> } = {
  zone,
  set,
  pause,
  shift,
  scale,
  remove,
};

/** Each operation's spec, paired with the arguments that the step gives it. */
function specsOf(operations: readonly Operation[]): [OperationSpec<unknown>, unknown][] {
  const names = Object.keys(OPERATIONS) as (keyof Operation)[];
  return operations.flatMap((operation) =>
    names.flatMap((name): [OperationSpec<unknown>, unknown][] =>
      operation[name] ? [[OPERATIONS[name], operation[name]]] : [],
    ),
  );
}

export function hasTrait(operation: Operation, trait: 'isRelative' | 'takesEnded'): boolean {
  return specsOf([operation]).some(([spec]) => spec[trait]);
}

/** The fields that the operations touch, in an action with the values `old`. */
export function fieldsOf(
  operations: readonly Operation[],
  old: ActionValues,
  kind: ActionKind,
): ActionField[] {
  const named = specsOf(operations).flatMap(([spec, given]) => spec.fields(given, old, kind));
  return ACTION_FIELDS.filter((field) => named.includes(field));
}

/** The fields that the operations would give the same values, whatever `old` had there. */
export function overwrittenBy(operations: readonly Operation[], old: ActionValues): ActionField[] {
  return specsOf(operations).flatMap(([spec, given]) => spec.overwrites(given, old));
}

export interface EndState
  extends Pick<ActionDraft, 'values' | 'namesStart' | 'isRemoved'>, Pick<Pausing, 'skips' | 'waiting'> {
  /** A pause moves the start, now or on a later run, and the new start must stay out of the source. */
  readonly pausesAhead: boolean;
  readonly notes: readonly string[];
}

/** The end state of an action that only gets these values. */
export function endingIn(values: ActionValues): EndState {
  return {
    values,
    namesStart: false,
    isRemoved: false,
    skips: [],
    waiting: null,
    pausesAhead: false,
    notes: [],
  };
}

/** Refuses a change after which the declared start time differs from AWS's. The next apply would send the declared start again, and fail or cause an extra run. */
function checkDeclaredStart(action: Action, live: ActionValues, values: ActionValues, now: Instant): void {
  const declared = declaredStart(action);
  if (
    !isVolatile(action, 'startTime') ||
    declared === null ||
    declared === landed(action.kind, values, now).startTime
  )
    return;
  if (declared !== live.startTime && !isRetimed(live, values)) return;
  throw new Unmet(
    `Its declared start, ${declared}, would no longer be the one in AWS. Remove that start first, or set a new one.`,
  );
}

/**
 * An update must not resend a start that has passed. If the source declares that start, the user must change it in a step,
 * since no rollback could restore it.
 */
function withoutPassedStart(action: Action, values: ActionValues, now: Instant): ActionValues {
  const sent = sendable(action.kind, values, now);
  if (sent.startTime === values.startTime || declaredStart(action) === null) return sent;
  throw new Unmet(
    `Its declared start, ${String(values.startTime)}, has passed, and AWS may refuse any update that has it. Put the step "set: { startTime: ${String(sent.startTime)} }" first, which changes no run.`,
  );
}

/** Composes the operations in order. Throws `Unmet` if they cannot be met. */
export function endStateOf(
  action: Action,
  live: ActionValues,
  operations: readonly Operation[],
  now: Instant,
): EndState {
  const { kind } = action;
  const old = afterPut(kind, live, [], now);
  const removes = operations.filter((operation) => operation.remove);
  const draft = specsOf(removes.length > 0 ? removes : operations).reduce<ActionDraft>(
    (sofar, [spec, given]) => spec.apply(sofar, given, kind, now),
    { values: old, namesStart: false, pauses: [], shift: 0, isRemoved: false, notes: [] },
  );
  const { namesStart, pauses, isRemoved, notes } = draft;
  const retimed = namesStart ? draft.values : restarted(kind, old, draft.values, now, draft.shift);
  if (!retimed) throw new Unmet('It is paused, and its first run after that would not be known.');
  const { resumesAt, skips, waiting } = pausing(action, retimed, pauses, now);
  const wanted = resumesAt ? { ...retimed, startTime: windowOf(kind).startFor(resumesAt) } : retimed;
  checkEditable(
    kind,
    ACTION_FIELDS.filter((field) => wanted[field] !== old[field]),
  );
  if (isRemoved && (action.stored?.hasPattern ?? declaredValue(action.declared, 'hasPattern')))
    throw new Unmet('It has an event pattern too, which would go with it. Delete its expression by hand.');
  const isImplied = !namesStart && !hasValues(wanted, old);
  if (isImplied) checkDeclaredStart(action, live, wanted, now);
  const values = isImplied ? withoutPassedStart(action, wanted, now) : wanted;
  // AWS may refuse a start that has passed, so a pause's start in the source would fail a later apply.
  const { refusesPassedStart } = windowOf(kind);
  const staleNote = `Once the pause is over, its start stays, and can fail the next update. Clear it then: schedfix repair --rule stale-start-time --kind ${kind}`;
  return {
    values,
    namesStart: namesStart && !resumesAt,
    isRemoved,
    skips,
    waiting,
    pausesAhead: Boolean(resumesAt ?? waiting) && (refusesPassedStart || pauses.some(liesAhead)),
    notes: [
      ...notes.flatMap((note) => note(values) ?? []),
      ...(resumesAt && refusesPassedStart ? [staleNote] : []),
    ],
  };
}
