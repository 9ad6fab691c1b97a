import type { Block } from '../model/block.js';
import type { Kind } from '../model/resource.js';
import type { Address } from './address.js';
import type { Body, Expression } from './syntax/tree.js';

export interface ResourceDefinition {
  readonly body: Body;
  /** Absent for a resource that is read only because others refer to its names. */
  readonly judged?: { readonly kind: Kind; readonly block: Block };
}

export interface ModuleCall {
  readonly body: Body;
  /** `null` where it is not installed, or holds nothing that can be read or that matters. */
  readonly module: Module | null;
}

export interface Move {
  readonly from: Address;
  readonly to: Address;
}

/** One folder's files, with overrides merged in. Nothing in it is evaluated yet. */
export interface Module {
  /** By `TYPE.NAME`. */
  readonly resources: ReadonlyMap<string, ResourceDefinition>;
  /** By `module.NAME`. */
  readonly calls: ReadonlyMap<string, ModuleCall>;
  readonly variables: ReadonlyMap<string, Body>;
  readonly locals: Body;
  readonly outputs: ReadonlyMap<string, Body>;
  /** By `NAME` or `NAME.ALIAS`. */
  readonly providers: ReadonlyMap<string, Body>;
  readonly moves: readonly Move[];
  /** Its variables can be set in HCP Terraform, out of sight. */
  readonly runsRemotely: boolean;
  /** Some file would not parse, so any block may be missing. */
  readonly partial: boolean;
}

/** What the files beside a root module say about its variables. */
export interface RootValues {
  /** From the files that Terraform loads by itself. */
  readonly assigned: ReadonlyMap<string, Expression>;
  /** The variables that something else may set. */
  readonly doubtful: ReadonlySet<string>;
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
