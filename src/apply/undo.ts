// What it takes to put one resource's repaired fields back, given how they stand now.
import { isAction, startIsNextRun } from '../kinds/index.js';
import { groupBy } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import type { AwsStep, PutActionStep } from '../model/plan.js';
import type { StateEdit } from '../model/state.js';
import type { ActionValues, FieldChange, FieldValues, Instant, Value } from '../model/values.js';
import { isComputedStart, isOccurrence } from '../schedule/occurrences.js';
import { sameValue } from '../schedule/same-value.js';
import { showValue } from './live-resource.js';
import { storedValue, type Resources } from './stored.js';

function changedSince(
  address: string,
  where: 'state' | 'AWS',
  { field, from }: FieldChange,
  current: Value | undefined,
): SchedfixError {
  const found =
    current === undefined
      ? `is no longer in ${where}`
      : `has the ${field} ${showValue(current)} in ${where}, where the run left ${showValue(from)}`;
  return new SchedfixError(
    where === 'AWS' ? 'live-changed' : 'state-changed',
    `${address} ${found}, so it was not rolled back.`,
  );
}

/** A refresh fills a cleared start with the next run, which is no change of anyone's. */
function isRefreshedStart(state: Resources, { address, field }: StateEdit): boolean {
  const resource = state.get(address);
  if (field !== 'startTime' || !resource || !isAction(resource) || !resource.stored?.startTime) return false;
  const { kind, stored } = resource;
  return startIsNextRun(kind) && isOccurrence(kind, stored, resource.stored.startTime) !== false;
}

/**
 * One reverse edit for each field: from what the last write left, to what the first one found.
 * A kill can have stopped the run at any of the values `left`.
 */
export function byField(undo: readonly StateEdit[]): { edit: StateEdit; left: Value[] }[] {
  return Array.from(groupBy(undo, ({ address, field }) => `${field} ${address}`).values(), (edits) => ({
    edit: { ...edits[0], from: (edits.at(-1) ?? edits[0]).from },
    left: edits.map(({ from }) => from),
  }));
}

/** The reverse edits that the state still needs. A field that holds its old value was never written, or is undone. */
export function stateUndo(state: Resources, undo: readonly StateEdit[]): StateEdit[] {
  return byField(undo).flatMap(({ edit, left }) => {
    const { address, field, to } = edit;
    const current = storedValue(state, address, field);
    if (current === undefined) throw changedSince(address, 'state', edit, current);
    if (sameValue(field, current, to)) return [];
    if (left.some((value) => sameValue(field, current, value))) return [{ ...edit, from: current }];
    // A refresh has replaced the value that the run left, so the edit's `original` text is dropped.
    if (isRefreshedStart(state, edit)) return [{ address, field, from: current, to }];
    throw changedSince(address, 'state', edit, current);
  });
}

interface Undo {
  readonly changes: FieldChange[];
  readonly notes: string[];
}

/** Undoes the move of a start that AWS computes. It takes none in the past, so then it computes the next one. */
function startUndo(
  step: PutActionStep,
  { from: original, to: written }: FieldChange,
  live: ActionValues,
  now: Instant,
): Undo {
  const change = { field: 'startTime', from: live.startTime, to: original } as const;
  const isComputed = isComputedStart(step.ref.kind, live, now);
  const hasPassed = original === null || String(original) <= now;
  if (hasPassed && written === null)
    return {
      changes: [],
      notes: [`${step.address} keeps its new start in AWS, which takes no start in the past.`],
    };
  if (hasPassed && isComputed) return { changes: [], notes: [] };
  if (isComputed || live.startTime === written)
    return { changes: [hasPassed ? { ...change, to: null } : change], notes: [] };
  throw changedSince(step.address, 'AWS', { ...change, from: written }, live.startTime);
}

/** The changes that take AWS back, with a note on what cannot be taken back. */
export function awsUndo(step: AwsStep, live: FieldValues, now: Instant): Undo {
  const undos = step.changes.map((change): Undo => {
    const { field, from: original, to: written } = change;
    const current = live[field] ?? null;
    if (sameValue(field, current, original)) return { changes: [], notes: [] };
    if (step.type === 'put-action' && startIsNextRun(step.ref.kind) && field === 'startTime')
      return startUndo(step, change, { ...step.before, ...live }, now);
    if (sameValue(field, current, written))
      return { changes: [{ field, from: current, to: original }], notes: [] };
    throw changedSince(step.address, 'AWS', { field, from: written, to: original }, current);
  });
  const changes = undos.flatMap((undo) => undo.changes);
  const isResumed =
    changes.some(
      ({ field, from, to }) => field === 'startTime' && String(from) > now && String(from) > String(to ?? ''),
    ) && step.changes.some(({ field, to }) => field === 'startTime' && to !== null);
  const resumed = `${step.address} resumes at its next run. Any that it has skipped are not made up.`;
  return { changes, notes: [...undos.flatMap((undo) => undo.notes), ...(isResumed ? [resumed] : [])] };
}
