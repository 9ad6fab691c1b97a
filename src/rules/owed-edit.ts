import { memberName } from '../forecast/forecast.js';
import { isAction } from '../kinds/index.js';
import { unique } from '../model/collections.js';
import { declaredValue } from '../model/resource.js';
import type { Action } from '../model/subject.js';
import { listOf } from '../model/text.js';
import type { ActionValues, FieldChange } from '../model/values.js';
import { owedChanges } from '../schedule/owed.js';
import { refusalOf } from '../sources/terraform/choices.js';
import type { Fleet } from './fleet.js';
import { defineRule } from './rule.js';
import { byHand, lacksInput } from './shared/edit.js';
import { fieldWord, toolWords } from './shared/words.js';

/** An action's values in state. In a plan, `stored` holds what will be sent, so they come from the plan's prior state. */
function storedValues(action: Action, fleet: Fleet): ActionValues | null {
  if (!action.planned) return action.stored;
  const outgoing = fleet.forecastOf(action).family.prior.filter(isAction);
  return (
    outgoing.find((one) => one.source === action.source && memberName(one) === memberName(action))?.stored ??
    null
  );
}

export default defineRule({
  id: 'owed-edit',
  title: 'The source lacks the edit of a migration',
  severity: 'warning',
  kinds: ['group-schedule', 'target-action', 'scheduler-schedule'],
  preApply: true,
  judge(action, { now, fleet }) {
    if (!action.written) return null;
    const owed = owedChanges(action, now, storedValues(action, fleet));
    const [first] = owed;
    if (!first) return null;
    const { apply, configuration } = toolWords(action);
    const words = listOf(owed.map(({ field }) => fieldWord(field)));
    const runs = listOf(unique(owed.map(({ run }) => run)));
    const changes = owed.map(({ field, to }) => ({
      field,
      from: declaredValue<Record<string, FieldChange['from']>, string>(action.declared, field),
      to,
    }));
    const isEditable =
      action.tool === 'pulumi' ? action.project?.isEditable : refusalOf(action, changes) === undefined;
    const files = unique(owed.flatMap(({ lackedBy }) => lackedBy ?? []));
    // A stack holds the inputs of its last update, and cannot show an edit that has been made since.
    const isStack = action.tool === 'pulumi' && !action.planned && files.length === 0;
    const source = lacksInput(action, changes)
      ? `source of ${action.download ?? 'the module'}, which has no input for it`
      : configuration;
    const edit = `In ${listOf(files) || `the ${source}`}, ${byHand(action, changes)}`;
    return {
      field: first.field,
      stored: first.to,
      message: `The run ${runs} changed the ${words} in AWS, and the ${configuration} ${isStack ? 'that was last deployed ' : ''}still has the old ${owed.length > 1 ? 'values' : 'value'}.`,
      consequence: `${action.planned ? 'This' : 'The next'} ${apply} undoes the migration, or a replacement of the action does.`,
      ...(isEditable && { repairs: [{ target: 'configuration', summary: `${edit}.`, changes }] }),
      ...((!isEditable || isStack) && {
        advice: `${edit}${isStack ? ', then update the stack' : ''}. Or roll the run back.`,
      }),
    };
  },
});
