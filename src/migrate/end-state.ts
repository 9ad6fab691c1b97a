// What a migration's steps make of one action.
import { isDeepStrictEqual } from 'node:util';
import { declaredStart } from '../kinds/effective.js';
import { isVolatile, windowOf } from '../kinds/index.js';
import type { Operation } from '../model/migration.js';
import type { ActionKind } from '../model/resource.js';
import type { Action } from '../model/subject.js';
import { ACTION_FIELDS, type ActionValues, type Instant } from '../model/values.js';
import { afterPut, isRetimed, landed, restarted } from '../schedule/start.js';
import { Unmet, type Draft, type OperationSpec } from './operations/operation.js';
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

/** Each operation as its spec and what the step gives it. */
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

/** The fields that the operations speak of, in an action with the values `old`. */
export function fieldsOf(
  operations: readonly Operation[],
  old: ActionValues,
  kind: ActionKind,
): (keyof ActionValues)[] {
  const named = specsOf(operations).flatMap(([spec, given]) => spec.fields(given, old, kind));
  return ACTION_FIELDS.filter((field) => named.includes(field));
}

/** The fields that the operations would give the same values, whatever `old` had there. */
export function overwrittenBy(operations: readonly Operation[], old: ActionValues): (keyof ActionValues)[] {
  return specsOf(operations).flatMap(([spec, given]) => spec.overwrites(given, old));
}

export interface EndState
  extends Pick<Draft, 'values' | 'namesStart' | 'isRemoved'>, Pick<Pausing, 'skips' | 'waiting'> {
  /** A pause with `from` or `dates` moves the start, now or later. */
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

/** A declared start that AWS no longer has would be sent again by the next apply, as a run of its own or a refusal. */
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
  const draft = specsOf(removes.length > 0 ? removes : operations).reduce<Draft>(
    (sofar, [spec, given]) => spec.apply(sofar, given, kind, now),
    { values: old, namesStart: false, pauses: [], shift: 0, isRemoved: false, notes: [] },
  );
  const { namesStart, pauses, isRemoved, notes } = draft;
  const retimed = namesStart ? draft.values : restarted(kind, old, draft.values, now, draft.shift);
  if (!retimed) throw new Unmet('It is paused, and its first run after that would not be known.');
  const { resumesAt, skips, waiting } = pausing(action, retimed, pauses, now);
  const values = resumesAt ? { ...retimed, startTime: windowOf(kind).startFor(resumesAt) } : retimed;
  if (!namesStart && !isDeepStrictEqual(values, old)) checkDeclaredStart(action, live, values, now);
  return {
    values,
    namesStart: namesStart && !resumesAt,
    isRemoved,
    skips,
    waiting,
    pausesAhead: Boolean(resumesAt ?? waiting) && pauses.some(liesAhead),
    notes: notes.flatMap((note) => note(values) ?? []),
  };
}
