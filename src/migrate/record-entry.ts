// What a plan adds to a migration's record.
import type { Entry } from '../model/plan.js';
import type { RecordChange, RecordedAction } from '../model/record.js';
import { ACTION_FIELDS, fieldsIn, pick, withChanges } from '../model/values.js';
import { hasValues } from '../schedule/same-value.js';
import { fieldsOf } from './end-state.js';
import type { Proposal } from './proposal.js';

type Stamp = Pick<RecordedAction, 'steps' | 'recordedAt'>;

/** What the record is to say of an action. `undefined` if it says so already. */
function toRecord(proposal: Proposal, stamp: Stamp): RecordedAction | undefined {
  const { action, identity, recorded, operations, start, end, changes, owed } = proposal;
  const named = end?.isRemoved
    ? ACTION_FIELDS.filter((field) => start[field] !== null)
    : fieldsOf(operations, start, action.kind);
  const after = end?.isRemoved ? null : pick(withChanges(start, [...changes, ...owed]), named);
  const entry = { ...identity, ...stamp, before: pick(start, named), after };
  if (!recorded?.after || !entry.after) return recorded?.after === entry.after ? undefined : entry;
  const { before: first, after: last } = recorded;
  const compared = fieldsIn(entry.after).filter((field) => field !== 'startTime');
  if (recorded.steps === entry.steps && hasValues(last, entry.after, compared)) return undefined;
  // A value that the migration itself gave the action is not the one from before it, also where the steps now name other fields.
  const own = fieldsIn(last).filter((field) => !named.includes(field) || hasValues(start, last, [field]));
  const [before, result] = [
    { ...entry.before, ...pick(first, own) },
    { ...last, ...entry.after },
  ];
  return { ...entry, before: pick(before, fieldsIn(result)), after: pick(result, fieldsIn(result)) };
}

/** An action that needs no write goes into the record with any unit. With no unit, there is no run to write the record. */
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
