// What the next apply sends to AWS, which may differ from what the last one did.
import { declaredValue, type ActionKind, type Declared, type Resource } from '../model/resource.js';
import {
  TIMING_FIELDS,
  type ActionValues,
  type Field,
  type Instant,
  type SizeField,
  type Sizes,
  type Timing,
} from '../model/values.js';
import { actionSpec, isActionKind } from './index.js';

type ActionResource = Resource<ActionKind>;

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
export function effectiveTiming(action: ActionResource): Timing {
  return timingOf(action, actionSpec(action.kind).keepsOmitted ? action.stored : null);
}

/** The timing that creating an action afresh sends: the configuration's, whatever ignore_changes says. */
export function creationTiming({ stored, declared, fromClock }: ActionResource): Timing {
  return timingOf({ stored, declared, fromClock }, null);
}

/** What the provider sends for a size that was never declared. */
export function omittedSize({ kind, isCloudControl }: ActionResource): 0 | null {
  return isCloudControl ? null : actionSpec(kind).omittedSize;
}

/** The sizes that the next apply sends. A size that is left alone or unknown is `null`. */
export function effectiveSizes(action: ActionResource): Sizes {
  const kept = actionSpec(action.kind).keepsOmitted ? action.stored : null;
  const size = (field: SizeField): number | null =>
    effective(action, field, kept ? kept[field] : omittedSize(action)) ?? null;
  return { minSize: size('minSize'), maxSize: size('maxSize'), desiredCapacity: size('desiredCapacity') };
}

/** Whether the next apply leaves an action switched off. */
export function isDisabledByApply(action: ActionResource): boolean {
  const asFound = (actionSpec(action.kind).staysDisabled && action.stored?.disabled) ?? false;
  return effective(action, 'disabled', asFound) === true;
}

/** The start that the configuration sends on every apply, if it is known to send one. */
export function declaredStart(action: ActionResource): Instant | null {
  return isIgnored(action, 'startTime') ? null : declaredValue(action.declared, 'startTime');
}

/** Whether an update sends the start time from state, because the configuration gives none or ignores it. */
export function sendsStoredStart(action: ActionResource): boolean {
  if (isIgnored(action, 'startTime')) return true;
  return declaredStart(action) === null && !action.fromClock?.includes('startTime');
}

/** The warning for an action whose provider is known to send only the fields that an edit changes. */
export function windowErasure({ kind, tool, providerVersion }: Resource): string | null {
  const fixedIn = isActionKind(kind) && actionSpec(kind).keepsWindowFrom?.[tool];
  if (!fixedIn || !providerVersion || providerVersion.localeCompare(fixedIn, 'en', { numeric: true }) >= 0)
    return null;
  const provider = tool === 'pulumi' ? 'pulumi-aws' : 'AWS provider';
  return `${provider} ${providerVersion} erases the window on every edit. Upgrade to ${fixedIn} or later.`;
}

/** Whether a Pulumi secret hides when an action runs. */
export function hasSecretTiming({ secret }: Pick<Resource, 'secret'>): boolean {
  return secret?.some((field) => TIMING_FIELDS.some((timing) => timing === field)) === true;
}
