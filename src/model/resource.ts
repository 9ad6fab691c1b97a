import type { Block } from './block.js';
import type { ActionValues, Field, GroupValues, SchedulerValues, ServiceValues } from './values.js';

/** OpenTofu and Terragrunt count as `terraform`: they share its state and its provider. */
export type Tool = 'terraform' | 'pulumi';

interface Kinds {
  'group-schedule': { identity: { group: string; name: string }; values: ActionValues };
  'target-action': {
    identity: { namespace: string; resourceId: string; dimension: string; name: string };
    values: ActionValues;
  };
  group: { identity: { name: string }; values: GroupValues };
  /** `cluster` is the cluster's name, not its ARN. */
  'ecs-service': { identity: { cluster: string; name: string }; values: ServiceValues };
  'scheduler-schedule': { identity: { name: string }; values: SchedulerValues };
}

export type ActionKind = 'group-schedule' | 'target-action';
export type Kind = ActionKind | 'group' | 'ecs-service' | 'scheduler-schedule';

/** What names a resource within one account and region. */
export type Identity<K extends Kind> = Readonly<Kinds[K]['identity']>;
export type Values<K extends Kind> = Kinds[K]['values'];

/** Where a resource lives, as far as its source says. The text is untrusted. */
export interface Place {
  readonly partition: string | null;
  readonly account: string | null;
  readonly region: string | null;
}

/** A place that is known in full, and so can be asked and written to. */
export type Scope = { readonly [P in keyof Place]: string };

/**
 * What the author wrote. A field without an entry is unknown.
 * A size declared as `-1` is `{ value: null }`; a field set to `null` or `""` is `'omitted'`.
 */
export type Declared<V> = { readonly [F in keyof V]?: { readonly value: V[F] } | 'omitted' };

export interface ResourceOf<K extends Kind> {
  readonly kind: K;
  readonly tool: Tool;
  /** What `terraform state list` prints, or the Pulumi URN. */
  readonly address: string;
  /** `null` only for a resource that is not in state and whose names are computed. */
  readonly identity: Identity<K> | null;
  readonly place: Place;
  /** `null` for a resource that is not in state. In a planned update: the values that will be sent. */
  readonly stored: Values<K> | null;
  readonly declared: Declared<Values<K>>;
  /** The fields under `ignore_changes`. */
  readonly ignored?: readonly Field[];
  /** The times that the configuration works out from `timestamp()`, and so afresh at every apply. */
  readonly fromClock?: readonly Field[];
  /** Pulumi's record of a failed update. It may quote secrets: match on it, never show it. */
  readonly initErrors?: readonly string[];
  /** The version of the Terraform AWS provider, or of pulumi-aws. */
  readonly providerVersion?: string;
  /** The line on which it opens in the text of its state, from 1. Not known for `show -json` output. */
  readonly stateLine?: number;
  readonly block?: Block;
  /** The address of the group that a group schedule's configuration refers to. */
  readonly groupAddress?: string;
  /** Set only when the target is a plan: what its apply does. A replacement is a `create`. */
  readonly planned?: 'create' | 'update' | 'none';
  /** The same resource in earlier states of the same lineage, newest first. */
  readonly earlier?: readonly { readonly source: string; readonly values: Values<K> }[];
}

export type Resource<K extends Kind = Kind> = { [P in K]: ResourceOf<P> }[K];

export function isAction<R extends { kind: Kind }>(
  resource: R,
): resource is Extract<R, { kind: ActionKind }> {
  return resource.kind === 'group-schedule' || resource.kind === 'target-action';
}

/** The declared value of a field, or `null` where it is omitted or unknown. */
export function declaredValue<V, F extends keyof V>(declared: Declared<V>, field: F): V[F] | null {
  const declaration = declared[field];
  return declaration === undefined || declaration === 'omitted' ? null : declaration.value;
}
