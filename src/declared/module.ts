import { formatPosition, type Block, type Position } from '../model/block.js';
import type { Notice } from '../model/results.js';
import { listOf } from '../model/text.js';
import type { ResourceType } from '../state/attributes.js';
import type { Address } from './address.js';
import type { Body, Expression, Section } from '../hcl/tree.js';

export interface ResourceDefinition {
  readonly body: Body;
  /** Absent for a resource that is read only in case others refer to it. */
  readonly judged?: ResourceType & { readonly block: Block };
}

export interface ModuleCall {
  readonly body: Body;
  readonly position: Position;
  /** The offset at which the `module` block ends. */
  readonly end: number;
  /** The version that is installed, for a module from a registry. */
  readonly version?: string;
  /** `null` where the module is not installed, cannot be read, or holds nothing relevant. */
  readonly module: Module | null;
  /** Parses a module that holds nothing relevant, once an expression asks for one of its outputs. */
  readonly helper?: () => Module | null;
  /** Whether the call's text, or that of a local which it names, looks like a schedule. */
  readonly passesSchedule: () => boolean;
}

/** A `removed` block that takes resources out of the state, and leaves them in AWS. */
export interface Handover {
  readonly from: Address;
  readonly position: Position;
}

export interface MovedBlock {
  readonly from: Address;
  readonly to: Address;
  readonly position: Position;
}

/** One folder's files, with overrides merged in. Nothing in it is evaluated yet. */
export interface Module {
  /** The module's folder relative to the root module's, as `path.module` gives it. */
  readonly path: string;
  /** By `TYPE.NAME`. */
  readonly resources: ReadonlyMap<string, ResourceDefinition>;
  /** By `module.NAME`. */
  readonly calls: ReadonlyMap<string, ModuleCall>;
  readonly variables: ReadonlyMap<string, Body>;
  readonly locals: Body;
  readonly outputs: ReadonlyMap<string, Body>;
  /** By `NAME` or `NAME.ALIAS`. */
  readonly providers: ReadonlyMap<string, Body>;
  /** The providers, and after a whole load also data sources, imports and the like. */
  readonly otherBlocks: readonly Section[];
  readonly moves: readonly MovedBlock[];
  readonly handovers: readonly Handover[];
  /** The names that are declared more than once, such as `local.zone`, with their places. */
  readonly repeats: ReadonlyMap<string, readonly Position[]>;
  /** The text of its files, without `variable` blocks and comment lines. */
  readonly code: () => string;
  /** The names of all the arguments and keys in its files. */
  readonly assignedNames: () => readonly string[];
  /** A tool installed the module, and would overwrite an edit. */
  readonly downloaded: boolean;
  /** For a Terragrunt unit's root module: the unit's `terraform.source`, which may hold credentials. */
  readonly source?: string;
  /** The module runs in HCP Terraform, where variables can be set that are not visible here. */
  readonly runsRemotely: boolean;
  /** Some file would not parse, so any block may be missing. */
  readonly partial: boolean;
}

/** One root variable's value, and what gave it. */
export interface Assignment {
  readonly expression: Expression;
  /** Where a person would edit the value. `null` if no file holds it. */
  readonly position: Position | null;
  /** A `var-file` is one that Terraform loads by itself or that the user named. Any other is `guessed`. */
  readonly by: 'var-file' | 'guessed' | 'inputs' | 'flag' | 'environment' | 'plan';
}

/** What is known of a root module's variables. */
export interface RootValues {
  /** For each variable, the assignment that wins. */
  readonly assigned: ReadonlyMap<string, Assignment>;
  /** The variables that something else may set. */
  readonly doubtful: ReadonlySet<string>;
  /** The variables whose source is certain. If one differs from the state, that is an edit which is not applied yet. */
  readonly settled: ReadonlySet<string>;
  /** A Terragrunt unit's `inputs` as one object, to which a variable can be added. */
  readonly inputs?: Expression;
}

/** The resources whose names others refer to: each attribute, and the argument that it repeats. */
export const NAMING_ATTRIBUTES: ReadonlyMap<string, ReadonlyMap<string, string>> = new Map(
  Object.entries<Record<string, string>>({
    aws_autoscaling_group: { name: 'name', id: 'name' },
    aws_ecs_cluster: { name: 'name', id: 'name', arn: 'name' },
    aws_ecs_service: { name: 'name' },
    aws_appautoscaling_target: {
      resource_id: 'resource_id',
      scalable_dimension: 'scalable_dimension',
      service_namespace: 'service_namespace',
    },
  }).map(([type, attributes]) => [type, new Map(Object.entries(attributes))]),
);

/** The resources that make a group of their own, with the path to its generated name. */
export const NESTED_NAMES: ReadonlyMap<string, readonly string[]> = new Map([
  ['aws_eks_node_group', ['resources', 'autoscaling_groups', 'name']],
]);

export function isPartial(module: Module | null | undefined): boolean {
  return !!module && (module.partial || [...module.calls.values()].some((call) => isPartial(call.module)));
}

/** The notice for each name that a module, or one below it, declares more than once. */
export function repeatsIn(module: Module | null): Notice[] {
  if (!module) return [];
  const own = Array.from(module.repeats, ([name, places]) => ({
    message: `${name} is declared ${timesOf(places)}, at ${listOf(places.map(formatPosition))}, which Terraform refuses. Keep one.`,
    position: places.at(-1),
  }));
  const all = [...own, ...[...module.calls.values()].flatMap((call) => repeatsIn(call.module))];
  return [...new Map(all.map((notice) => [notice.message, notice])).values()];
}

export function timesOf({ length }: readonly Position[]): string {
  return length === 2 ? 'twice' : `${length} times`;
}
