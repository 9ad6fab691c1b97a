import { isIgnored } from '../kinds/effective.js';
import { startIsNextRun } from '../kinds/index.js';
import { declaredValue, type ActionKind, type Resource } from '../model/resource.js';
import type { ActionValues } from '../model/values.js';
import { sameValue } from './same-value.js';
import { hasUnappliedEdit } from './unapplied.js';
import { sameZone } from './zone.js';

export type Intended<T> = { readonly value: T } & (
  | { readonly origin: 'state' | 'inputs' | 'configuration' }
  | { readonly origin: 'earlier-state'; readonly source: string }
);

/**
 * What was last applied to a field, and where that knowledge comes from; `null` if nothing was.
 * UTC counts as no zone, since a refresh stores it in place of a zone that AWS has lost.
 */
export function intended<F extends keyof ActionValues>(
  action: Resource<ActionKind>,
  field: F,
): Intended<NonNullable<ActionValues[F]>> | null {
  const isSet = (value: ActionValues[F] | null | undefined): value is NonNullable<ActionValues[F]> =>
    value != null && !(field === 'timeZone' && sameZone(String(value), null));

  if (action.declared[field] === 'omitted') return null;
  const stored = action.stored?.[field];
  if (isSet(stored)) return { value: stored, origin: 'state' };

  if (action.declared[field] !== undefined) {
    const declared = declaredValue(action.declared, field);
    // Terraform applies an ignored argument once, at creation, and never again.
    if (!isSet(declared) || isIgnored(action, field)) return null;
    if (action.tool === 'pulumi') return { value: declared, origin: 'inputs' };
    // An expression that cannot be read may have been rewritten for the zone.
    const hidesEdit = field === 'timeZone' && action.block && action.declared.schedule === undefined;
    if (action.stored && (hidesEdit || hasUnappliedEdit(action, field))) return null;
    return { value: declared, origin: 'configuration' };
  }

  const canBeLost =
    field === 'endTime' || field === 'timeZone' || (field === 'startTime' && !startIsNextRun(action.kind));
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
