import type { ActionKind } from '../model/resource.js';
import type { Subject } from '../model/subject.js';
import type { Value } from '../model/values.js';
import { intended } from '../schedule/intended.js';
import { sameValue } from '../schedule/same-value.js';
import { defineRule, type Verdict } from './rule.js';
import { isGone } from './shared/lifetime.js';
import type { LosableField } from './shared/restore.js';
import { fieldWord } from './shared/words.js';

function judgeField(action: Subject<ActionKind>, field: LosableField, stored: Value): Verdict | null {
  const word = fieldWord(field);
  if (action.live.status !== 'found') {
    const intent = intended(action, field);
    if (!intent) return null;
    return {
      field,
      message: `State has no ${word} for this action, though it should be ${intent.value}.`,
      consequence: `AWS may have lost the ${word} too.`,
      advice:
        'Scan again with live values. A guess written into state would hide the loss from the next plan.',
    };
  }

  const live = action.live.values[field];
  if (sameValue(field, live, null)) return null;
  return {
    field,
    message: `State has no ${word} for this action, though AWS has ${String(live)}.`,
    consequence: `A change that is applied without a refresh can erase the ${word} in AWS, and state holds no copy of it.`,
    repairs: [
      {
        target: 'state',
        summary: `Copy the live ${word} into state.`,
        changes: [{ field, from: stored, to: live }],
      },
    ],
  };
}

export default defineRule({
  id: 'nulled-in-state',
  title: 'State lacks a value that AWS has',
  severity: 'warning',
  kinds: ['group-schedule', 'target-action'],
  blamesProvider: true,
  allowsSecrets: true,
  judge(action, { now }) {
    const { stored, kind } = action;
    if (!stored || isGone(action, now)) return null;
    const fields: LosableField[] =
      kind === 'target-action' ? ['startTime', 'endTime', 'timeZone'] : ['endTime', 'timeZone'];
    return fields
      .filter((field) => sameValue(field, stored[field], null))
      .flatMap((field) => judgeField(action, field, stored[field]) ?? []);
  },
});
