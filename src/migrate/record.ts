// What a migration's record says of an action, and what a plan adds to that record.
import { isDeepStrictEqual } from 'node:util';
import { groupBy, unique } from '../model/collections.js';
import type { Operation } from '../model/migration.js';
import type { RecordedAction, RecordedIdentity } from '../model/record.js';
import type { Action } from '../model/subject.js';
import { listOf } from '../model/text.js';
import { ACTION_FIELDS, withChanges, type ActionValues } from '../model/values.js';
import { sameValue } from '../schedule/same-value.js';
import { attributeName } from '../state/attributes.js';
import { showValue } from '../steps/changed.js';
import { fieldsOf } from './end-state.js';
import { Unmet } from './operations/operation.js';
import { fieldsIn } from './operations/set.js';
import type { Proposal } from './proposal.js';

type Some = Partial<ActionValues>;
type ActionField = keyof ActionValues;

const IN_AWS = ['kind', 'name', 'target', 'account', 'region'] as const;

export function pick(values: Some, fields: readonly ActionField[]): Some {
  return Object.fromEntries(fields.map((field) => [field, values[field] ?? null]));
}

export function hasValues(values: Some, wanted: Some, fields = fieldsIn(wanted)): boolean {
  return fields.every((field) => sameValue(field, values[field] ?? null, wanted[field] ?? null));
}

function isElsewhere(one: RecordedIdentity, other: RecordedIdentity): boolean {
  return (['account', 'region'] as const).some(
    (part) => one[part] && other[part] && one[part] !== other[part],
  );
}

/** Whether two routes may lead to one action. A route without a state knows no account, and often no name. */
export function isSameAction(one: RecordedIdentity, other: RecordedIdentity): boolean {
  const isKnown = (part: keyof RecordedIdentity): boolean => one[part] !== null && other[part] !== null;
  const differs = (part: keyof RecordedIdentity): boolean => isKnown(part) && one[part] !== other[part];
  if (IN_AWS.some(differs) || differs('dimension')) return false;
  if (IN_AWS.every(isKnown)) return true;
  if (differs('root') || (isKnown('root') && !isDeepStrictEqual(one.inputs, other.inputs))) return false;
  return one.address === other.address || (isKnown('name') && isKnown('target'));
}

export class MigrationRecord {
  readonly #byAddress: ReadonlyMap<string, readonly RecordedAction[]>;
  readonly #byName: ReadonlyMap<string, readonly RecordedAction[]>;

  constructor(readonly actions: readonly RecordedAction[]) {
    this.#byAddress = groupBy(actions, ({ address }) => address);
    this.#byName = groupBy(actions, ({ name, target }) => JSON.stringify([name, target]));
  }

  /** `values` tell apart the entries that a route which knows little could mean. */
  find(identity: RecordedIdentity, values: Some): RecordedAction | undefined {
    const { source, address, root, name, target } = identity;
    const atAddress = this.#byAddress.get(address) ?? [];
    const named = (name !== null && this.#byName.get(JSON.stringify([name, target]))) || [];
    const hasResult = ({ after }: RecordedAction): boolean => after !== null && hasValues(values, after);
    const likeness = (one: RecordedAction): number =>
      [
        one.source === source,
        one.address === address,
        hasResult(one) || hasValues(values, one.before),
      ].reduce((sum, isAlike) => 2 * sum + Number(isAlike), 0);
    const same = unique([...atAddress, ...named]).filter((one) => isSameAction(one, identity));
    // A new name or another var file does not undo what was done to a block.
    const isSameBlock = (one: RecordedAction): boolean =>
      root === null ? one.source === source : one.root === root;
    return (
      same.sort((left, right) => likeness(right) - likeness(left))[0] ??
      atAddress.find((one) => isSameBlock(one) && hasResult(one) && !isElsewhere(one, identity))
    );
  }
}

/** A pause's start is worked out afresh by each run, so the record's is only for its readers. */
export function lastingFields(
  { before }: RecordedAction,
  operations: readonly Operation[],
  action: Action,
  values: ActionValues,
): ActionField[] {
  const named = fieldsOf(
    operations.filter(({ pause }) => !pause),
    values,
    action.kind,
  );
  return fieldsIn(before).filter((field) => field !== 'startTime' || named.includes(field));
}

/**
 * The operations that take `values` to the recorded result, however often they are run. Steps that have changed since
 * they were recorded start over from the recorded values. Throws `Unmet` for an action that has neither.
 */
export function throughRecord(
  operations: readonly Operation[],
  recorded: RecordedAction,
  isRevised: boolean,
  action: Action,
  values: ActionValues,
): Operation[] {
  const { before, after } = recorded;
  if (after === null || operations.some(({ remove }) => remove)) return [...operations];
  const fields = lastingFields(recorded, operations, action, values);
  const strays = fields
    .filter((field) => !hasValues(values, before, [field]) && !hasValues(values, after, [field]))
    .map(
      (field) =>
        `${attributeName(action.tool, action.kind, field)} is ${showValue(values[field])}, where the migration changes ${showValue(before[field] ?? null)} to ${showValue(after[field] ?? null)}`,
    );
  if (strays.length > 0)
    throw new Unmet(
      `It has been changed since it was recorded: its ${listOf(strays)}. Leave it out of the steps, or delete it from the record to migrate it afresh.`,
    );
  const [from, to] = [{ set: pick(before, fields) }, { set: pick(after, fields) }];
  if (isRevised) return [from, ...operations];
  const pauses = operations.filter(({ pause }) => pause);
  return hasValues(values, after, fields) ? [to, ...pauses] : [from, ...operations, to, ...pauses];
}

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
  const fields = fieldsIn(entry.after);
  const lasting = fields.filter((field) => field !== 'startTime');
  if (recorded.steps === entry.steps && hasValues(last, entry.after, lasting)) return undefined;
  // A value that the migration itself gave the action is not the one from before the migration.
  const own = fields.filter((field) => field in last && hasValues(entry.before, last, [field]));
  return { ...entry, before: { ...entry.before, ...pick(first, own) } };
}
