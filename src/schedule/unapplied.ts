import { isIgnored } from '../kinds/effective.js';
import { isVolatile } from '../kinds/index.js';
import type { Declared, Resource } from '../model/resource.js';
import { liveValues, type Subject } from '../model/subject.js';
import type { Field, FieldValues } from '../model/values.js';
import { sameValue } from './same-value.js';

/** A refresh empties these in state once AWS has lost them, so there an empty one proves no edit. */
const LOSABLE: readonly Field[] = ['timeZone', 'startTime', 'endTime'];

/**
 * Whether the configuration has been edited since the last apply, in some field other than `except`. A value that
 * stands only there is then taken as part of that edit: written early, it would meet values that it was not meant for.
 */
export function hasUnappliedEdit(resource: Resource | Subject, except: Field): boolean {
  const stored: FieldValues = resource.stored ?? {};
  const declared: Declared<FieldValues> = resource.declared;
  const live = 'live' in resource ? liveValues<FieldValues>(resource.live) : null;
  return (Object.keys(stored) as Field[]).some((field) => {
    const [declaration, applied = null] = [declared[field], stored[field]];
    if (field === except || declaration === undefined || declaration === 'omitted') return false;
    if (isIgnored(resource, field) || isVolatile(resource, field)) return false;
    if (LOSABLE.includes(field) && sameValue(field, applied, null)) return false;
    // Where AWS has the declared value, it is the state that is behind.
    const copies = live ? [applied, live[field] ?? null] : [applied];
    return !copies.some((copy) => sameValue(field, copy, declaration.value ?? null));
  });
}
