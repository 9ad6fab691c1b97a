import { liveSpec } from '../../kinds/index.js';
import { fieldsIn, pick, type ActionValues } from '../../model/values.js';
import { Unmet, type OperationSpec } from './operation.js';

export const set: OperationSpec<Partial<ActionValues>> = {
  takesEnded: true,
  fields: fieldsIn,
  // A zone's old value shows only in the expression that was shifted from it.
  overwrites: (values) => [
    ...fieldsIn(values),
    ...(values.schedule === undefined ? [] : ['timeZone' as const]),
  ],
  apply(draft, given, kind) {
    if ((given.desiredCapacity ?? null) !== null && !liveSpec(kind).editable.includes('desiredCapacity'))
      throw new Unmet('It has no desired capacity. Select only the kind of action that has one.');
    const values = {
      ...draft.values,
      ...pick(given, fieldsIn(given)),
    };
    return {
      ...draft,
      values,
      ...(given.startTime !== undefined && { namesStart: true, pauses: [] }),
    };
  },
};
