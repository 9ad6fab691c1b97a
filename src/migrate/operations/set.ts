import { fieldsIn, pick, type ActionValues } from '../../model/values.js';
import { type OperationSpec } from './operation.js';

export const set: OperationSpec<Partial<ActionValues>> = {
  takesEnded: true,
  fields: fieldsIn,
  // A zone's old value shows only in the expression that was shifted from it.
  overwrites: (values) => [
    ...fieldsIn(values),
    ...(values.schedule === undefined ? [] : ['timeZone' as const]),
  ],
  apply(draft, given) {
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
