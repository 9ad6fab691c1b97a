import { isIgnored } from '../kinds/effective.js';
import { declaredValue, type ActionKind } from '../model/resource.js';
import { liveValues, type Subject } from '../model/subject.js';
import { ACTION_FIELDS, type ActionValues, type Field, type Value } from '../model/values.js';
import { sameValue } from '../schedule/same-value.js';
import { defineRule } from './rule.js';
import { lossOf } from './shared/restore.js';
import { fieldWord, toolWords } from './shared/words.js';

/** Why copying a live value into state waits for `--allow`. */
function doubtOn(action: Subject<ActionKind>, field: keyof ActionValues, live: Value): string {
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

export default defineRule({
  id: 'drifted-action',
  title: 'State and AWS disagree',
  severity: 'warning',
  kinds: ['group-schedule', 'target-action'],
  needs: 'live',
  allowsSecrets: true,
  judge(action) {
    const { stored } = action;
    const live = liveValues(action.live);
    if (!stored || !live) return null;
    const { apply, configuration } = toolWords(action);

    const differing = ACTION_FIELDS.filter(
      (field) => field !== 'startTime' && !sameValue(field, stored[field], live[field]),
    );
    // These providers see every difference on a refresh, a lost value too, and keep their own record of the inputs.
    if (action.isCloudControl)
      return differing.map((field) => ({
        field,
        message: `State and AWS have a different ${fieldWord(field)} for this action.`,
        consequence: 'AWS follows its own value.',
        advice: `Refresh, then ${apply}.`,
      }));

    // With the live expression in state, a repair of the zone would pair the two, unless Pulumi's inputs still differ.
    const inputsKeepIt = action.tool === 'pulumi' && declaredValue(action.declared, 'schedule') !== null;
    const keepsZoneApart = (field: Field): boolean =>
      field === 'schedule' && !inputsKeepIt && lossOf(action, 'timeZone') !== null;
    return differing
      .filter((field) => !sameValue(field, stored[field], null) && !sameValue(field, live[field], null))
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
                summary: `Copy the live ${fieldWord(field)} into state.`,
                changes: [{ field, from: stored[field], to: live[field] }],
                optIn: doubtOn(action, field, live[field]),
              },
            ],
      }));
  },
});
