// What the next apply sends to AWS, which may differ from what the last one did.
import type { ActionKind, Declared, Resource } from './resource.js';
import type { ActionValues, Field, SizeField, Sizes } from './values.js';

export type Timing = Pick<ActionValues, 'schedule' | 'timeZone' | 'startTime' | 'endTime'>;

interface Configured<V> {
  readonly stored: V | null;
  readonly declared: Declared<V>;
  readonly ignored?: readonly Field[];
  readonly fromClock?: readonly Field[];
}

/** `ignore_changes` does nothing for a resource that is yet to be created. */
export function isIgnored(
  { stored, ignored }: Pick<Configured<object>, 'stored' | 'ignored'>,
  field: Field,
): boolean {
  return stored !== null && ignored?.includes(field) === true;
}

/**
 * The value that the next apply sends: declared, else stored. `undefined` where it cannot be known.
 * `whenOmitted` is what the provider makes of an omitted argument.
 */
export function effective<V extends object, F extends keyof V & Field>(
  resource: Configured<V>,
  field: F,
  whenOmitted: V[F],
): V[F] | undefined {
  const { stored, declared, fromClock } = resource;
  if (isIgnored(resource, field)) return stored?.[field];
  const declaration = declared[field];
  if (declaration === undefined) return fromClock?.includes(field) ? undefined : stored?.[field];
  return declaration === 'omitted' ? whenOmitted : declaration.value;
}

function timingOf(action: Configured<ActionValues>, whenOmitted: Timing | null): Timing {
  const value = (field: keyof Timing): string | null =>
    effective(action, field, whenOmitted?.[field] ?? null) ?? null;
  return {
    schedule: value('schedule'),
    timeZone: value('timeZone'),
    startTime: value('startTime'),
    endTime: value('endTime'),
  };
}

/** An action's timing as the next apply sends it, with whatever is unknown left unset. */
export function effectiveTiming(action: Resource<ActionKind>): Timing {
  // A group schedule's arguments are computed: one that is deleted stays in state, and is sent again.
  return timingOf(action, action.kind === 'group-schedule' ? action.stored : null);
}

/** The timing that creating an action afresh sends: the configuration's, whatever ignore_changes says. */
export function creationTiming({ stored, declared, fromClock }: Resource<ActionKind>): Timing {
  return timingOf({ stored, declared, fromClock }, null);
}

/** The sizes that the next apply sends. One that is left alone or unknown is `null`. */
export function effectiveSizes(action: Resource<ActionKind>): Sizes {
  const size = (field: SizeField): number | null => {
    // A group schedule's sizes are computed: the provider sends 0 at first, and what it has stored after that.
    const whenOmitted = action.kind === 'target-action' ? null : action.stored ? action.stored[field] : 0;
    return effective(action, field, whenOmitted) ?? null;
  };
  return { minSize: size('minSize'), maxSize: size('maxSize'), desiredCapacity: size('desiredCapacity') };
}
