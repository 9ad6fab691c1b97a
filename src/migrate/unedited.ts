// When source and AWS differ: does the source lack a migration's edit, or hold someone's change that is not applied yet?
import { isVolatile } from '../kinds/index.js';
import type { Action } from '../model/subject.js';
import {
  ACTION_FIELDS,
  touches,
  type ActionValues,
  type FieldChange,
  type FieldValues,
  type Instant,
} from '../model/values.js';
import { owedChanges, sourceValue } from '../schedule/owed.js';
import { sameValue } from '../schedule/same-value.js';
import type { ActionRequest } from './choose.js';
import { endStateOf, overwrittenBy } from './end-state.js';
import { attempt, Unmet } from './operations/operation.js';

/** The edits that would give the source the live values. A start that has passed, or that AWS advances itself, needs no edit. */
export function lackedBySource(action: Action, live: ActionValues, now: Instant): FieldChange[] {
  const isMoved =
    isVolatile(action, 'startTime') &&
    live.schedule !== null &&
    !touches(owedChanges(action, now), 'startTime');
  const isStartMoot = isMoved || (live.startTime !== null && live.startTime <= now);
  return ACTION_FIELDS.filter((field) => field !== 'startTime' || !isStartMoot).flatMap((field) => {
    const [from, to] = [sourceValue(action, field), live[field]];
    return from === undefined || sameValue(field, from, to) ? [] : { field, from, to };
  });
}

/**
 * Whether the source's values, `old`, are those that a migration replaced. `yes`: the journal or the record says so, or the
 * operations derive the live values from `old`. `unproven`: the operations give the live values from any `old`, as `set` does.
 */
export function leftByMigration(
  { action, operations, recorded }: ActionRequest,
  old: ActionValues,
  lacking: readonly FieldChange[],
  now: Instant,
): 'yes' | 'unproven' | 'no' {
  const owed = owedChanges(action, now);
  const [before, after]: (FieldValues | null | undefined)[] = [recorded?.before, recorded?.after];
  const isRecorded = ({ field, from, to }: FieldChange): boolean =>
    before?.[field] !== undefined &&
    sameValue(field, before[field], from) &&
    sameValue(field, after?.[field] ?? null, to);
  const unknown = lacking.filter((change) => !touches(owed, change.field) && !isRecorded(change));
  if (unknown.length === 0) return 'yes';
  // `owed` misses an AWS write whose state was never patched, so check the journal too.
  const isJournalled = (change: FieldChange, side: 'from' | 'to'): boolean =>
    (action.written ?? []).some(
      (one) => !one.isRepair && one.field === change.field && sameValue(one.field, one[side], change[side]),
    );
  if (unknown.some((change) => isJournalled(change, 'to') && !isJournalled(change, 'from'))) return 'no';
  const end = attempt(() => endStateOf(action, old, operations, now));
  if (end instanceof Unmet) return 'no';
  const reached: FieldValues = end.values;
  if (!unknown.every(({ field, to }) => sameValue(field, reached[field] ?? null, to))) return 'no';
  const unrecorded = unknown.filter((change) => !isJournalled(change, 'to'));
  return touches(unrecorded, ...overwrittenBy(operations, old)) ? 'unproven' : 'yes';
}
