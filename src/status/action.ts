// Holds one action's source, state and AWS against a migration's goal.
import { sourceValues } from '../change/by-apply.js';
import { memberName } from '../forecast/forecast.js';
import { hasEnded } from '../forecast/list.js';
import { isVolatile } from '../kinds/index.js';
import { isStartExposed } from '../migrate/intents.js';
import { liesAhead } from '../migrate/operations/pause.js';
import { fieldsIn } from '../migrate/operations/set.js';
import { hasValues } from '../migrate/record.js';
import { unique } from '../model/collections.js';
import type { ActionStatus, MigrationStatus } from '../model/status.js';
import { liveValues } from '../model/subject.js';
import { listOf } from '../model/text.js';
import { ACTION_FIELDS, touches, type ActionValues } from '../model/values.js';
import { owedChanges } from '../schedule/owed.js';
import { pausedUntil } from '../schedule/start.js';
import { attributeName } from '../state/attributes.js';
import { showValue } from '../steps/changed.js';
import { isInPlan, type Goal } from './goal.js';
import { pausingOf, whyMissed } from './pauses.js';

type ActionField = keyof ActionValues;

/** The fields of the goal that one copy of the action lacks. `undefined` where that copy was not seen. */
type Lacks = readonly ActionField[] | undefined;

export interface Standing extends ActionStatus {
  /** The fields of the goal that some copy lacks. */
  readonly lacking: readonly ActionField[];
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
    // AWS has moved such a start on by now.
    return start !== null || pausedUntil(action.kind, values, forecast.now) === null;
  };
  const pausing = pauses.length > 0 && pausingOf(goal, values);
  const isUnpaused = typeof pausing === 'string' || (pausing && pausing.resumesAt !== null);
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

function lackedBySource(goal: Goal): Lacks {
  const { action, forecast, after } = goal;
  if (!after || action.isRemoved) {
    const isSeen = action.isRemoved ?? action.block;
    return isSeen && lackedIn(goal, action.isRemoved ? null : sourceValues(action));
  }
  const [stated, owed] = [statedFields(goal), owedChanges(action, forecast.now)];
  const known = stated.filter((field) => action.declared[field] !== undefined);
  const unmet = lackedIn(goal, sourceValues(action)).filter((field) => known.includes(field));
  const lacking = stated.filter(
    (field) => unmet.includes(field) || (!known.includes(field) && touches(owed, field)),
  );
  return lacking.length > 0 || known.length === stated.length ? lacking : undefined;
}

/** Such as "Its min_size is 4, where the migration has 6." */
function differences(
  { action: { tool, kind }, before, after }: Goal,
  values: ActionValues | null,
  isStray: boolean,
): string {
  const parts = (after && values ? fieldsIn(after) : [])
    .filter((field) => values && after && field !== 'startTime' && !hasValues(values, after, [field]))
    .filter((field) => !isStray || (values && !hasValues(values, before, [field])))
    .map(
      (field) =>
        `${attributeName(tool, kind, field)} is ${showValue(values?.[field] ?? null)}, where the migration has ${showValue(after?.[field] ?? null)}`,
    );
  return parts.length > 0 ? `Its ${listOf(parts)}.` : '';
}

type Verdict = readonly [status: MigrationStatus, ...reasons: (string | false | undefined)[]];

/** For an action whose values are all as wanted. */
function verdictOnWindows(goal: Goal, values: ActionValues | null): Verdict {
  const pausing = values && goal.pauses.length > 0 && pausingOf(goal, values);
  const waiting = pausing && typeof pausing !== 'string' && pausing.waiting;
  return waiting
    ? [
        'waiting',
        `To skip its runs from ${waiting.from}, the migration must run between ${waiting.runAfter} and ${waiting.runBefore}.`,
      ]
    : ['done'];
}

