// Which of a migration's changes to an action are still missing from the source, from the state and from AWS.
import { sourceValues } from '../change/by-apply.js';
import { hasEnded } from '../forecast/list.js';
import { isVolatile } from '../kinds/index.js';
import { isStartExposed } from '../migrate/intents.js';
import { liesAhead } from '../migrate/pauses.js';
import { unique } from '../model/collections.js';
import { liveValues } from '../model/subject.js';
import { ACTION_FIELDS, fieldsIn, touches, type ActionField, type ActionValues } from '../model/values.js';
import { isRate } from '../schedule/expression.js';
import { owedChanges, sourceValue } from '../schedule/owed.js';
import { hasValues, sameValue } from '../schedule/same-value.js';
import { pausedUntil } from '../schedule/start.js';
import type { Goal } from './goal.js';
import { pausingOf } from './pauses.js';

/** The fields of the goal that one copy (source, state or AWS) lacks. `undefined` if that copy was not read. */
type Lacks = readonly ActionField[] | undefined;

export interface Copies {
  /** The action's values in AWS, or in the state if AWS was not asked. `null` if the action is not there. */
  readonly applied: ActionValues | null;
  readonly lacks: Readonly<Record<'aws' | 'state' | 'source', Lacks>>;
}

/** `values` are `null` where the copy does not have the action. */
export function lackedIn(goal: Goal, values: ActionValues | null): ActionField[] {
  const { action, forecast, after, pauses } = goal;
  if (!values || !after) return values || after ? [...ACTION_FIELDS] : [];
  const hasField = (field: ActionField): boolean => {
    const start = after.startTime ?? null;
    if (
      field !== 'startTime' ||
      !isVolatile(action, field) ||
      values.schedule === null ||
      (start ?? '') > forecast.now
    )
      return hasValues(values, after, [field]);
    // AWS advances a recurring start after each run, so a start that has passed cannot be compared.
    return start !== null || pausedUntil(action.kind, values, forecast.now) === null;
  };
  const { refusal, resumesAt } = pausingOf(goal, values);
  const isUnpaused = Boolean(refusal ?? resumesAt);
  const named = fieldsIn(after).filter((field) => field !== 'startTime' || pauses.length === 0);
  return [...named.filter((field) => !hasField(field)), ...(isUnpaused ? ['startTime' as const] : [])];
}

/** The fields of the goal that have a place in the source. */
export function statedFields({ action, after, pauses }: Goal): ActionField[] {
  const isStartStated = isVolatile(action, 'startTime')
    ? action.declared.startTime !== 'omitted' && pauses.length === 0
    : isStartExposed(action) && !pauses.some(liesAhead);
  return unique([...fieldsIn(after ?? {}), ...(pauses.length > 0 ? ['startTime' as const] : [])]).filter(
    (field) => !action.ignored?.includes(field) && (field !== 'startTime' || isStartStated),
  );
}

/** Whether the migration's start was set and has passed, so that an apply which drops it changes no run. A `rate()` still counts from it. */
function isStartSpent({ action, forecast: { now }, after }: Goal): boolean {
  const applied = liveValues(action.live) ?? action.stored;
  if (!applied?.startTime || applied.startTime !== after?.startTime || isRate(action.kind, applied))
    return false;
  return applied.startTime <= now && (sourceValues(action).startTime ?? now) <= now;
}

function lackedBySource(goal: Goal): Lacks {
  const { action, forecast, before, after } = goal;
  if (!after || action.isRemoved) {
    const isSeen = action.isRemoved ?? action.block;
    return isSeen && lackedIn(goal, action.isRemoved ? null : sourceValues(action));
  }
  const [stated, owed] = [statedFields(goal), owedChanges(action, forecast.now)];
  // If the source neither declares nor ignores a pause's start, the next apply removes that start and ends the pause.
  const live = liveValues(action.live);
  const start =
    live && goal.pauses.length > 0 && pausedUntil(action.kind, live, forecast.now) && live.startTime;
  const isDeclared = action.declared.startTime !== undefined;
  if (
    start &&
    isStartExposed(action) &&
    (isDeclared ? sourceValues(action).startTime !== start : touches(owed, 'startTime'))
  )
    return ['startTime'];
  const known = stated.filter((field) => action.declared[field] !== undefined);
  const unmet = lackedIn(goal, sourceValues(action));
  // The provider keeps a group schedule's omitted argument, so `sourceValues` gives the state's value for it.
  const isOmitted = (field: ActionField): boolean =>
    action.declared[field] === 'omitted' &&
    !hasValues(before, after, [field]) &&
    !sameValue(field, sourceValue(action, field) ?? null, after[field] ?? null);
  const lacking = stated.filter(
    (field) =>
      touches(owed, field) ||
      (known.includes(field) &&
        (unmet.includes(field) || isOmitted(field)) &&
        !(field === 'startTime' && isStartSpent(goal))),
  );
  return lacking.length > 0 || known.length === stated.length ? lacking : undefined;
}

/** `inProgram`: whether a Pulumi program has the change, where that is known. Its stack shows only what was last deployed. */
export function copiesOf(goal: Goal, inProgram: boolean | undefined): Copies {
  const { action, forecast, row, after } = goal;
  const { stored, live, isStateless } = action;
  // AWS itself deletes a group schedule at its end time, so an ended action that is missing says nothing about a migration.
  const isAsked = live.status === 'found' || (live.status === 'missing' && !hasEnded(row, forecast.now));
  const applied = isAsked ? liveValues(live) : stored;
  const isStale = (field: ActionField): boolean =>
    stored !== null && after !== null && isVolatile(action, field);
  const byProgram = inProgram ? [] : after ? statedFields(goal) : ACTION_FIELDS;
  const lacks = {
    aws: isAsked || !isStateless ? lackedIn(goal, applied) : undefined,
    state: isStateless ? undefined : lackedIn(goal, stored).filter((field) => !isStale(field)),
    source: inProgram === undefined ? lackedBySource(goal) : byProgram,
  };
  return { applied, lacks };
}
