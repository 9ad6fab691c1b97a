// What the configuration leaves open about its schedules, worded for a scan's coverage.
import { isIgnored } from '../kinds/effective.js';
import { isParentKind, isScaledThrough } from '../kinds/index.js';
import { groupBy } from '../model/collections.js';
import type { BlindSpots } from '../model/coverage.js';
import type { Kind, Resource } from '../model/resource.js';
import type { Notice } from '../model/results.js';
import { count } from '../model/text.js';
import type { Field } from '../model/values.js';
import { attributeName } from '../state/attributes.js';
import { LIMITS, type Limit } from './evaluate/budget.js';
import { remedyForMisdeclared } from './evaluate/misdeclaration.js';
import { isFromClock, type Unknown } from './evaluate/value.js';

export type UnknownEntry = BlindSpots['unknown'][number];

/** Coverage speaks of schedules, and not of the groups, targets, services and node groups that they are judged beside. */
export function isSchedule(kind: Kind): boolean {
  return !(isParentKind(kind) || isScaledThrough(kind));
}

function remedyFor(cause: string): string | undefined {
  if (cause.startsWith('var.')) return 'Set it with --var-file or --var.';
  if (cause === 'terraform.workspace') return 'Name the workspace with --workspace.';
  if (cause.startsWith('a valid ')) return 'Correct how the value is written.';
  if (cause.startsWith('the sensitive ')) return undefined;
  return 'Pass a plan with --tf-plan.';
}

export function unknownEntry(
  address: string,
  field: Field | null,
  argument: string,
  { cause }: Unknown,
): UnknownEntry {
  return {
    address,
    field,
    reason: `${argument} needs ${cause}`,
    remedy: remedyForMisdeclared(cause) ?? remedyFor(cause),
  };
}

/** Skips a start that comes from `timestamp()`, which is meant to change, and an ignored field, which keeps its stored value. */
export function unknownFields(
  resource: Resource,
  causes: ReadonlyMap<Field, Unknown> | undefined,
  hasPlan: boolean,
): UnknownEntry[] {
  const { address, kind, declared } = resource;
  if (!causes || !isSchedule(kind)) return [];
  // Several fields may come from one argument.
  const byArgument = groupBy(causes, ([field]) => attributeName('terraform', kind, field));
  return Array.from(byArgument.values(), ([first]) => first)
    .filter(([field, unknown]) => !(field in declared || isIgnored(resource, field) || isFromClock(unknown)))
    .map(([field, unknown]) => unknownEntry(address, field, attributeName('terraform', kind, field), unknown))
    .map(({ remedy, ...entry }) => (hasPlan ? entry : { ...entry, remedy }));
}

const EXCESS: Record<Limit, string> = {
  size: `has a value of over ${count(LIMITS.size, 'item')} and characters`,
  steps: `takes over ${count(LIMITS.steps, 'step')} to evaluate`,
  depth: `has expressions that nest or refer to one another over ${count(LIMITS.depth, 'level')} deep`,
};

export function limitNotice(limit: Limit): Notice {
  return {
    message: `The configuration ${EXCESS[limit]}, so what rests on that was not checked. Look for a value that multiplies, or pass a plan with --tf-plan.`,
  };
}
