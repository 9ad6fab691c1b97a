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
/** An Auto Scaling group or a scalable target: a resource that scheduled actions are attached to. */
export type ParentKind = WithRole<'parent'>;
/** A kind that is compared with AWS, and can be written there. */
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

/** A partition, account and region that are all known, so that AWS can be called there. */
export type Scope = { readonly [P in keyof Place]: string };

/**
 * What the author wrote. A field without an entry is unknown.
 * A size declared as `-1` is `{ value: null }`; a field set to `null` or `""` is `'omitted'`.
 */
export type Declared<V> = { readonly [F in keyof V]?: { readonly value: Required<V>[F] } | 'omitted' };

/** Keys that match resources up before their names are known. Within one state, equal keys mean equal names under one provider. */
export interface NameKeys {
  /** The key of the group or scalable target: the resource itself, or the one that the action resizes. */
  readonly parent: string | undefined;
  readonly action?: string | undefined;
}

/** What a Pulumi project's settings say. */
export interface PulumiProject {
  /** The path of the project's `Pulumi.yaml`. An inline program has none. */
  readonly file?: string;
  /** A plain `pulumi up` refreshes first. */
  readonly refreshes: boolean;
  /** The stack was read through its project's folder, so a preview can prove an edit there. */
  readonly isEditable?: true;
}

export interface ResourceOf<K extends Kind> {
  readonly kind: K;
  readonly tool: Tool;
  /** The resource is from `awscc` or `aws-native`, which have none of the AWS provider's quirks. */
  readonly isCloudControl?: true;
  /** What `terraform state list` prints, or the Pulumi URN. */
  readonly address: string;
  /** `null` only for a resource that is not in state and whose names are computed. */
  readonly identity: Identity<K> | null;
  readonly place: Place;
  /** The values in state, or `null` for a resource that is not in state. In a planned update: the values that will be sent. */
  readonly stored: Values<K> | null;
  readonly declared: Declared<Values<K>>;
  /** The fields under `ignore_changes`. */
  readonly ignored?: readonly Field[];
  /** The times that the configuration computes from `timestamp()`, and that therefore change at every apply. */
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
  /**
   * Where a Pulumi program creates the resource. The file is relative to the project's
   * folder, unless `project` gives that folder.
   */
  readonly programPosition?: Position;
  /** The version of the Terraform AWS provider, or of pulumi-aws. */
  readonly providerVersion?: string;
  /** The resource's first line in the state file, counted from 1. Not known for `show -json` output. */
  readonly stateLine?: number;
  readonly block?: Block;
  /** The var file that schedfix guessed to be in use. A root module with no state lists its resources once for each such file. */
  readonly varFile?: string;
  /** The resource is in state, but is known to be gone from the configuration. */
  readonly isRemoved?: true;
  /** Set where the variables give the resource other names than its state has. The text says why nothing may be written to it. */
  readonly nameMismatch?: string;
  /** The `removed` block by which the next apply forgets the resource, and leaves it in AWS. */
  readonly handover?: Position;
  /** The resource has Pulumi's `retainOnDelete`, so deleting it from the stack leaves it in AWS. */
  readonly isRetained?: true;
  /** Where the user's own files declare the resource: its block, or the input that they pass to a downloaded module. */
  readonly origin?: Position;
  readonly origins?: Partial<Record<Field, Origin>>;
  /** The downloaded module that holds the resource's block, by source and version, such as `example/pool/aws 1.0.0`. */
  readonly download?: string;
  /** The schedules that were meant for this resource, and that its module never reads. */
  readonly unreadSchedules?: readonly UnreadSchedules[];
  /** Where `identity` is `null`: those parts of the identity that are known. */
  readonly knownNames?: Readonly<Record<string, string>>;
  /** Where `identity` is `null`: the address of the service or node group from whose attributes an action takes its names. */
  readonly resizedAddress?: string;
  /** The address of the group or scalable target that an action's configuration refers to. */
  readonly parentAddress?: string;
  /** From the configuration. Set only in a state where some resource is yet to be created. */
  readonly nameKeys?: NameKeys;
  /** Set only when the target is a plan: what its apply does. A replacement is a `create`. */
  readonly planned?: 'create' | 'update' | 'none';
  /** The resource is in a plan's `prior` list, and the apply destroys or replaces it. */
  readonly isDeleted?: true;
  /** With `isDeleted`: the replacement is created before this resource is destroyed, as under `create_before_destroy`. */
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
