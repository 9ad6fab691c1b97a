import type { Kind, Values } from './resource.js';

/**
 * A moment in UTC, to the whole second, always spelled `YYYY-MM-DDThh:mm:ssZ`.
 * With one spelling, `===` and `<` compare instants.
 */
export type Instant = string;

/** When an action runs. In every set of values, `null` means unset: absent, `null` and `""` at the source. */
export interface Timing {
  /** A group schedule's recurrence, or an `at()`, `rate()` or `cron()` expression. */
  readonly schedule: string | null;
  /** As written. Compare zones with `sameZone`. */
  readonly timeZone: string | null;
  readonly startTime: Instant | null;
  readonly endTime: Instant | null;
}

/** What an action's runs set. A size that they leave alone (the provider's `-1`) is `null`. */
export interface Sizes {
  readonly minSize: number | null;
  readonly maxSize: number | null;
  /** Always `null` for a target action. For a database or an instance, 0 is stopped and 1 is running. */
  readonly desiredCapacity: number | null;
}

/** What only some kinds of action have. No plan changes these. */
export interface Extras {
  readonly disabled?: boolean | null;
  /** For an EventBridge schedule: what its runs resize, as `KIND:NAME`. See `resizedText`. */
  readonly resizes?: string | null;
  /** The ARN of what a schedule invokes. */
  readonly invokes?: string | null;
  /** AWS deletes the action after its last run. */
  readonly deletesItself?: boolean | null;
  /** An EventBridge rule has an event pattern, so events trigger it as well as its schedule. */
  readonly hasPattern?: boolean | null;
  /** The start and end dates that are written with a UTC offset, as written and separated by a space. */
  readonly offsetDates?: string | null;
  /** The path of a setting in AWS that the SDK does not know. An update would erase that setting. */
  readonly unknownMember?: string | null;
}

export interface ActionValues extends Timing, Sizes, Extras {}

/** The values of the group or scalable target that an action resizes. */
export interface ParentValues {
  readonly minSize: number | null;
  readonly maxSize: number | null;
  /** Always `null` for a scalable target. */
  readonly onDemandBase: number | null;
  /** Whether scheduled scaling is suspended. */
  readonly suspended: boolean | null;
}

/** The values of a group or scalable target in AWS. A scalable target has no desired capacity. */
export type LiveParentValues = ParentValues &
  Partial<Pick<GroupValues, 'desiredCapacity' | 'halted'> & { readonly createdAt: Instant }>;

export interface GroupValues extends ParentValues {
  readonly desiredCapacity: number | null;
  readonly hasInitialHook: boolean | null;
  /** Which of the processes that carry out a resize are suspended: `Launch`, `Terminate` or `Launch,Terminate`. */
  readonly halted: string | null;
}

export function haltedIn(suspended: readonly unknown[]): GroupValues['halted'] {
  return ['Launch', 'Terminate'].filter((process) => suspended.includes(process)).join() || null;
}

export interface ServiceValues {
  readonly minimumPercent: number | null;
  readonly maximumPercent: number | null;
  /** `REPLICA` or `DAEMON`. */
  readonly strategy: string | null;
  /** `ECS`, `CODE_DEPLOY` or `EXTERNAL`. */
  readonly controller: string | null;
  /** The task count. Live values leave it out: it moves with the load, and would make every plan stale. */
  readonly desiredCapacity?: number | null;
}

export interface NodeGroupValues extends Sizes {
  /** The name of the Auto Scaling group that EKS has made for the node group. */
  readonly group: string | null;
}

export type Field = { [K in Kind]: keyof Values<K> }[Kind];
type ValueOf<F extends Field, V = Values<Kind>> = V extends unknown
  ? F extends keyof V
    ? Exclude<V[F], undefined>
    : never
  : never;
export type Value = string | number | boolean | null;
/** The values of a resource whose kind does not matter. */
export type FieldValues = { readonly [F in Field]?: ValueOf<F> };

export const SIZE_FIELDS = ['minSize', 'maxSize', 'desiredCapacity'] as const;
export const TIMING_FIELDS = ['schedule', 'timeZone', 'startTime', 'endTime'] as const;
export const ACTION_FIELDS = [...TIMING_FIELDS, ...SIZE_FIELDS] as const;

export const NO_VALUES = {
  schedule: null,
  timeZone: null,
  startTime: null,
  endTime: null,
  minSize: null,
  maxSize: null,
  desiredCapacity: null,
} as const;

export type SizeField = (typeof SIZE_FIELDS)[number];
export type ActionField = (typeof ACTION_FIELDS)[number];

export interface FieldChange {
  readonly field: Field;
  readonly from: Value;
  readonly to: Value;
}

/** `values` as they stand once `changes` are made. */
export function withChanges<V extends FieldValues>(values: V, changes: readonly FieldChange[]): V {
  return Object.assign({}, values, Object.fromEntries(changes.map(({ field, to }) => [field, to])));
}

export function touches(changes: readonly FieldChange[], ...fields: Field[]): boolean {
  return changes.some(({ field }) => fields.includes(field));
}

/** A copy of `values` with the secret `fields` set to `null`. */
export function concealed<V extends object>(values: V, fields: readonly Field[] = []): V {
  return { ...values, ...Object.fromEntries(fields.map((field) => [field, null])) };
}

export function fieldsIn(values: Partial<ActionValues>): ActionField[] {
  return ACTION_FIELDS.filter((field) => values[field] !== undefined);
}

/** Only these fields, with an absent one unset. */
export function pick(values: Partial<ActionValues>, fields: readonly ActionField[]): Partial<Timing & Sizes> {
  return Object.fromEntries(fields.map((field) => [field, values[field] ?? null]));
}
