import type { Field, FieldValues } from '../model/values.js';
import { sameValue } from '../schedule/same-value.js';

/** A field that `expected` leaves out may hold anything. */
export function firstDifference(expected: FieldValues, actual: FieldValues): Field | undefined {
  return (Object.keys(expected) as Field[]).find((field) => {
    const value = expected[field];
    return value !== undefined && !sameValue(field, value, actual[field] ?? null);
  });
}
