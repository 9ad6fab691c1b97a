import { fieldsIn, type ActionValues, type Field, type Value } from '../model/values.js';
import { sameZone } from './zone.js';

/** Whether two values of a field mean the same to AWS. */
export function sameValue(field: Field, left: Value, right: Value): boolean {
  if (left === right) return true;
  const [a, b] = [left, right].map((value) => (value === null ? null : String(value)));
  if (field === 'timeZone') return sameZone(a ?? null, b ?? null);
  const tidy = (text?: string | null): string | undefined => text?.trim().replace(/\s+/g, ' ').toUpperCase();
  return field === 'schedule' && tidy(a) === tidy(b);
}

export function hasValues(
  values: Partial<ActionValues>,
  wanted: Partial<ActionValues>,
  fields = fieldsIn(wanted),
): boolean {
  return fields.every((field) => sameValue(field, values[field] ?? null, wanted[field] ?? null));
}
