import type { Block, Origin, Position, UnreadSchedules } from './block.js';
import type {
  ActionValues,
  Field,
  GroupValues,
  NodeGroupValues,
  ParentValues,
  ServiceValues,
} from './values.js';

/** OpenTofu and Terragrunt count as `terraform`: they share its state and its provider. */
export type Tool = 'terraform' | 'pulumi';

type TargetKeys = Record<'namespace' | 'resourceId' | 'dimension', string>;

/** Every kind has a line here, and a folder in `kinds/`. Its role says what that folder must supply. */
export interface Kinds {
  'group-schedule': { role: 'action'; identity: { group: string; name: string }; values: ActionValues };
  'target-action': { role: 'action'; identity: TargetKeys & { name: string }; values: ActionValues };
  group: { role: 'parent'; identity: { name: string }; values: GroupValues };
  'scalable-target': { role: 'parent'; identity: TargetKeys; values: ParentValues };
  /** `cluster` is the cluster's name, not its ARN. */
  'ecs-service': { role: 'live'; identity: { cluster: string; name: string }; values: ServiceValues };
  'node-group': { role: 'declared'; identity: { cluster: string; name: string }; values: NodeGroupValues };
  'scheduler-schedule': { role: 'action'; identity: { group: string; name: string }; values: ActionValues };
  'event-rule': { role: 'action'; identity: { name: string }; values: ActionValues };
}

type WithRole<Role> = { [K in Kind]: Kinds[K]['role'] extends Role ? K : never }[Kind];

export type Kind = keyof Kinds;
/** A scheduled action, an EventBridge Scheduler schedule or a scheduled rule. */
export type ActionKind = WithRole<'action'>;
/** What AWS keeps scheduled actions on. */
export type ParentKind = WithRole<'parent'>;
/** What is compared with AWS, and can be written there. */
export type LiveKind = WithRole<'action' | 'live'>;

/** What names a resource within one account and region. */
export type Identity<K extends Kind> = Readonly<Kinds[K]['identity']>;
export type Values<K extends Kind> = Kinds[K]['values'];
export type Named<K extends Kind> = { [P in K]: { readonly kind: P; readonly identity: Identity<P> } }[K];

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
export type Declared<V> = { readonly [F in keyof V]?: { readonly value: Required<V>[F] } | 'omitted' };

/** Within one state, equal keys mean equal names under one provider, even where those names are computed. */
export interface NameKeys {
  /** For the group or scalable target: the resource itself, or the one that it resizes. */
  readonly parent: string | undefined;
  readonly action?: string | undefined;
}

/** What a Pulumi project's settings say. */
export interface PulumiProject {
  /** Its `Pulumi.yaml`. An inline program has none. */
  readonly file?: string;
  /** A plain `pulumi up` refreshes first. */
  readonly refreshes: boolean;
  /** The stack was read through its project's folder, so a preview can prove an edit there. */
  readonly isEditable?: true;
}

export interface ResourceOf<K extends Kind> {
  readonly kind: K;
  readonly tool: Tool;
  /** It belongs to `awscc` or `aws-native`, which have none of the AWS provider's habits. */
  readonly isCloudControl?: true;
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
  /** In a planned update: the fields that are known only after the apply, and so stand as `null` in `stored`. */
  readonly computed?: readonly Field[];
  /** Pulumi's record of a failed update. It may quote secrets: match on it, never show it. */
  readonly initErrors?: readonly string[];
  /** For an action in a Pulumi stack: the resources that refer to it. */
  readonly dependents?: readonly string[];
  /** The fields that are Pulumi secrets. Each is unknown, and stands as `null` in stored and live values. */
  readonly secret?: readonly Field[];
  /** Absent where the project's folder is not known. */
  readonly project?: PulumiProject;
  /** Where a Pulumi program creates it. The file is relative to the project's folder unless `project` names that. */
  readonly programPosition?: Position;
  /** The version of the Terraform AWS provider, or of pulumi-aws. */
  readonly providerVersion?: string;
  /** The line on which it opens in the text of its state, from 1. Not known for `show -json` output. */
  readonly stateLine?: number;
  readonly block?: Block;
  /** The var file that is guessed to be in use. A root with no state has its resources once for each. */
  readonly varFile?: string;
  /** It is in state, and the configuration is known to have it no longer. */
  readonly isRemoved?: true;
  /** Why nothing may be written to it: the inputs give other names than the state has. */
  readonly misfit?: string;
  /** The `removed` block by which the next apply forgets the resource, and leaves it in AWS. */
  readonly handover?: Position;
  /** Its stack has `retainOnDelete` for it, so that a delete leaves it in AWS. */
  readonly isRetained?: true;
  /** Where the user's own files declare it: its block, or what they pass to a downloaded module. */
  readonly origin?: Position;
  readonly origins?: Partial<Record<Field, Origin>>;
  /** The downloaded module that holds its block, by source and version, such as `example/pool/aws 1.0.0`. */
  readonly download?: string;
  /** The schedules that were meant for this resource, and that its module never reads. */
  readonly unreadSchedules?: readonly UnreadSchedules[];
  /** Where `identity` is `null`: the parts of it that are known all the same. */
  readonly knownNames?: Readonly<Record<string, string>>;
  /** Where `identity` is `null`: the address of the service or node group from whose attributes an action takes its names. */
  readonly resizedAddress?: string;
  /** The address of the group or scalable target that an action's configuration refers to. */
  readonly parentAddress?: string;
  /** From the configuration. Set only in a state where some resource is yet to be created. */
  readonly nameKeys?: NameKeys;
  /** Set only when the target is a plan: what its apply does. A replacement is a `create`. */
  readonly planned?: 'create' | 'update' | 'none';
  /** Set on what a plan displaces, if its apply destroys or replaces it. */
  readonly isDeleted?: true;
  /** Set with `isDeleted` where the successor at the same address exists before the destroy. */
  readonly createsFirst?: true;
  /** The same resource in earlier states of the same lineage, newest first. */
  readonly earlier?: readonly { readonly source: string; readonly values: Values<K> }[];
}

export type Resource<K extends Kind = Kind> = { [P in K]: ResourceOf<P> }[K];

/** The declared value of a field, or `null` where it is omitted or unknown. */
export function declaredValue<V, F extends keyof V>(declared: Declared<V>, field: F): V[F] | null {
  const declaration = declared[field];
  return declaration === undefined || declaration === 'omitted' ? null : declaration.value;
}
