import type { Declared } from '../../model/resource.js';
import type { ActionValues, Field } from '../../model/values.js';

interface Configured<V> {
  readonly stored: V | null;
  readonly declared: Declared<V>;
  readonly ignored?: readonly Field[];
}

/**
 * The value that the next apply sends: declared, else stored. `undefined` where it cannot be known.
 * `whenOmitted` is what the provider makes of an omitted argument.
 */
export function effective<V, F extends keyof V & Field>(
  { stored, declared, ignored }: Configured<V>,
  field: F,
  whenOmitted: V[F],
): V[F] | undefined {
  const declaration = stored && ignored?.includes(field) ? undefined : declared[field];
  if (declaration === undefined) return stored?.[field];
  return declaration === 'omitted' ? whenOmitted : declaration.value;
}

/** An action's timing as the next apply sends it, with whatever is unknown left unset. */
export function effectiveTiming(
  action: Configured<ActionValues>,
): Pick<ActionValues, 'schedule' | 'timeZone' | 'startTime' | 'endTime'> {
  return {
    schedule: effective(action, 'schedule', action.stored?.schedule ?? null) ?? null,
    timeZone: effective(action, 'timeZone', null) ?? null,
    startTime: effective(action, 'startTime', null) ?? null,
    endTime: effective(action, 'endTime', null) ?? null,
  };
}
