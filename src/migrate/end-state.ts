// What a migration's steps make of one action.
import { isDeepStrictEqual } from 'node:util';
import { declaredStart } from '../kinds/effective.js';
import { isVolatile, windowOf } from '../kinds/index.js';
import type { Operation } from '../model/migration.js';
import type { Action } from '../model/subject.js';
import { ACTION_FIELDS, type ActionValues, type Instant } from '../model/values.js';
import { afterPut, isRetimed, landed, restarted } from '../schedule/start.js';
import { Unmet, type Draft, type OperationSpec } from './operations/operation.js';
import { pause, resumption } from './operations/pause.js';
import { set } from './operations/set.js';
import { zone } from './operations/zone.js';

const OPERATIONS: { readonly [Name in keyof Operation]-?: OperationSpec<NonNullable<Operation[Name]>> } = {
  zone,
  set,
  pause,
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

/** The fields that the operations speak of. */
export function fieldsOf(operations: readonly Operation[]): (keyof ActionValues)[] {
  const named = specsOf(operations).flatMap(([spec, given]) => spec.fields(given));
  return ACTION_FIELDS.filter((field) => named.includes(field));
}

/** The fields that the operations would give the same values, whatever `old` had there. */
export function overwrittenBy(operations: readonly Operation[], old: ActionValues): (keyof ActionValues)[] {
  return specsOf(operations).flatMap(([spec, given]) => spec.overwrites(given, old));
}

export interface EndState extends Pick<Draft, 'values' | 'namesStart'> {
  readonly notes: readonly string[];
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
  const draft = specsOf(operations).reduce<Draft>(
    (sofar, [spec, given]) => spec.apply(sofar, given, kind, now),
    {
      values: old,
      namesStart: false,
      pausedUntil: null,
      notes: [],
    },
  );
  const { namesStart, pausedUntil: until, notes } = draft;
  const retimed = namesStart ? draft.values : restarted(kind, old, draft.values, now);
  if (!retimed) throw new Unmet('It is paused, and its first run after that would not be known.');
  const resumesAt = until && resumption(action, retimed, until, now);
  const values = resumesAt ? { ...retimed, startTime: windowOf(kind).startFor(resumesAt) } : retimed;
  if (!namesStart && !isDeepStrictEqual(values, old)) checkDeclaredStart(action, live, values, now);
  return { values, namesStart: namesStart && !resumesAt, notes: notes.flatMap((note) => note(values) ?? []) };
}