/** Why the pause of an action is not made, or by when it must be. */
function pauseReason(goal: Goal, values: ActionValues | null): string | undefined {
  const pausing = values && goal.pauses.length > 0 && pausingOf(goal, values);
  if (typeof pausing === 'string') return pausing;
  return pausing && pausing.resumesAt ? `It is due to be paused until ${pausing.resumesAt}.` : undefined;
}

function afterApply(goal: Goal): [Verdict, Lacks[]] {
  const { action, forecast, after } = goal;
  const values = forecast.applied.action(memberName(action)) ?? null;
  const lacking = lackedIn(goal, values);
  if (lacking.length === 0 && !goal.refusal) return [verdictOnWindows(goal, values), []];
  const fate = values
    ? after
      ? 'This apply does not make the change.'
      : 'This apply does not remove it.'
    : 'This apply deletes it.';
  return [
    ['todo', fate, differences(goal, values, false), goal.refusal ?? pauseReason(goal, values)],
    [lacking],
  ];
}

function asItStands(goal: Goal, inProgram: boolean | undefined): [Verdict, Lacks[]] {
  const { action, forecast, row, after, recorded } = goal;
  const { stored, live, isStateless } = action;
  // AWS deletes a group schedule at its end, with no migration's doing.
  const isAsked = live.status === 'found' || (live.status === 'missing' && !hasEnded(row, forecast.now));
  const applied = isAsked ? liveValues(live) : stored;
  const isSeen = isAsked || !isStateless;
  const inAws = isSeen ? lackedIn(goal, applied) : undefined;
  const inState = isStateless
    ? undefined
    : lackedIn(goal, stored).filter((field) => !stored || !after || !isVolatile(action, field));
  const inSource =
    inProgram === undefined
      ? lackedBySource(goal)
      : inProgram
        ? []
        : statedFields(goal).concat(after ? [] : ACTION_FIELDS);
  const all = [inAws, inState, inSource];
  const [awsHas, stateHas, sourceHas] = all.map((lacks) => lacks && lacks.length === 0);
  const values = applied ?? (isStateless ? sourceValues(action) : null);
  const unseen = [
    live.status === 'unknown' &&
      (isStateless ? 'Neither its state nor AWS was read.' : 'AWS was not asked, so its state stands in.'),
    !inSource && 'What its source says is not known.',
  ];

  const missed = applied && whyMissed(goal, applied);
  if (missed) return [['missed', missed, ...unseen], all];
  const isOnlyInAws = after !== null && statedFields(goal).length === 0;
  const isUntouched = !after && !recorded && stored !== null && !sourceHas && live.status !== 'found';
  if (goal.refusal && !(awsHas && recorded)) return [['todo', goal.refusal, ...unseen], all];
  if (awsHas && sourceHas === false && !isUntouched)
    return [
      ['owed', 'The next apply would undo it. Merge the edits, or run the migration with --write-config.'],
      all,
    ];
  if (
    (awsHas && stateHas !== false && !isUntouched) ||
    (!isSeen && isOnlyInAws && lackedIn(goal, values).length === 0)
  ) {
    const [status, ...reasons] = verdictOnWindows(goal, values);
    return [[status === 'done' && !isSeen ? 'unapplied' : status, ...reasons, ...unseen], all];
  }
  if (sourceHas && !isOnlyInAws)
    return [['unapplied', awsHas && 'Only its state lacks the change.', ...unseen], all];
  const stray = differences(goal, values, true);
  return [
    ['todo', stray && `It has been changed since. ${stray}`, pauseReason(goal, values), ...unseen],
    all,
  ];
}

/** `inProgram`: whether a Pulumi program has the change, where that is known. Its stack shows only what was last deployed. */
export function standingOf(goal: Goal, inProgram?: boolean): Standing {
  const { source, address } = goal.action;
  const [[status, ...reasons], lacks] = isInPlan(goal.action)
    ? afterApply(goal)
    : asItStands(goal, inProgram);
  const lacking = ACTION_FIELDS.filter((field) => lacks.some((fields) => fields?.includes(field)));
  return { source, address, status, reason: reasons.filter(Boolean).join(' ') || null, lacking };
}
