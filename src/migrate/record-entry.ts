// What a plan adds to a migration's record.
import type { RecordedAction } from '../model/record.js';
import { ACTION_FIELDS, fieldsIn, pick, withChanges } from '../model/values.js';
import { hasValues } from '../schedule/same-value.js';
import { fieldsOf } from './end-state.js';
import type { Proposal } from './proposal.js';

/** What the record is to say of an action. `undefined` if it says so already. */
export function toRecord(
  proposal: Proposal,
  stamp: Pick<RecordedAction, 'steps' | 'recordedAt'>,
): RecordedAction | undefined {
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
