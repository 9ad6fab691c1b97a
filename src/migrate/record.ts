// What a migration's record says of an action.
import { isDeepStrictEqual } from 'node:util';
import { standsAlone } from '../kinds/index.js';
import { groupBy, unique } from '../model/collections.js';
import type { Operation } from '../model/migration.js';
import type { RecordedAction, RecordedIdentity } from '../model/record.js';
import type { Action } from '../model/subject.js';
import { listOf } from '../model/text.js';
import { fieldsIn, pick, type ActionField, type ActionValues } from '../model/values.js';
import { hasValues } from '../schedule/same-value.js';
import { attributeName } from '../state/attributes.js';
import { showValue } from '../steps/changed.js';
import { fieldsOf } from './end-state.js';
import { isRemoval, lasting, pausesIn, Unmet } from './operations/operation.js';

type RecordedValues = Partial<ActionValues>;
type IdentityPart = keyof RecordedIdentity;

const PLACE = ['kind', 'account', 'region'] as const;

/** The parts that name an action within its account and region. */
function namingParts({ kind }: RecordedIdentity): readonly IdentityPart[] {
  return standsAlone(kind) ? ['key'] : ['name', 'target'];
}

function nameOf(identity: RecordedIdentity): string {
  return JSON.stringify(namingParts(identity).map((part) => identity[part]));
}

/** Whether two identities disagree on any of `parts` that both know. */
function differIn(parts: readonly IdentityPart[], one: RecordedIdentity, other: RecordedIdentity): boolean {
  return parts.some(
    (part) => one[part] !== null && other[part] !== null && !isDeepStrictEqual(one[part], other[part]),
  );
}

function isInSameConfiguration(one: RecordedIdentity, other: RecordedIdentity): boolean {
  return one.root === null || other.root === null || !differIn(['root', 'inputs'], one, other);
}

/** Whether two identities are of the same action in AWS. An identity read from the source alone has no account, and often no name. */
export function isSameAction(one: RecordedIdentity, other: RecordedIdentity): boolean {
  const isKnown = (part: IdentityPart): boolean => one[part] !== null && other[part] !== null;
  const names = namingParts(one);
  if (
    differIn([...PLACE, ...names, 'name'], one, other) ||
    (!standsAlone(one.kind) && differIn(['dimension'], one, other))
  )
    return false;
  if ([...PLACE, ...names].every(isKnown)) return true;
  return isInSameConfiguration(one, other) && (one.address === other.address || names.every(isKnown));
}

function hasResultOf({ before, after }: RecordedAction, values: RecordedValues): boolean {
  return after !== null && hasValues(values, after) && !hasValues(values, before);
}

/** Gives the entries that have an action's address, or its name in AWS. */
type RecordSearch = (identity: RecordedIdentity) => RecordedAction[];

function searchIn(actions: readonly RecordedAction[]): RecordSearch {
  const [byAddress, byName] = [groupBy(actions, ({ address }) => address), groupBy(actions, nameOf)];
  return (identity) => {
    const named = identity.name === null ? [] : byName.get(nameOf(identity));
    return unique([...(byAddress.get(identity.address) ?? []), ...(named ?? [])]);
  };
}

export class MigrationRecord {
  readonly #near: RecordSearch;
  readonly #bySource: ReadonlyMap<string, RecordSearch>;

  constructor(readonly actions: readonly RecordedAction[]) {
    this.#near = searchIn(actions);
    this.#bySource = new Map(
      Array.from(
        groupBy(actions, ({ source }) => source),
        ([source, own]) => [source, searchIn(own)],
      ),
    );
  }

  /** The record's entry for an action. Where `identity` fits several entries, the action's `values` decide. */
  find(identity: RecordedIdentity, values: RecordedValues): RecordedAction | undefined {
    const { source, address } = identity;
    const isSame = (one: RecordedAction): boolean => isSameAction(one, identity);
    // A fleet's states share addresses, so the action's own state is searched before all the others.
    const own = this.#bySource.get(source)?.(identity).filter(isSame) ?? [];
    const same = own.length > 0 ? own : this.#near(identity).filter(isSame);
    const preferences = [
      (one: RecordedAction) => one.address === address,
      (one: RecordedAction) => hasResultOf(one, values) || hasValues(values, one.before),
    ];
    const [best] = preferences.reduce(
      (left, prefers) => (left.some(prefers) ? left.filter(prefers) : left),
      same,
    );
    // An action that was only renamed in AWS is still the block that was migrated.
    const isRenamed = (one: RecordedAction): boolean =>
      one.address === address &&
      (identity.root === null ? one.source === source : one.root === identity.root) &&
      !differIn(['inputs', 'account', 'region'], one, identity) &&
      hasResultOf(one, values);
    return best ?? this.#near(identity).find(isRenamed);
  }

  /** An entry of the same address or name whose `after` the action already has, as after a folder was moved or copied. */
  lookalike(identity: RecordedIdentity, values: RecordedValues): RecordedAction | undefined {
    return this.#near(identity).find((one) => hasResultOf(one, values));
  }

  /** Whether this record changed the same action after `earlier` was recorded, in a field that `earlier` changed too. */
  supersedes(earlier: RecordedAction): boolean {
    const fields = fieldsIn(earlier.after ?? {}).filter((field) => field !== 'startTime');
    const isChanged = ({ before, after }: RecordedAction): boolean =>
      after !== null && fields.some((field) => field in after && !hasValues(before, after, [field]));
    return this.#near(earlier).some(
      (one) => one.recordedAt > earlier.recordedAt && isSameAction(one, earlier) && isChanged(one),
    );
  }
}

/** The recorded fields, but for a start that only a pause has moved. */
export function lastingFields(
  { before }: RecordedAction,
  operations: readonly Operation[],
  action: Action,
  values: ActionValues,
): ActionField[] {
  const named = fieldsOf(lasting(operations), values, action.kind);
  return fieldsIn(before).filter((field) => field !== 'startTime' || named.includes(field));
}

/**
 * The operations that take `values` to the recorded result, however often they are run. Steps edited since they were recorded
 * start over from the recorded `before`. Throws `Unmet` if a field matches neither `before` nor `after`.
 */
export function throughRecord(
  operations: readonly Operation[],
  recorded: RecordedAction,
  isRevised: boolean,
  action: Action,
  values: ActionValues,
): Operation[] {
  const { before, after } = recorded;
  if (after === null || isRemoval(operations)) return [...operations];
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
  // The operations still run where there is a change to make, since they carry a paused start along, and give the notes.
  const replayed = hasValues(values, after, fields) ? [] : [from, ...lasting(operations)];
  return [...replayed, to, ...pausesIn(operations).map((pause) => ({ pause }))];
}
