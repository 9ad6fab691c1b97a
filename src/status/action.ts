// The status of one action under one migration, with its reason.
import { sourceValues } from '../change/by-apply.js';
import { memberName } from '../forecast/forecast.js';
import type { ActionStatus, MigrationStatus } from '../model/status.js';
import { listOf } from '../model/text.js';
import { ACTION_FIELDS, fieldsIn, type ActionField, type ActionValues } from '../model/values.js';
import { hasValues } from '../schedule/same-value.js';
import { attributeName } from '../state/attributes.js';
import { showValue } from '../steps/changed.js';
import { copiesOf, lackedIn, statedFields, type Copies } from './copies.js';
import { beforeApply, isInPlan, type Goal } from './goal.js';
import { outlastingPause, pausingOf, uncheckedPause, whyMissed } from './pauses.js';

export interface ActionProgress extends ActionStatus {
  /** The fields of the goal that the source, the state or AWS still lacks. */
  readonly lacking: readonly ActionField[];
}

type StatusVerdict = readonly [status: MigrationStatus, ...reasons: (string | false | undefined)[]];

/** Such as "Its min_size is 4, where the migration has 6." Fields that still have the values in `expected` are left out. */
function differences(
  { action: { tool, kind }, after }: Goal,
  values: ActionValues | null,
  expected = after,
): string {
  if (!after || !values || !expected) return '';
  // The forecast of an apply does not tell UTC from no zone.
  const shown = { ...values, timeZone: values.timeZone ?? 'UTC' };
  const parts = fieldsIn(after)
    .filter(
      (field) => field !== 'startTime' && ![after, expected].some((side) => hasValues(values, side, [field])),
    )
    .map(
      (field) =>
        `${attributeName(tool, kind, field)} is ${showValue(shown[field])}, where the migration has ${showValue(after[field] ?? null)}`,
    );
  return parts.length > 0 ? `Its ${listOf(parts)}.` : '';
}

/** For an action whose values are all as wanted. */
function doneOrWaiting(goal: Goal, values: ActionValues | null): StatusVerdict {
  const { waiting } = pausingOf(goal, values);
  if (!waiting)
    return values ? ['done', outlastingPause(goal, values), uncheckedPause(goal, values)] : ['done'];
  const { from, runAfter, runBefore } = waiting;
  return [
    'waiting',
    `To skip its runs from ${from}, the migration must run between ${runAfter} and ${runBefore}.`,
  ];
}

function whyUnpaused(goal: Goal, values: ActionValues | null): string | undefined {
  const { refusal, resumesAt } = pausingOf(goal, values);
  return resumesAt ? `It is due to be paused until ${resumesAt}.` : refusal;
}

/** A window that was missed must not hide the next one. */
function missedIn(goal: Goal, values: ActionValues | null): StatusVerdict | undefined {
  const missed = values && whyMissed(goal, values);
  const [status, ...reasons] = doneOrWaiting(goal, values);
  return missed ? ['missed', missed, ...(status === 'waiting' ? reasons : [])] : undefined;
}

function afterApply(goal: Goal, values: ActionValues | null): StatusVerdict {
  if (lackedIn(goal, values).length === 0 && !goal.refusal) return doneOrWaiting(goal, values);
  const fate = values ? `does not ${goal.after ? 'make the change' : 'remove it'}` : 'deletes it';
  return [
    'todo',
    `This apply ${fate}.`,
    differences(goal, values),
    goal.refusal ?? whyUnpaused(goal, values),
  ];
}

/** A source value that is neither the migration's old value nor its new value was changed by someone else. */
function sourceDifferences(goal: Goal): string {
  const stray = differences(goal, sourceValues(goal.action), goal.before);
  return stray && `Its source has been changed since. ${stray}`;
}

function untouched(goal: Goal, values: ActionValues | null): StatusVerdict {
  const stray = differences(goal, values, goal.before);
  return ['todo', stray && `It has been changed since. ${stray}`, whyUnpaused(goal, values)];
}

/** Whether the source can show the change at all. A pause may exist only in AWS. */
function showsInSource(goal: Goal): boolean {
  const isShown = (field: ActionField): boolean =>
    field !== 'startTime' || goal.pauses.length === 0 || sourceValues(goal.action).startTime !== null;
  return goal.after === null || statedFields(goal).some(isShown);
}

/** Where neither the state nor AWS was read. */
function bySourceAlone(goal: Goal, { lacks }: Copies): StatusVerdict {
  const values = sourceValues(goal.action);
  if (goal.refusal) return ['todo', goal.refusal];
  if (showsInSource(goal)) return lacks.source?.length === 0 ? ['unapplied'] : untouched(goal, values);
  if (lackedIn(goal, values).length > 0) return untouched(goal, values);
  const verdict = doneOrWaiting(goal, values);
  return verdict[0] === 'waiting' ? verdict : ['unapplied'];
}

function byAllCopies(goal: Goal, { applied, lacks }: Copies): StatusVerdict {
  const { action, after, recorded, refusal } = goal;
  const missed = missedIn(goal, applied);
  if (missed) return missed;
  const isInSource = lacks.source?.length === 0 && showsInSource(goal);
  // An action that AWS has lost by itself is no sign that its removal has begun.
  const isOnlyLost = !after && !recorded && !isInSource && action.stored !== null;
  const isInAws = lacks.aws?.length === 0 && !isOnlyLost;
  if (refusal && !(isInAws && recorded)) return ['todo', refusal];
  if (isInAws && lacks.source?.length)
    return [
      'owed',
      sourceDifferences(goal),
      `The next apply, or a replacement of the action, would undo it. To keep it, merge the edits${goal.after ? ', or run the migration with --write-config' : ''}.`,
    ];
  if (isInAws && !lacks.state?.length) return doneOrWaiting(goal, applied);
  return isInSource ? ['unapplied', isInAws && 'Only its state lacks the change.'] : untouched(goal, applied);
}

function progressFrom(
  { action: { source, address } }: Goal,
  [status, ...reasons]: StatusVerdict,
  lacking: ActionProgress['lacking'],
): ActionProgress {
  return { source, address, status, reason: reasons.filter(Boolean).join(' ') || null, lacking };
}

/** `inProgram`: whether a Pulumi program has the change, where that is known. */
export function progressOfAction(goal: Goal, inProgram?: boolean): ActionProgress {
  const { action, forecast } = goal;
  if (isInPlan(action)) {
    const values = forecast.applied.action(memberName(action)) ?? null;
    const verdict = missedIn(goal, beforeApply(action, forecast)) ?? afterApply(goal, values);
    return progressFrom(goal, verdict, lackedIn(goal, values));
  }
  const copies = copiesOf(goal, inProgram);
  const { lacks } = copies;
  const unasked = action.isStateless
    ? 'Neither its state nor AWS was read.'
    : 'AWS was not asked, so its state stands in.';
  const remarks: (string | false)[] = [
    !copies.applied && action.stored !== null && goal.after !== null && 'It is gone from AWS.',
    action.live.status === 'unknown' && unasked,
    !lacks.source && 'What its source says is not known.',
  ];
  return progressFrom(
    goal,
    [...(lacks.aws ? byAllCopies : bySourceAlone)(goal, copies), ...remarks],
    ACTION_FIELDS.filter((field) => Object.values(lacks).some((fields) => fields?.includes(field))),
  );
}
