// What it takes to put a resource's stored values back, given how they stand now.
import { isAction, isVolatile } from '../../kinds/index.js';
import { groupBy } from '../../model/collections.js';
import type { PatchStateStep } from '../../model/plan.js';
import type { Resource } from '../../model/resource.js';
import type { StateEdit } from '../../model/state.js';
import { touches, type Instant, type Value } from '../../model/values.js';
import { isOccurrence } from '../../schedule/occurrences.js';
import { sameValue } from '../../schedule/same-value.js';
import { changedSince } from '../changed.js';
import { storedValue, type Resources } from './stored.js';

/** A refresh fills a cleared start with the next run. That does not count as someone's change. */
function isRefreshedStart(state: Resources, { address, field }: StateEdit): boolean {
  const resource = state.get(address);
  if (field !== 'startTime' || !resource || !isAction(resource) || !resource.stored?.startTime) return false;
  const { kind, stored } = resource;
  return isVolatile(resource, field) && isOccurrence(kind, stored, resource.stored.startTime) !== false;
}

/**
 * One reverse edit for each field: from what the last write left, to what the first write found. `left` holds the value after
 * each write, since a killed run may have stopped at any of them.
 */
function byField(undo: readonly StateEdit[]): { edit: StateEdit; left: Value[] }[] {
  return Array.from(groupBy(undo, ({ address, field }) => `${field} ${address}`).values(), (edits) => ({
    edit: { ...edits[0], from: (edits.at(-1) ?? edits[0]).from },
    left: edits.map(({ from }) => from),
  }));
}

/** Whether an apply has put the old expression and zone back. The start that this apply stored is then left alone. */
function isReverted(state: Resources, undo: readonly StateEdit[]): boolean {
  const timing = undo.filter(({ field }) => field === 'schedule' || field === 'timeZone');
  return timing.length > 0 && stateUndo(state, timing).length === 0;
}

/** The reverse edits that the state still needs. A field that holds its old value was never written, or is undone. */
function stateUndo(state: Resources, undo: readonly StateEdit[]): StateEdit[] {
  return byField(undo).flatMap(({ edit, left }) => {
    const { address, field, to } = edit;
    const current = storedValue(state, address, field);
    if (current === undefined) throw changedSince(address, 'state', edit, current);
    if (sameValue(field, current, to)) return [];
    if (left.some((value) => sameValue(field, current, value))) return [{ ...edit, from: current }];
    // A refresh has replaced the value that the run left, so the edit's `original` text is dropped.
    if (isRefreshedStart(state, edit)) return [{ address, field, from: current, to }];
    if (isVolatile(state.get(address), field) && isReverted(state, undo)) return [];
    throw changedSince(address, 'state', edit, current);
  });
}

/** Whether the undo would replace a newer stored start with a start that has passed, and so make the next update fail. */
function losesNewerStart(resource: Resource, edit: StateEdit, isOurs: boolean, now: Instant): boolean {
  const { field, from, to } = edit;
  return isVolatile(resource, field) && from !== null && to !== null && String(to) <= now && !isOurs;
}

/**
 * Undoes a run's edits of one resource in state. Throws if one of them has been changed since.
 * `hasMovedOn`: something has written to the stack since the run's own Pulumi update.
 */
export function reversePatch(
  state: Resources,
  undo: readonly [StateEdit, ...StateEdit[]],
  hasMovedOn: boolean,
  now: Instant,
): { step: PatchStateStep | null; notes: string[] } {
  const [{ address }] = undo;
  const [due, resource] = [stateUndo(state, undo), state.get(address)];
  if (!resource) return { step: null, notes: [] };
  const isOurs = (edit: StateEdit): boolean =>
    !hasMovedOn && undo.some(({ field, from }) => field === edit.field && from === edit.from);
  // If the expression or zone is undone too, the newer start cannot stay: it would fire once, off the old cron.
  const changes = due.filter(
    (edit) => touches(due, 'schedule', 'timeZone') || !losesNewerStart(resource, edit, isOurs(edit), now),
  );
  const kept = `${address} keeps the start that a later update or refresh stored, since the old one has passed.`;
  const { kind, stored } = resource;
  return {
    step:
      changes.length === 0
        ? null
        : {
            type: 'patch-state',
            address,
            kind,
            rules: [],
            notes: [],
            guards: [],
            before: stored ?? {},
            changes,
          },
    notes: changes.length < due.length ? [kept] : [],
  };
}
