// The status of each action under several migrations, of which a later one may have changed it again.
import type { Forecast, Member } from '../forecast/forecast.js';
import type { Migration } from '../migrate/choose.js';
import { isSameAction } from '../migrate/record.js';
import { groupBy } from '../model/collections.js';
import type { RecordedAction } from '../model/record.js';
import type { ScannedState } from '../model/scanned.js';
import { isSettled, type ActionStatus } from '../model/status.js';
import { fieldsIn, type ActionField } from '../model/values.js';
import { hasValues } from '../schedule/same-value.js';
import type { ActionProgress } from './action.js';
import { isInPlan, type Goal } from './goal.js';

/** A migration, and the status of each of its actions in a scan. */
export interface Compared {
  readonly file: string | null;
  readonly migration: Migration;
  readonly actions: readonly { readonly goal: Goal; readonly standing: ActionProgress }[];
}

type RankedAction = Compared['actions'][number] & { readonly file: string | null; readonly rank: number };

/** Whether `other` has changed a field since `entry` did. */
function hasChangedSince(other: RankedAction, entry: RankedAction, field: ActionField): boolean {
  const [{ after, recorded }, own] = [other.goal, entry.goal];
  if (after && !fieldsIn(after).includes(field)) return false;
  if (!recorded) return other.rank > entry.rank && other.standing.status !== 'todo';
  // With no record, `entry` counts as earlier only if `other` started from `entry`'s result.
  if (!own.recorded) return own.after !== null && hasValues(recorded.before, own.after, [field]);
  const [theirs, mine] = [recorded.recordedAt, own.recorded.recordedAt];
  return theirs === mine ? other.rank > entry.rank : theirs > mine;
}

function supersededBy(entry: RankedAction, all: readonly RankedAction[]): RankedAction | undefined {
  const { goal, standing } = entry;
  // A `shift` or `scale` step with no entry in the record was never made, so no later migration supersedes that step.
  if (isSettled(standing) || (goal.isRelative && !goal.recorded)) return undefined;
  const changers = standing.lacking.map((field) =>
    all.findLast((other) => hasChangedSince(other, entry, field)),
  );
  return changers.every(Boolean) ? changers[0] : undefined;
}

/** Marks as `superseded` each action that a later migration has changed again. `all` holds the migrations, sorted by file name. */
export function withSuperseded(all: readonly Compared[]): Compared[] {
  const entries = all.map(({ file, actions }, rank) => actions.map((action) => ({ ...action, file, rank })));
  const byAction = groupBy(entries.flat(), ({ goal }) => goal.action);
  return all.map((compared, rank) => ({
    ...compared,
    actions: (entries[rank] ?? []).map((entry) => {
      const by = supersededBy(entry, byAction.get(entry.goal.action) ?? []);
      const reason = `${String(by?.file)} has changed it since.`;
      return by ? { ...entry, standing: { ...entry.standing, status: 'superseded', reason } } : entry;
    }),
  }));
}

interface Scanned {
  readonly states: readonly Pick<ScannedState, 'source'>[];
  readonly forecasts: readonly Forecast[];
  /** The roots of which no state was read. */
  readonly stateless: ReadonlySet<string>;
}

/** The status of a recorded action that no scanned state or source has. `undefined` if the scan cannot tell. */
export function statusOfAbsent(
  recorded: RecordedAction,
  { migration }: Compared,
  all: readonly Compared[],
  { states, forecasts, stateless }: Scanned,
): ActionStatus | undefined {
  const { address, name, target, account, region, after, recordedAt } = recorded;
  const isNamesake = (member: Member): boolean =>
    member.kind === recorded.kind &&
    (recorded.key ? member.name === recorded.key : member.nameInAws === name);
  const forecast = forecasts.find(
    ({ parent, members }) =>
      parent.name === target &&
      (target !== null || members.some(isNamesake)) &&
      parent.account === (account ?? parent.account) &&
      parent.region === (region ?? parent.region),
  );
  const isItsOwn = (source: string): boolean => {
    const { root, inputs } = migration.rootOf(source);
    return (
      (root ?? recorded.root) === recorded.root &&
      (source === recorded.source || (root !== null && inputs.join() === recorded.inputs.join()))
    );
  };
  // A plan does not say which root or var files it was made from.
  const state = states.find(({ source }) => isItsOwn(source)) ?? forecast?.family.actions.find(isInPlan);
  if (!state) return undefined;
  const { source } = state;
  if (after) {
    const isRemoval = (one: RecordedAction): boolean =>
      !one.after && one.recordedAt > recordedAt && isSameAction(one, recorded);
    const remover = all.find((other) => other.migration.record?.actions.some(isRemoval));
    return (
      remover && { source, address, status: 'superseded', reason: `${String(remover.file)} has removed it.` }
    );
  }
  if (stateless.has(source))
    return { source, address, status: 'unapplied', reason: 'Neither its state nor AWS was read.' };
  const member = forecast?.members.find(isNamesake);
  if (member?.subjects.length)
    return { source, address, status: 'superseded', reason: 'Its name has gone to another action since.' };
  if (member?.live.status === 'found')
    return {
      source,
      address,
      status: 'unapplied',
      reason: 'It is gone from its state, and AWS still has it.',
    };
  return {
    source,
    address,
    status: 'done',
    reason: forecast?.isCompared ? null : 'It is gone from its state. AWS was not asked.',
  };
}
