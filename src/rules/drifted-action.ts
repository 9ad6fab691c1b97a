import { isIgnored } from '../kinds/effective.js';
import { ACTION_KINDS, actionSpec, standsAlone } from '../kinds/index.js';
import { parseResized } from '../kinds/resized.js';
import { declaredValue, type ActionKind } from '../model/resource.js';
import { liveValues, type Subject } from '../model/subject.js';
import { listOf } from '../model/text.js';
import {
  ACTION_FIELDS,
  SIZE_FIELDS,
  TIMING_FIELDS,
  type ActionField,
  type ActionValues,
  type Field,
  type FieldChange,
  type Instant,
  type Value,
} from '../model/values.js';
import { sourceValue } from '../schedule/owed.js';
import { sameValue } from '../schedule/same-value.js';
import { sendable } from '../schedule/start.js';
import lostTimezone from './lost-timezone.js';
import { defineRule, type Verdict } from './rule.js';
import { lossOf } from './shared/restore.js';
import { fieldWord, toolWords } from './shared/words.js';

/** Why copying a live value into state waits for `--allow`. */
function doubtOn(action: Subject<ActionKind>, field: ActionField, live: Value): string {
  // A Pulumi stack's inputs are those of its last successful update, so the program may have moved on.
  if (action.initErrors?.length)
    return 'The live value is the last one that was deployed. The stored one is an edit that the next update retries, if the program still has it.';
  const { apply, configuration } = toolWords(action);
  const declared = action.declared[field];
  if (declared === undefined || declared === 'omitted' || isIgnored(action, field))
    return 'Nothing shows which of the two values is the right one.';
  return sameValue(field, declared.value, live)
    ? `The ${configuration} declares the live value, so this state may be out of date.`
    : `The ${configuration} declares another value than AWS has, and the next ${apply} then sends it.`;
}

/** The fields in which a schedule or a rule has drifted. A schedule's role, its retries and the rest of its input are not compared. */
function standaloneDrift(
  action: Subject<ActionKind>,
  stored: ActionValues,
  live: ActionValues,
  now: Instant,
): Field[] {
  const [was, is] = [sendable(action.kind, stored, now), sendable(action.kind, live, now)];
  const differs = (field: keyof ActionValues): boolean =>
    !action.ignored?.includes(field) && !sameValue(field, was[field] ?? null, is[field] ?? null);
  // The state lacks a target that is a Pulumi secret.
  const ofTarget =
    was.invokes && differs('invokes')
      ? (['invokes'] as const)
      : parseResized(was.resizes).name === null
        ? []
        : (['resizes', ...SIZE_FIELDS] as const);
  return [...TIMING_FIELDS, ...ofTarget, 'deletesItself' as const].filter(differs);
}

/** Reports an action that is disabled in state and enabled in AWS. The disabled-schedule rule reports the reverse. */
function switchedOn(action: Subject<ActionKind>, stored: ActionValues, live: ActionValues): Verdict[] {
  if (!stored.disabled || live.disabled || action.ignored?.includes('disabled')) return [];
  const advice = `Refresh, then ${toolWords(action).apply}.`;
  return [
    {
      field: null,
      message: 'State has this action disabled, and AWS has it enabled.',
      consequence: 'It runs.',
      advice,
    },
  ];
}

export default defineRule({
  id: 'drifted-action',
  title: 'State and AWS disagree',
  severity: 'warning',
  kinds: ACTION_KINDS,
  needs: 'live',
  allowsSecrets: true,
  judge(action, context) {
    const { stored } = action;
    const live = liveValues(action.live);
    if (!stored || !live) return null;
    const { apply, configuration } = toolWords(action);

    const differing = ACTION_FIELDS.filter(
      (field) => field !== 'startTime' && !sameValue(field, stored[field], live[field]),
    );
    // These providers see every difference on a refresh, a lost value too, and keep their own record of the inputs.
    if (action.isCloudControl || standsAlone(action.kind))
      return [
        ...(standsAlone(action.kind) ? standaloneDrift(action, stored, live, context.now) : differing).map(
          (field) => ({
            field,
            message: `State and AWS have a different ${fieldWord(field)} for this action.`,
            consequence: 'AWS follows its own value.',
            advice: `Refresh, then ${apply}.`,
          }),
        ),
        ...switchedOn(action, stored, live),
      ];

    const isZoneUnsent = differing.includes('timeZone') && sameValue('timeZone', live.timeZone, null);
    const isPaired =
      isZoneUnsent && differing.includes('schedule') && stored.schedule !== null && live.schedule !== null;
    // A zone that only state has is drift, unless the lost-timezone rule restores it in AWS.
    const isStray =
      isZoneUnsent &&
      !isPaired &&
      (sameValue('timeZone', sourceValue(action, 'timeZone') ?? stored.timeZone, null) ||
        !lostTimezone.judge(action, context));
    const copy = (field: ActionField): FieldChange => ({
      field,
      from: stored[field],
      to: live[field] ?? actionSpec(action.kind).utc,
    });
    // The zone is copied with the expression. If state kept its own zone, the next scan would report that zone as lost in AWS.
    const copiedFor = (field: ActionField): ActionField[] =>
      field === 'schedule' && isPaired ? [field, 'timeZone'] : [field];
    // After the copy, the declared zone could look lost too, and a repair would then pair it with the wrong expression.
    const afterCopy = { ...action, stored: { ...stored, schedule: live.schedule, timeZone: null } };
    const inputsKeepIt = action.tool === 'pulumi' && declaredValue(action.declared, 'schedule') !== null;
    const keepsZoneApart = (field: Field): boolean =>
      field === 'schedule' && !inputsKeepIt && lossOf(afterCopy, 'timeZone') !== null;
    const hasBoth = (field: ActionField): boolean =>
      !sameValue(field, stored[field], null) && !sameValue(field, live[field], null);
    return differing
      .filter((field) => hasBoth(field) || (field === 'timeZone' && isStray))
      .map((field) => ({
        field,
        message: action.initErrors?.length
          ? `The last update failed, and left a ${fieldWord(field)} in state that AWS never took.`
          : `State and AWS have a different ${fieldWord(field)} for this action.`,
        consequence: action.initErrors?.length
          ? 'AWS follows its own value until an update succeeds.'
          : `AWS follows its own value. An ${apply} without a refresh sees nothing to change, so the ${configuration}'s value never reaches AWS.`,
        ...(keepsZoneApart(field) && { advice: `Refresh, then ${apply}.` }),
        repairs: keepsZoneApart(field)
          ? []
          : [
              {
                target: 'state',
                summary: `Copy the live ${listOf(copiedFor(field).map(fieldWord))} into state.`,
                changes: copiedFor(field).map(copy),
                optIn: doubtOn(action, field, live[field]),
              },
            ],
      }));
  },
});
