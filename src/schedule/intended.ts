import { isIgnored } from '../kinds/effective.js';
import { erasedByPut, isVolatile, standsAlone } from '../kinds/index.js';
import { declaredValue, type ActionKind, type Declared, type Resource } from '../model/resource.js';
import { liveValues, type Subject } from '../model/subject.js';
import type { ActionField, ActionValues, Field, FieldValues } from '../model/values.js';
import { sameValue } from './same-value.js';
import { sameZone } from './zone.js';

export type Intended<T> = { readonly value: T } & (
  | { readonly origin: 'state' | 'inputs' | 'configuration' }
  | { readonly origin: 'earlier-state'; readonly source: string }
);

/**
 * What was last applied to a field, and where that knowledge comes from; `null` if nothing was.
 * UTC counts as no zone, since a refresh stores it in place of a zone that AWS has lost.
 */
export function intended<F extends ActionField>(
  action: Resource<ActionKind>,
  field: F,
): Intended<NonNullable<ActionValues[F]>> | null {
  const isSet = (value: ActionValues[F] | null | undefined): value is NonNullable<ActionValues[F]> =>
    value != null && !(field === 'timeZone' && sameZone(String(value), null));

  if (action.declared[field] === 'omitted') return null;
  const stored = action.stored?.[field];
  if (isSet(stored)) return { value: stored, origin: 'state' };
  // A refresh of an EventBridge schedule or rule stores exactly what AWS has, so no lost value hides in its state.
  if (action.stored && standsAlone(action.kind)) return null;

  if (action.declared[field] !== undefined) {
    const declared = declaredValue(action.declared, field);
    // Terraform applies an ignored argument once, at creation, and never again.
    if (!isSet(declared) || isIgnored(action, field)) return null;
    if (action.tool === 'pulumi') return { value: declared, origin: 'inputs' };
    // A declared expression that is unknown may have been rewritten for the new zone, so the zone may be an unapplied edit.
    const hidesEdit = field === 'timeZone' && action.block && action.declared.schedule === undefined;
    if (action.stored && (hidesEdit || hasUnappliedEdit(action, field))) return null;
    return { value: declared, origin: 'configuration' };
  }

  const canBeLost =
    field === 'endTime' || field === 'timeZone' || erasedByPut(action.kind).some((time) => time === field);
  if (!canBeLost) return null;
  for (const { source, values } of action.earlier ?? []) {
    const value = values[field];
    if (!isSet(value)) continue;
    // A zone that left together with its expression was replaced, and not lost.
    const isReplaced =
      field === 'timeZone' && !sameValue('schedule', values.schedule, action.stored?.schedule ?? null);
    return isReplaced ? null : { value, origin: 'earlier-state', source };
  }
  return null;
}

/** The zone that an action has once a lost one is back. */
export function restoredZone(action: Resource<ActionKind>, liveZone: string | null): string | null {
  return sameZone(liveZone, null) ? (intended(action, 'timeZone')?.value ?? liveZone) : liveZone;
}

/** A refresh empties these fields in state once AWS has lost them, so an empty one is no sign of an unapplied edit. */
const LOSABLE: readonly Field[] = ['timeZone', 'startTime', 'endTime'];

/**
 * Whether the configuration has been edited since the last apply, in some field other than `except`. A value that only the
 * configuration has is then taken as part of that edit, and must not be written to AWS without the rest.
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
