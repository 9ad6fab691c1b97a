// What a plan adds to a migration's record.
import type { Entry } from '../model/plan.js';
import type { RecordChange, RecordedAction } from '../model/record.js';
import { ACTION_FIELDS, fieldsIn, pick, withChanges } from '../model/values.js';
import { hasValues } from '../schedule/same-value.js';
import { fieldsOf } from './end-state.js';
import type { Proposal } from './proposal.js';

type Stamp = Pick<RecordedAction, 'steps' | 'recordedAt'>;

/** The action's new entry in the record. `undefined` if the record is up to date. */
function toRecord(proposal: Proposal, stamp: Stamp): RecordedAction | undefined {
  const { action, identity, recorded, operations, start, end, changes, owed } = proposal;
  const named = end?.isRemoved
    ? ACTION_FIELDS.filter((field) => start[field] !== null)
    : fieldsOf(operations, start, action.kind);
  const after = end?.isRemoved ? null : pick(withChanges(start, [...changes, ...owed]), named);
  const entry = Object.assign({}, identity, stamp, { before: pick(start, named), after });
  if (!recorded?.after || !entry.after) return recorded?.after === entry.after ? undefined : entry;
  const { before: first, after: last } = recorded;
  const compared = fieldsIn(entry.after).filter((field) => field !== 'startTime');
  if (recorded.steps === entry.steps && hasValues(last, entry.after, compared)) return undefined;
  // Keep the first `before` of each field that this migration has changed, even if the steps no longer name that field.
  const own = fieldsIn(last).filter((field) => !named.includes(field) || hasValues(start, last, [field]));
  const [before, result] = [
    { ...entry.before, ...pick(first, own) },
    { ...last, ...entry.after },
  ];
  return { ...entry, before: pick(before, fieldsIn(result)), after: pick(result, fieldsIn(result)) };
}

/** An entry is written with its action's unit, or with the first unit if its own has no write. An empty plan records nothing. */
export function recordChanges(
  proposals: readonly Proposal[],
  entries: readonly Entry[],
  unitOf: (source: string) => string,
  stamp: Stamp,
): RecordChange[] {
  const units = new Set(entries.flatMap(({ unit }) => unit ?? []));
  const [anyUnit] = units;
  return proposals.flatMap((proposal) => {
    const [action, own] = [toRecord(proposal, stamp), unitOf(proposal.action.source)];
    const unit = units.has(own) ? own : anyUnit;
    return action && unit !== undefined
      ? { unit, action, ...(proposal.recorded && { replaces: proposal.recorded }) }
      : [];
  });
}
